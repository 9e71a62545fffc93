//! The hook's tools. All but `shell` do one thing, which their name tells.

use firewall_detect::inspect::file_arguments;
use firewall_protocol::analysis::Effect;
use firewall_wire::json::Json;

use crate::disk::Writing;
use crate::machine::Machine;
use crate::marks::{among, cleaned, unknown};
use crate::network::host;
use crate::protection::Change;
use crate::wiping::Extent;

const PATH_KEYS: &str = "path paths file filepath filename source destination target notebookpath";
const REMOTE_KEYS: &str = "url repo owner bucket channel";
/// After `git_`, as the tools of git's MCP servers are named.
const LOCAL_GIT: &str = "status diff diff_staged diff_unstaged log show blame branch create_branch checkout \
    add commit reset stash init tag merge";
const RUNNING: &str = "shell bash exec command terminal process";
const WRITING: &str = "write edit create update append patch replace move rename copy save insert";

impl Machine<'_> {
    pub fn tool(&mut self, tool: &str, arguments: &Json) {
        let scope = self.first_scope();
        let text = |key| texts(arguments, key).into_iter().next();
        let key = match tool {
            "shell" => "command",
            "web.fetch" => "url",
            "file.read" | "file.search" | "file.write" | "file.delete" => "path",
            "web.search" => return self.note(Effect::Sends),
            _ => return self.foreign_tool(tool, arguments),
        };
        let Some(value) = text(key) else { return self.note(Effect::Unclear) };
        match tool {
            "shell" => self.command_line(&value),
            "web.fetch" => match value.strip_prefix("file://") {
                Some(file) => drop(self.view(file, &scope)),
                None => self.send(&host(&value), ""),
            },
            "file.write" => {
                let writing = match text("replaces").as_deref() {
                    Some("after_reading") => Writing::ToolAfterReading,
                    Some(_) => Writing::Tool,
                    // The text is one part of an edit, so an empty one empties nothing.
                    None => Writing::Append,
                };
                self.write(&value, &text("content").unwrap_or_else(unknown), writing, &scope);
            }
            "file.delete" if matches!(arguments, Json::Object(all) if all.contains_key("moved")) => {
                self.change(&self.path(&value, &scope), Change::Removal);
            }
            "file.delete" => self.delete(&value, Extent::Trees, &scope),
            _ => drop(self.view(&value, &scope)),
        }
    }

    /// A tool of an MCP server or a client, judged by the usual names for such tools and arguments.
    fn foreign_tool(&mut self, tool: &str, arguments: &Json) {
        let scope = self.first_scope();
        let name = tool.rsplit('.').next().unwrap_or_default().to_lowercase();
        let is = |words: &str| words.split(' ').any(|word| name.contains(word));
        let commands = if is(RUNNING) { texts(arguments, "command cmd") } else { Vec::new() };
        for command in &commands {
            let rest = texts(arguments, "args")
                .iter()
                .map(|it| crate::marks::quoted(it))
                .collect::<Vec<_>>();
            self.command_line(&format!("{command} {}", rest.join(" ")));
        }
        let in_full = |path: &str| {
            path.strip_prefix("~/")
                .map_or(path.to_owned(), |it| format!("{}/{it}", scope.value("HOME")))
        };
        let paths = texts(arguments, PATH_KEYS);
        let mut whole = file_arguments::uses(tool, arguments).into_iter();
        let is_whole = whole.any(|it| it.replacement.is_some()) && !is("upload send attach post");
        let is_remote = !texts(arguments, REMOTE_KEYS).is_empty();
        if let ([from], [to]) =
            (&*texts(arguments, "source"), &*texts(arguments, "destination target"))
            && is("move rename copy")
            && !is_remote
        {
            self.copy_over(&self.path(&in_full(from), &scope), &self.path(&in_full(to), &scope));
        }
        for path in &paths {
            let path = &in_full(path);
            if is("delete remove") {
                self.delete(path, Extent::Trees, &scope);
            } else if is("move rename") {
                self.change(&self.path(path, &scope), Change::Removal);
            } else if is(WRITING) {
                let content = texts(arguments, "content text newtext newstring").pop();
                let writing = if is_whole && !is_remote && content.is_some() {
                    Writing::Tool
                } else {
                    Writing::Append
                };
                self.write(path, &content.unwrap_or_else(unknown), writing, &scope);
            } else {
                let read = self.view(path, &scope);
                self.note_if(
                    is("upload send attach post") && crate::marks::holds_secret(&read),
                    Effect::SendsCredential,
                );
            }
        }
        let is_file_tool =
            !paths.is_empty() && is("file director") && !is("upload send attach post");
        let is_local_git = name.strip_prefix("git_").is_some_and(|it| among(it, LOCAL_GIT));
        let is_on_disk = (is_file_tool || is_local_git) && !is_remote;
        self.note_if(tool.starts_with("mcp.") && !is_on_disk, Effect::Sends);
    }
}

/// The strings under these keys, whatever their case and joining marks.
fn texts(arguments: &Json, keys: &str) -> Vec<String> {
    let Json::Object(members) = arguments else { return Vec::new() };
    let named =
        members.iter().filter(|(key, _)| among(&key.to_lowercase().replace(['_', '-'], ""), keys));
    let values = named.flat_map(|(_, value)| match value {
        Json::Array(items) => items.as_slice(),
        one => std::slice::from_ref(one),
    });
    values.filter_map(Json::as_str).map(cleaned).collect()
}
