//! From one client's call to the actions that the policy knows.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use firewall_base::error::{Result, printable};
use firewall_protocol::call_context::ContextKey;
use firewall_wire::json::{Json, Object};
use firewall_wire::message::Call;

use super::event::{Client, Event, faulty};
use super::fields::{Fields, mistyped, required};
use super::patch::{self, Change};
use super::place::{Place, is_file_uri};
use super::tools::{Job, Tool, only_views};
use super::{planted, proxy_files};

const PATH: &[&str] = &[
    "file_path",
    "path",
    "filePath",
    "absolute_path",
    "notebook_path",
    "target_file",
    "target_notebook",
];
const FOLDER: &[&str] = &["path", "paths", "dir_path", "file_path", "target_directory"];
const CONTENT: &[&str] = &[
    "content",
    "contents",
    "file_text",
    "new_string",
    "new_str",
    "newString",
    "new_source",
    "insert_text",
    "code",
    "code_edit",
];
const WHOLE_CONTENT: &[&str] = &["content", "contents", "file_text"];
const OLD_CONTENT: &[&str] = &["old_string", "old_str", "oldString", "edits", "insert_line"];
const WORKING_FOLDER: &[&str] = &["workdir", "cwd", "dir_path", "working_directory", "directory"];
const PATCH: &[&str] = &["command", "input", "patch"];
/// Of a path in a reason.
const MAX_SHOWN_CHARS: usize = 256;

pub struct Action {
    pub tool: String,
    pub arguments: Object,
    pub server: Option<String>,
    /// Where a command runs, if not in the session's own folder.
    pub cwd: Option<PathBuf>,
    pub planted: Option<String>,
    /// It may change a file that a proxy is set up by.
    pub may_change_settings: bool,
}

struct Translation<'a> {
    client: Client,
    input: Fields<'a>,
    place: &'a Place,
}

/// At least one, unless the call is sure to do nothing.
pub fn all(event: &Event, tool: &Tool, place: &Place) -> Result<Vec<Action>> {
    let arguments = tool.input(event)?;
    let input = Fields(&arguments);
    let call = Translation { client: event.client, input, place };
    let job = if let Tool::Own { job, .. } = tool { *job } else { Job::Other };
    let as_sent =
        || Action { server: tool.server(), ..Action::new(tool.name(), arguments.clone()) };
    match job {
        Job::Shell => call.shell(tool, required(call.commands()?, "command")?),
        Job::Keystrokes => {
            let mut typed = input.texts(&["command", "chars", "input"])?;
            typed.retain(|text| !text.trim().is_empty());
            if typed.is_empty() {
                return Ok(vec![Action::new(format!("other.{}", tool_label(tool)), arguments)]);
            }
            call.shell(tool, typed.into_iter().map(|text| (text.to_owned(), text)).collect())
        }
        Job::Read => call.read(),
        Job::ReadMany => call.read_many(),
        Job::Grep => call.search(&["glob", "include", "include_pattern", "includePattern"]),
        Job::List => call.search(&["pattern", "glob_pattern", "query"]),
        Job::Write => call.write(),
        Job::Patch => required(call.patches()?, "file"),
        Job::Delete => {
            Ok(call.paths(input)?.iter().map(|it| Action::on(Job::Delete, it)).collect())
        }
        Job::Fetch => call.fetch(),
        Job::WebSearch => {
            let queries = required(input.texts(&["query", "search_term"])?, "query")?;
            Ok(queries.into_iter().map(|it| Action::with(Job::WebSearch, "query", it)).collect())
        }
        Job::Skill => {
            let names = required(input.texts(&["skill", "name", "command"])?, "skill")?;
            let mut found = names.into_iter().map(|name| planted::in_skill(name, place));
            let planted = found.find_map(Result::transpose).transpose()?;
            Ok(vec![Action { planted, ..as_sent() }])
        }
        Job::Other => Ok(vec![Action { may_change_settings: true, ..as_sent() }]),
    }
}

fn tool_label(tool: &Tool) -> &str {
    let (Tool::Own { name, .. } | Tool::Mcp { tool: name, .. }) = tool;
    name
}

