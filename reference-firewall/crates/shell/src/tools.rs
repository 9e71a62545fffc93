//! Turns a tool call into a shell command or an operation on files.
//!
//! The hook's own tools are `shell`, `file.*` and `web.*`. Any other tool, of an MCP server or of a
//! client, is judged by the usual words in its name and in the names of its arguments.

use firewall_detect::inspect::file_arguments;
use firewall_protocol::analysis::Effect;
use firewall_wire::json::Json;

use crate::effects::delete::{Extent, delete};
use crate::effects::overwrite::copy_over;
use crate::effects::read::view;
use crate::effects::send::send;
use crate::effects::write::{Change, WriteMode, change_file, write};
use crate::interpreter::Interpreter;
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::address::host;
use crate::text::{EMPTY, Text, text};

/// The arguments that name a file. These and those below are in lower case, without `_` and `-`.
#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "path", "paths", "file", "filepath", "filename", "source", "destination", "target",
    "notebookpath",
];
/// The arguments that hold a file's new text.
const CONTENT_KEYS: &[&str] = &["content", "text", "newtext", "newstring"];
/// The arguments that show that a path is on another machine.
const REMOTE_KEYS: &[&str] = &["url", "repo", "owner", "bucket", "channel"];

/// Words in the name of a tool that runs commands.
const RUN_WORDS: &[&str] = &["shell", "bash", "exec", "command", "terminal", "process"];
/// Words in the name of a tool that writes files.
const WRITE_WORDS: &[&str] = &[
    "write", "edit", "create", "update", "append", "patch", "replace", "move", "rename", "copy",
    "save", "insert",
];
/// Words in the name of a tool that sends files.
const UPLOAD_WORDS: &[&str] = &["upload", "send", "attach", "post"];
/// After `git_`, the tools of git's MCP servers that contact no remote.
#[rustfmt::skip]
const LOCAL_GIT_TOOLS: &[&str] = &[
    "status", "diff", "diff_staged", "diff_unstaged", "log", "show", "blame", "branch",
    "create_branch", "checkout", "add", "commit", "reset", "stash", "init", "tag", "merge",
];

pub fn call(shell: &mut Interpreter, tool: &str, arguments: &Json) {
    let world = &mut shell.world;
    let scope = &Scope::initial(world.context.folders);
    let argument = |key| strings(arguments, &[key]).into_iter().next();
    let key = match tool {
        "shell" => "command",
        "web.fetch" => "url",
        "file.read" | "file.search" | "file.write" | "file.delete" => "path",
        "web.search" => return world.report(Effect::Sends),
        _ => return call_other(shell, tool, arguments, scope),
    };
    let Some(value) = argument(key) else { return world.report(Effect::Unclear) };
    match tool {
        "shell" => shell.run_command_line(&value),
        "web.fetch" => match value.strip_prefix("file://") {
            Some(file) => drop(view(world, &file, scope)),
            None => send(world, &host(&value), &EMPTY),
        },
        "file.write" => {
            let mode = match argument("replaces") {
                Some(when) if when == "after_reading" => WriteMode::ToolAfterReading,
                Some(_) => WriteMode::Tool,
                // The text is one part of an edit, so an empty one empties nothing.
                None => WriteMode::Append,
            };
            write(world, &value, &argument("content").unwrap_or_else(Text::unknown), mode, scope);
        }
        "file.delete" if matches!(arguments, Json::Object(all) if all.contains_key("moved")) => {
            change_file(world, &value, Change::Removal, scope);
        }
        "file.delete" => delete(world, &value, Extent::Trees, scope),
        _ => drop(view(world, &value, scope)),
    }
}

fn call_other(shell: &mut Interpreter, tool: &str, arguments: &Json, scope: &Scope) {
    let name = Text::from(tool).after_last('.').to_lowercase();
    if name.contains_any(RUN_WORDS) {
        let rest = Text::quote_all(&strings(arguments, &["args"]));
        for command in strings(arguments, &["command", "cmd"]) {
            shell.run_command_line(&text![command, " ", rest]);
        }
    }
    let is_remote = !strings(arguments, REMOTE_KEYS).is_empty();
    use_files(&mut shell.world, tool, &name, arguments, is_remote, scope);

    let is_file_tool = !strings(arguments, PATH_KEYS).is_empty()
        && name.contains_any(&["file", "director"])
        && !name.contains_any(UPLOAD_WORDS);
    let is_local_git = name.strip_prefix("git_").is_some_and(|it| it.is_any(LOCAL_GIT_TOOLS));
    let stays_local = (is_file_tool || is_local_git) && !is_remote;
    shell.world.report_if(tool.starts_with("mcp.") && !stays_local, Effect::Sends);
}

fn use_files(
    world: &mut World,
    tool: &str,
    name: &Text,
    arguments: &Json,
    is_remote: bool,
    scope: &Scope,
) {
    let paths = |keys: &[&str]| {
        let in_full = |path: Text| match path.strip_prefix("~/") {
            Some(rest) => text![scope.text("HOME"), "/", rest],
            None => path,
        };
        Vec::from_iter(strings(arguments, keys).into_iter().map(in_full))
    };
    let uploads = name.contains_any(UPLOAD_WORDS);
    let mut uses = file_arguments::find(tool, arguments).into_iter();
    let replaces_file = uses.any(|it| it.replacement.is_some()) && !uploads && !is_remote;
    if let ([from], [to]) = (&*paths(&["source"]), &*paths(&["destination", "target"]))
        && name.contains_any(&["move", "rename", "copy"])
        && !is_remote
    {
        copy_over(world, from, to, scope);
    }
    for path in &paths(PATH_KEYS) {
        if name.contains_any(&["delete", "remove"]) {
            delete(world, path, Extent::Trees, scope);
        } else if name.contains_any(&["move", "rename"]) {
            change_file(world, path, Change::Removal, scope);
        } else if name.contains_any(WRITE_WORDS) {
            let content = strings(arguments, CONTENT_KEYS).pop();
            let mode = if replaces_file && content.is_some() {
                WriteMode::Tool
            } else {
                WriteMode::Append
            };
            write(world, path, &content.unwrap_or_else(Text::unknown), mode, scope);
        } else {
            let content = view(world, path, scope);
            world.report_if(uploads && content.has_secret(), Effect::SendsCredential);
        }
    }
}

/// The strings under these keys, whatever the keys' letter case, underscores and hyphens.
fn strings(arguments: &Json, keys: &[&str]) -> Vec<Text> {
    let Json::Object(members) = arguments else { return Vec::new() };
    let is_wanted = |key: &str| keys.contains(&key.to_lowercase().replace(['_', '-'], "").as_str());
    let values =
        members.iter().filter(|(key, _)| is_wanted(key)).flat_map(|(_, value)| match value {
            Json::Array(items) => items.as_slice(),
            one => std::slice::from_ref(one),
        });
    values.filter_map(Json::as_str).map(Text::from).collect()
}
