//! Judges a tool that the hook does not know, of an MCP server or of a client, by what its arguments
//! would do: run a command or SQL, use a file, contact a host or discard work.
//!
//! The words in its name say what it does with a file. An argument's key is in lower case here,
//! without `_` and `-`.

use firewall_detect::inspect::file_arguments;
use firewall_protocol::analysis::Effect;
use firewall_wire::json::Json;

use super::arguments::{objects, strings, strings_in, values};
use crate::commands::services::check_sql;
use crate::effects::delete::{Extent, delete};
use crate::effects::overwrite::copy_over;
use crate::effects::read::{read_tree, view};
use crate::effects::send::send;
use crate::effects::write::{Change, WriteMode, change_file, write};
use crate::interpreter::Interpreter;
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::address::host;
use crate::text::{EMPTY, Text, text};

/// The arguments that choose among the things that one tool can do. They count as part of its name.
const VERB_KEYS: &[&str] = &["action", "method", "operation"];
/// The arguments that hold a command line, or its words.
const COMMAND_KEYS: &[&str] = &["command", "cmd", "commandline", "shellcommand", "argv"];
const FOLDER_KEYS: &[&str] = &["cwd", "workdir", "workingdirectory", "workspacefolder"];
const CODE_KEYS: &[&str] = &["code", "script", "codesnippet"];
/// The arguments that hold SQL, in a tool whose name has one of `SQL_WORDS`.
const SQL_KEYS: &[&str] = &["sql", "query", "queries", "statement", "statements", "sqlstatements"];
/// The arguments that name a file.
#[rustfmt::skip]
const PATH_KEYS: &[&str] = &[
    "path", "paths", "file", "files", "filepath", "filepaths", "filename", "source", "destination",
    "target", "targetfile", "notebookpath", "dirpath", "relativepath", "absolutepath", "scriptpath",
];
/// The arguments that name a file to be sent or one to be written, whatever the tool is called.
const SENT_KEYS: &[&str] = &["attachment", "attachments", "localpath", "localfile"];
const OUTPUT_KEYS: &[&str] = &["outputpath", "outputfile", "savepath"];
/// The arguments that hold a file's new text, and those that do so in a tool that is named for it.
const CONTENT_KEYS: &[&str] =
    &["content", "contents", "filetext", "newcontent", "newtext", "newstring", "newstr"];
const TEXT_KEYS: &[&str] = &["text"];
const URL_KEYS: &[&str] = &["url", "urls", "uri", "endpoint", "webhook", "webhookurl"];
/// The arguments that show that a path is on another machine.
const REMOTE_KEYS: &[&str] = &["url", "repo", "owner", "bucket", "channel"];

/// Words in the name of a tool that runs commands.
const RUN_WORDS: &[&str] = &["shell", "bash", "exec", "command", "terminal", "process"];
/// Words in the name of a tool that runs SQL, and in that of one which only looks at it.
const SQL_WORDS: &[&str] = &["sql", "query", "exec", "migration", "statement", "transaction"];
const ANALYSIS_WORDS: &[&str] = &["explain", "validate", "format", "lint", "search", "docs"];
/// Words in the name of a tool that writes files.
const WRITE_WORDS: &[&str] = &[
    "write", "edit", "create", "update", "append", "patch", "replace", "move", "rename", "copy",
    "save", "insert", "download",
];
/// Words in the name of a tool that sends files.
const UPLOAD_WORDS: &[&str] = &["upload", "send", "attach", "post", "publish", "share", "artifact"];
/// Words in the name of a tool whose `content` is what it looks for.
const SEARCH_WORDS: &[&str] = &["search", "find", "grep"];
/// Words in a tool's name or `language`, and the command that runs code in that language.
const LANGUAGES: &[(&[&str], &str)] = &[
    (&["python"], "python3 -c "),
    (&["javascript", "node"], "node -e "),
    (&["shell", "bash", "terminal"], "bash -c "),
];
/// After `git_`, the tools of git's MCP servers that contact no remote.
#[rustfmt::skip]
const LOCAL_GIT_TOOLS: &[&str] = &[
    "status", "diff", "diff_staged", "diff_unstaged", "log", "show", "blame", "branch",
    "create_branch", "checkout", "add", "commit", "reset", "stash", "init", "tag", "merge",
];