impl Translation<'_> {
    /// Each as a command line, and as the script in which a patch could stand.
    fn commands(&self) -> Result<Vec<(String, &str)>> {
        let mut commands = Vec::new();
        for key in ["command", "cmd"] {
            match self.input.get(key) {
                None => {}
                Some(Json::String(line)) => commands.push((line.clone(), line.as_str())),
                Some(Json::Array(_)) if self.client == Client::Codex => {
                    let words = required(self.input.lists(&[key])?, "command")?;
                    commands.push((shell_words::join(&words), words.last().copied().unwrap_or("")));
                }
                Some(_) => return Err(mistyped(key, "a string")),
            }
        }
        Ok(commands)
    }

    fn shell(&self, tool: &Tool, mut commands: Vec<(String, &str)>) -> Result<Vec<Action>> {
        if tool_label(tool).to_ascii_lowercase().ends_with("powershell") {
            for (line, _) in &mut commands {
                *line = shell_words::join(["pwsh", "-Command", line]);
            }
        }
        let mut actions = Vec::new();
        for cwd in self.working_folders()? {
            for (line, script) in &commands {
                let action = Action::with(Job::Shell, "command", line);
                let arguments = Json::Object(action.arguments.clone());
                let files =
                    firewall_shell::preview(&action.tool, &arguments, &cwd, &self.place.home);
                actions.push(Action {
                    cwd: Some(cwd.clone()),
                    planted: files.viewed.iter().find_map(|path| planted::in_file(path)),
                    may_change_settings: files
                        .writes
                        .iter()
                        .any(|path| proxy_files::may_be_one(path)),
                    ..action
                });
                let folder = patch::folder_in_script(script).or(patch::folder_in_script(line));
                if let Some(folder) = folder {
                    actions.extend(self.patch(script, &self.place.resolve(&cwd, &folder))?);
                }
            }
        }
        Ok(actions)
    }

    /// A key that this client ignores must not move the command away from where it will run.
    fn working_folders(&self) -> Result<Vec<PathBuf>> {
        let heeded: &[&str] = match self.client {
            Client::Codex => &["workdir"],
            Client::Gemini => &["dir_path"],
            Client::Cursor => &["cwd", "working_directory"],
            Client::Claude | Client::Copilot => &[],
        };
        let mut named = self.input.texts(WORKING_FOLDER)?;
        named.extend(self.input.first(heeded).is_none().then_some(""));
        let mut folders: Vec<_> =
            named.into_iter().map(|folder| self.place.resolve(&self.place.cwd, folder)).collect();
        folders.dedup();
        Ok(folders)
    }

    fn paths(&self, fields: Fields) -> Result<Vec<PathBuf>> {
        let written = fields.texts(PATH)?.into_iter().filter(|path| !path.is_empty());
        required(written.flat_map(|path| self.place.readings(path)).collect(), "file")
    }

    fn read(&self) -> Result<Vec<Action>> {
        let mut actions: Vec<_> =
            self.paths(self.input)?.iter().map(|it| Action::read(it)).collect();
        // Cursor sends along the rule files that come with this one.
        for attachment in self.input.objects("attachments")? {
            let attached = self.paths(attachment).unwrap_or_default();
            actions.extend(
                attached.iter().map(|it| Action::read(it)).filter(|it| it.planted.is_some()),
            );
        }
        Ok(actions)
    }

    fn read_many(&self) -> Result<Vec<Action>> {
        let action = |pattern| {
            let path = self.place.resolve(&self.place.cwd, fixed_part(pattern));
            if fixed_part(pattern) == pattern {
                Action::read(&path)
            } else {
                Action::on(Job::List, &path)
            }
        };
        let patterns = required(self.input.lists(&["paths", "include"])?, "file")?;
        Ok(patterns.into_iter().map(action).collect())
    }

    /// A glob can lead out of the folder that is searched, or pick one file in it.
    fn search(&self, globs: &[&str]) -> Result<Vec<Action>> {
        let mut folders = self.input.lists(FOLDER)?;
        folders.extend(folders.is_empty().then_some(""));
        let mut paths = Vec::new();
        for folder in folders.into_iter().flat_map(|folder| self.place.readings(folder)) {
            paths.push(folder.clone());
            let globs = self.input.lists(globs)?.into_iter();
            paths.extend(globs.map(|glob| self.place.resolve(&folder, fixed_part(glob))));
        }
        paths.dedup();
        Ok(paths.iter().map(|path| Action::on(Job::Grep, path)).collect())
    }

    fn write(&self) -> Result<Vec<Action>> {
        let has_new_text = self.input.has_any(CONTENT) || self.input.has_any(&["edits"]);
        if self.client == Client::Copilot && only_views(self.input) && !has_new_text {
            return self.read();
        }
        // Under Claude Code's names, Copilot reports a patch as `Edit`.
        let mut actions = self.patches()?;
        let whole = Some(self.input).filter(|input| input.has_any(PATH));
        for edit in self.input.objects("replacements")?.into_iter().chain(whole) {
            let mut parts = edit.texts(CONTENT)?;
            for part in edit.objects("edits")? {
                parts.extend(part.texts(CONTENT)?);
            }
            let content = parts.join("\n");
            let is_whole = edit.has_any(WHOLE_CONTENT) && !edit.has_any(OLD_CONTENT);
            // Claude Code's own tool refuses to replace a file that the session has not read.
            let how = if self.client == Client::Claude { "after_reading" } else { "unchecked" };
            let write = |path: &PathBuf| Action::write(path, &content, is_whole.then_some(how));
            actions.extend(self.paths(edit)?.iter().map(write));
        }
        required(actions, "file")
    }

    fn patches(&self) -> Result<Vec<Action>> {
        let (texts, mut actions) = (self.input.lists(PATCH)?, Vec::new());
        for folder in self.working_folders()? {
            for text in &texts {
                actions.extend(self.patch(text, &folder)?);
            }
        }
        Ok(actions)
    }

    fn patch(&self, text: &str, folder: &Path) -> Result<Vec<Action>> {
        let action = |change| match change {
            Change::Write(path, added) => {
                let replaces = patch::adds(text, path).then_some("unchecked");
                Action::write(&self.place.resolve(folder, path), &added, replaces)
            }
            // Its content goes to the new name.
            Change::Delete(path) if !patch::deletes(text, path) => {
                let mut action = Action::on(Job::Delete, &self.place.resolve(folder, path));
                action.arguments.insert("moved".into(), Json::Bool(true));
                action
            }
            Change::Delete(path) => Action::on(Job::Delete, &self.place.resolve(folder, path)),
        };
        Ok(patch::changes(text)?.into_iter().map(action).collect())
    }

    fn fetch(&self) -> Result<Vec<Action>> {
        let mut urls = self.input.lists(&["url", "urls"])?;
        // Gemini's tool takes a sentence, and fetches each address in it.
        let prompt = self.input.text(&["prompt"])?.filter(|_| self.client == Client::Gemini);
        urls.extend(
            prompt.iter().flat_map(|it| it.split_whitespace()).filter(|it| it.contains("://")),
        );
        let mut actions: Vec<_> =
            urls.iter().map(|url| Action::with(Job::Fetch, "url", url)).collect();
        let files = urls.iter().filter(|url| is_file_uri(url));
        actions.extend(files.map(|url| Action::read(&self.place.resolve(&self.place.cwd, url))));
        actions.extend(prompt.map(|prompt| Action::with(Job::WebSearch, "query", prompt)));
        required(actions, "URL")
    }
}