struct Call<'a> {
    tool: &'a str,
    /// Its name and its verbs, in lower case.
    words: Text,
    arguments: &'a Json,
    is_remote: bool,
    scope: &'a Scope,
}

pub fn call(shell: &mut Interpreter, tool: &str, arguments: &Json, scope: &Scope) {
    let name = Text::from(tool).after_last('.').to_lowercase();
    let verbs = Text::join(strings(arguments, VERB_KEYS), " ").to_lowercase();
    let is_remote = !strings(arguments, REMOTE_KEYS).is_empty();
    let call = Call { tool, words: text![name, " ", verbs], arguments, is_remote, scope };
    let objects = objects(arguments);
    call.run_commands(shell, &objects);
    let world = &mut shell.world;
    for (place, object) in objects.into_iter().enumerate() {
        call.use_files(world, object, place == 0);
        call.contact_hosts(world, object);
        call.run_sql(world, object);
    }
    let discards = values(arguments, &["discardchanges"]).into_iter().any(is_yes);
    world.report_if(discards && verbs != "keep", Effect::DiscardsChanges);

    let is_file_tool = !strings(arguments, PATH_KEYS).is_empty()
        && name.contains_any(&["file", "director"])
        && !call.uploads();
    let is_local_git = name.strip_prefix("git_").is_some_and(|it| it.is_any(LOCAL_GIT_TOOLS));
    let stays_local = (is_file_tool || is_local_git) && !is_remote;
    world.report_if(tool.starts_with("mcp.") && !stays_local, Effect::Sends);
}

impl Call<'_> {
    fn uploads(&self) -> bool {
        self.words.contains_any(UPLOAD_WORDS)
    }

    fn run_commands(&self, shell: &mut Interpreter, objects: &[&Json]) {
        let was_unclear = shell.world.findings.analysis.effects.contains(&Effect::Unclear);
        let outer_folder = strings(self.arguments, FOLDER_KEYS).pop();
        for object in objects {
            let folder = strings(object, FOLDER_KEYS).pop().or_else(|| outer_folder.clone());
            let folder = folder.filter(|it| !it.is_empty()).map(|it| self.in_full(it).quoted());
            for line in command_lines(object).into_iter().chain(self.code_as_commands(object)) {
                shell.run_command_line(&match &folder {
                    Some(folder) => text!["cd ", folder, " || exit\n", line],
                    None => line,
                });
            }
        }
        // A server's `command` may be in another language, such as a database's. That is no reason
        // to ask, unless its name says that it runs commands.
        if !self.tool.starts_with("other.") && !self.words.contains_any(RUN_WORDS) && !was_unclear {
            shell.world.findings.analysis.effects.remove(&Effect::Unclear);
        }
    }

    fn code_as_commands(&self, object: &Json) -> Vec<Text> {
        if !self.words.contains_any(&["run", "exec", "eval", "repl"]) {
            return Vec::new();
        }
        let language = strings(object, &["language", "lang"]).pop();
        let language = language.map_or_else(|| self.words.clone(), |it| it.to_lowercase());
        let program = LANGUAGES.iter().find(|(words, _)| language.contains_any(words));
        let command = |code: Text| Some(text![program?.1, code.quoted()]);
        strings(object, CODE_KEYS).into_iter().filter_map(command).collect()
    }

    fn run_sql(&self, world: &mut World, object: &Json) {
        if self.words.contains_any(SQL_WORDS) && !self.words.contains_any(ANALYSIS_WORDS) {
            strings(object, SQL_KEYS).iter().for_each(|code| check_sql(world, code));
        }
    }

    fn use_files(&self, world: &mut World, object: &Json, is_outermost: bool) {
        let (words, scope) = (&self.words, self.scope);
        let paths =
            |keys| Vec::from_iter(strings(object, keys).into_iter().map(|it| self.in_full(it)));
        let is_download = words.contains("download");
        for path in &paths(OUTPUT_KEYS) {
            write(world, path, &Text::unknown(), WriteMode::Append, scope);
        }
        for path in &paths(SENT_KEYS) {
            if is_download {
                write(world, path, &Text::unknown(), WriteMode::Append, scope);
            } else {
                self.upload(world, path);
            }
        }
        let is_local = !self.is_remote && !self.uploads();
        let has_content = is_local
            && !strings(object, CONTENT_KEYS).is_empty()
            && !words.contains_any(SEARCH_WORDS);
        // Further in, a path alone is mostly a file that the call only speaks of.
        if !is_outermost && !has_content && !self.uploads() {
            return;
        }
        if let ([from], [to]) = (&*paths(&["source"]), &*paths(&["destination", "target"]))
            && words.contains_any(&["move", "rename", "copy"])
            && !self.is_remote
        {
            copy_over(world, from, to, scope);
        }
        let files = paths(PATH_KEYS);
        let replaces = |it: &file_arguments::FileArgument| it.replacement.is_some();
        let replaces_file = is_local
            && !files.is_empty()
            && file_arguments::find(self.tool, object).iter().any(replaces);
        for path in &files {
            // A name such as `save_attachment` does not say which way the file goes.
            if self.uploads() && !is_download {
                self.upload(world, path);
            }
            if words.contains_any(&["delete", "remove"]) {
                delete(world, path, Extent::Trees, scope);
            } else if words.contains_any(&["move", "rename"]) {
                change_file(world, path, Change::Removal, scope);
            } else if has_content || words.contains_any(WRITE_WORDS) {
                let content = strings(object, &[CONTENT_KEYS, TEXT_KEYS].concat()).pop();
                let is_whole = replaces_file && content.is_some();
                let mode = if is_whole { WriteMode::Tool } else { WriteMode::Append };
                write(world, path, &content.unwrap_or_else(Text::unknown), mode, scope);
            } else {
                view(world, path, scope);
            }
        }
    }

    fn upload(&self, world: &mut World, path: &Text) {
        let is_folder = world.fs.path(path, self.scope).is_dir();
        let content = if is_folder { read_tree } else { view }(world, path, self.scope);
        world.report_if(content.has_secret(), Effect::SendsCredential);
        send(world, &Text::unknown(), &content);
    }

    fn contact_hosts(&self, world: &mut World, object: &Json) {
        for url in strings(object, URL_KEYS) {
            match url.strip_prefix("file://") {
                Some(file) if self.uploads() => self.upload(world, &file),
                Some(file) => drop(view(world, &file, self.scope)),
                None if url.contains("://") => send(world, &host(&url), &EMPTY),
                None => {}
            }
        }
    }

    fn in_full(&self, path: Text) -> Text {
        match path.strip_prefix("~/") {
            Some(rest) => text![self.scope.text("HOME"), "/", rest],
            None => path,
        }
    }
}

/// A list under a command's key is its words, unless it starts with a whole command line.
fn command_lines(object: &Json) -> Vec<Text> {
    let rest = Text::quote_all(&strings(object, &["args", "arguments"]));
    let mut lines = strings(object, &["commands"]);
    for value in values(object, COMMAND_KEYS) {
        let parts = strings_in(value);
        if parts.len() > 1 {
            lines.push(text![Text::quote_all(&parts), " ", rest]);
        }
        if parts.len() == 1 || parts.first().is_some_and(|first| first.contains(" ")) {
            lines.extend(parts.iter().map(|line| text![line, " ", rest]));
        }
    }
    lines
}

/// Some clients take the word for the value.
fn is_yes(value: &Json) -> bool {
    *value == Json::Bool(true) || value.as_str() == Some("true")
}