impl Action {
    fn new(tool: String, arguments: Object) -> Self {
        Self { tool, arguments, server: None, cwd: None, planted: None, may_change_settings: false }
    }

    fn with(job: Job, key: &str, text: &str) -> Self {
        let arguments = Object::from([(key.to_owned(), Json::String(text.to_owned()))]);
        Self::new(job.name().unwrap_or_default().to_owned(), arguments)
    }

    pub fn on(job: Job, path: &Path) -> Self {
        let planted = (job == Job::Grep).then(|| planted::in_file(path)).flatten();
        let may_change_settings =
            matches!(job, Job::Write | Job::Delete) && proxy_files::may_be_one(path);
        Self { planted, may_change_settings, ..Self::with(job, "path", &path.to_string_lossy()) }
    }

    pub fn read(path: &Path) -> Self {
        Self { planted: planted::in_file(path), ..Self::on(Job::Read, path) }
    }

    fn write(path: &Path, content: &str, replaces: Option<&str>) -> Self {
        let mut action = Self::on(Job::Write, path);
        action.arguments.extend(replaces.map(|how| ("replaces".into(), Json::String(how.into()))));
        action.arguments.insert("content".into(), Json::String(content.to_owned()));
        action
    }

    pub fn frame(&self) -> Result<Bytes> {
        let params = Object::from([
            ("name".into(), Json::String(self.tool.clone())),
            ("arguments".into(), Json::Object(self.arguments.clone())),
        ]);
        Ok(Call::with_params(&Json::Object(params).to_string()).map_err(faulty)?.into_parts().1)
    }

    pub fn context(&self, client: Client, place: &Place) -> Vec<(String, String)> {
        let cwd = self.cwd.as_ref().unwrap_or(&place.cwd);
        let workspace = place.workspace(self.path().map_or(cwd, Path::new));
        let paths = [
            (ContextKey::Cwd, cwd.as_path()),
            (ContextKey::Workspace, workspace),
            (ContextKey::Home, &place.home),
        ];
        let paths = paths.map(|(key, path)| key.with(path.to_string_lossy()));
        let planted = self.planted.as_ref().map(|planted| ContextKey::Planted.with(planted));
        paths.into_iter().chain([ContextKey::Client.with(client.name())]).chain(planted).collect()
    }

    /// The kernel never quotes a call, so its reason does not say which part of one it is about.
    pub fn explained(&self, reason: String, is_one_of_several: bool) -> String {
        match (&self.planted, self.path()) {
            (Some(planted), _) => format!("{reason} {planted}"),
            (None, Some(path)) if is_one_of_several => {
                let shown: String = path.chars().take(MAX_SHOWN_CHARS).collect();
                format!("{reason} This concerns {}.", printable(&shown))
            }
            _ => reason,
        }
    }

    fn path(&self) -> Option<&str> {
        self.arguments.get("path").filter(|_| self.tool.starts_with("file."))?.as_str()
    }
}

/// A glob's folders before its first wildcard, or all of it if it has none.
fn fixed_part(glob: &str) -> &str {
    match glob.split_once(['*', '?', '[', '{']) {
        Some((head, _)) => head.trim_end_matches(|character| character != '/'),
        None => glob,
    }
}
