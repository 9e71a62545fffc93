//! Translates one client's tool call into the actions that it would carry out.

use std::path::{Path, PathBuf};

use firewall_base::error::Result;
use firewall_wire::json::Json;

use super::action::{Action, Overwrite, ToolName};
use super::folders::{Folders, is_file_uri};
use super::patch::{self, FileChange};
use super::tool::{Tool, is_view_command};
use super::{injection, input_keys as keys, paths};
use crate::adapter::event::Event;
use crate::adapter::fields::{Fields, mistyped, required};
use crate::adapter::tools::{ToolFormat, ToolKind};

struct Translator<'a> {
    format: &'a ToolFormat,
    input: Fields<'a>,
    folders: &'a Folders,
    /// Whether the tool searches the project for a relative path that does not exist.
    searches_for_path: bool,
}

struct ShellCommand<'a> {
    line: String,
    /// The part that could hold a patch: the whole line, or the last word of a list.
    script: &'a str,
}

/// Returns at least one action, unless the call is sure to do nothing.
pub fn actions(event: &Event, tool: &Tool, folders: &Folders) -> Result<Vec<Action>> {
    let arguments = tool.input(event)?;
    let input = Fields(&arguments);
    let format = &event.client.tools;
    let searches_for_path = format.path_searching_tools.contains(&tool.native_name());
    let call = Translator { format, input, folders, searches_for_path };
    let untranslated = || Action::new(tool.shared_name(), arguments.clone());
    match tool.kind() {
        ToolKind::Shell => call.shell(tool, required(call.commands()?, "command")?),
        ToolKind::ShellInput => {
            let mut typed = input.texts(keys::SHELL_INPUT)?;
            typed.retain(|text| !text.trim().is_empty());
            if typed.is_empty() {
                let name = ToolName::Other(tool.native_name().to_owned());
                return Ok(vec![Action::new(name, arguments)]);
            }
            call.shell(tool, typed.into_iter().map(ShellCommand::from_line).collect())
        }
        ToolKind::Read => call.read(),
        ToolKind::ReadMany => call.read_many(),
        ToolKind::Grep => call.search(keys::GREP_GLOB, Action::grep),
        ToolKind::List => call.search(keys::LIST_GLOB, Action::search),
        ToolKind::Write => call.write(),
        ToolKind::Patch => required(call.patches()?, "file"),
        ToolKind::Delete => Ok(call.paths(input)?.iter().map(|it| Action::delete(it)).collect()),
        ToolKind::Fetch => call.fetch(),
        ToolKind::WebSearch => {
            let queries = required(input.texts(keys::QUERY)?, "query")?;
            Ok(queries.into_iter().map(Action::web_search).collect())
        }
        ToolKind::Skill => {
            let names = required(input.texts(keys::SKILL)?, "skill")?;
            let mut found = names.into_iter().map(|name| injection::in_skill(name, folders));
            let injection = found.find_map(Result::transpose).transpose()?;
            Ok(vec![Action { injection, ..untranslated() }])
        }
        ToolKind::Other => Ok(vec![Action { may_touch_proxy_files: true, ..untranslated() }]),
    }
}

impl<'a> ShellCommand<'a> {
    fn from_line(line: &'a str) -> Self {
        Self { line: line.to_owned(), script: line }
    }
}

impl Translator<'_> {
    fn readings(&self, base: &Path, written: &str) -> Vec<PathBuf> {
        paths::readings(self.format, self.folders, base, written)
    }

    fn commands(&self) -> Result<Vec<ShellCommand<'_>>> {
        let mut commands = Vec::new();
        for key in keys::COMMAND {
            match self.input.get(key) {
                None => {}
                Some(Json::String(line)) => commands.push(ShellCommand::from_line(line)),
                Some(Json::Array(_)) if self.format.command_may_be_list => {
                    let words = required(self.input.lists(&[key])?, "command")?;
                    let script = words.last().copied().unwrap_or("");
                    commands.push(ShellCommand { line: shell_words::join(&words), script });
                }
                Some(_) => return Err(mistyped(key, "a string")),
            }
        }
        Ok(commands)
    }

    fn shell(&self, tool: &Tool, mut commands: Vec<ShellCommand>) -> Result<Vec<Action>> {
        if tool.native_name().to_ascii_lowercase().ends_with("powershell") {
            for ShellCommand { line, .. } in &mut commands {
                *line = shell_words::join(["pwsh", "-Command", line]);
            }
        }
        let mut actions = Vec::new();
        for cwd in self.working_folders()? {
            for ShellCommand { line, script } in &commands {
                actions.push(Action::shell(line, &cwd, &self.folders.home));
                let folder = patch::folder_in_script(script).or(patch::folder_in_script(line));
                if let Some(folder) = folder {
                    actions.extend(self.patch(script, &self.folders.resolve(&cwd, &folder))?);
                }
            }
        }
        Ok(actions)
    }

    /// Every folder that the input names. Unless the client obeys one of those keys, the command
    /// runs in the session's folder, so that is checked too.
    fn working_folders(&self) -> Result<Vec<PathBuf>> {
        let mut named = self.input.texts(keys::WORKING_FOLDER)?;
        named.extend(self.input.first(self.format.working_folder_keys).is_none().then_some(""));
        let mut folders: Vec<_> =
            named.into_iter().flat_map(|it| self.readings(&self.folders.cwd, it)).collect();
        folders.dedup();
        Ok(folders)
    }

    fn paths(&self, fields: Fields) -> Result<Vec<PathBuf>> {
        let mut all = Vec::new();
        for written in fields.texts(keys::PATH)?.into_iter().filter(|path| !path.is_empty()) {
            let readings = self.readings(&self.folders.cwd, written);
            // An edit with nothing to replace makes a new file, exactly where it says.
            let makes_file = fields.text(&["old_string"])? == Some("");
            let is_partial =
                Path::new(written).is_relative() && !self.folders.cwd.join(written).exists();
            all.extend(readings);
            if self.searches_for_path && is_partial && !makes_file {
                all.extend(paths::ending_in(self.format, self.folders, written)?);
            }
        }
        required(all, "file")
    }

    fn read(&self) -> Result<Vec<Action>> {
        let mut actions: Vec<_> =
            self.paths(self.input)?.iter().map(|it| Action::read(it)).collect();
        // Cursor attaches the rule files that it loads together with this file.
        for attachment in self.input.objects("attachments")? {
            let attached = self.paths(attachment).unwrap_or_default();
            actions.extend(
                attached.iter().map(|it| Action::read(it)).filter(|it| it.injection.is_some()),
            );
        }
        Ok(actions)
    }

    fn read_many(&self) -> Result<Vec<Action>> {
        let actions = |pattern| {
            let prefix = literal_prefix(pattern);
            let action = if prefix == pattern { Action::read } else { Action::search };
            self.readings(&self.folders.cwd, prefix).into_iter().map(move |path| action(&path))
        };
        let patterns = required(self.input.lists(keys::PATH_PATTERNS)?, "file")?;
        Ok(patterns.into_iter().flat_map(actions).collect())
    }

    /// A glob can lead out of the folder that is searched, or pick one file in it.
    fn search(&self, glob_keys: &[&str], action: fn(&Path) -> Action) -> Result<Vec<Action>> {
        let mut searched = self.input.lists(keys::SEARCHED_FOLDER)?;
        searched.extend(searched.is_empty().then_some(""));
        let mut paths = Vec::new();
        for folder in searched.into_iter().flat_map(|it| self.readings(&self.folders.cwd, it)) {
            paths.push(folder.clone());
            let globs = self.input.lists(glob_keys)?.into_iter();
            paths.extend(globs.map(|glob| self.folders.resolve(&folder, literal_prefix(glob))));
        }
        paths.dedup();
        Ok(paths.iter().map(|path| action(path)).collect())
    }

    fn write(&self) -> Result<Vec<Action>> {
        let has_new_text = self.input.has_any(keys::NEW_TEXT) || self.input.has_any(&["edits"]);
        if self.format.editor_can_view && is_view_command(self.input) && !has_new_text {
            return self.read();
        }
        let overwrite = if self.format.overwrites_only_after_reading {
            Overwrite::AfterReading
        } else {
            Overwrite::Unchecked
        };
        // When it uses Claude Code's names, Copilot reports a patch as `Edit`.
        let mut actions = self.patches()?;
        let top_level = Some(self.input).filter(|input| input.has_any(keys::PATH));
        for edit in self.input.objects("replacements")?.into_iter().chain(top_level) {
            let mut parts = edit.texts(keys::NEW_TEXT)?;
            for part in edit.objects("edits")? {
                parts.extend(part.texts(keys::NEW_TEXT)?);
            }
            let content = parts.join("\n");
            let is_whole = edit.has_any(keys::WHOLE_FILE) && !edit.has_any(keys::PARTIAL_EDIT);
            let write =
                |path: &PathBuf| Action::write(path, &content, is_whole.then_some(overwrite));
            actions.extend(self.paths(edit)?.iter().map(write));
        }
        required(actions, "file")
    }

    fn patches(&self) -> Result<Vec<Action>> {
        let (texts, mut actions) = (self.input.lists(keys::PATCH)?, Vec::new());
        for folder in self.working_folders()? {
            for text in &texts {
                actions.extend(self.patch(text, &folder)?);
            }
        }
        Ok(actions)
    }

    fn patch(&self, text: &str, folder: &Path) -> Result<Vec<Action>> {
        let action = |change: &FileChange, path: &Path| match change {
            FileChange::Write(written, added) => Action::write(
                path,
                added,
                patch::adds(text, written).then_some(Overwrite::Unchecked),
            ),
            FileChange::Delete(written) if patch::deletes(text, written) => Action::delete(path),
            FileChange::Delete(_) => Action::move_away(path),
        };
        let mut actions = Vec::new();
        for change in &patch::changes(text)? {
            let (FileChange::Write(written, _) | FileChange::Delete(written)) = change;
            actions.extend(self.readings(folder, written).iter().map(|it| action(change, it)));
        }
        Ok(actions)
    }

    fn fetch(&self) -> Result<Vec<Action>> {
        let mut urls = self.input.lists(keys::URL)?;
        let prompt = self.input.text(&["prompt"])?.filter(|_| self.format.fetches_urls_in_prompt);
        urls.extend(
            prompt.iter().flat_map(|it| it.split_whitespace()).filter(|it| it.contains("://")),
        );
        let mut actions: Vec<_> = urls.iter().copied().map(Action::fetch).collect();
        let files = urls.iter().filter(|url| is_file_uri(url));
        actions
            .extend(files.map(|url| Action::read(&self.folders.resolve(&self.folders.cwd, url))));
        actions.extend(prompt.map(Action::web_search));
        required(actions, "URL")
    }
}

/// A glob's folders before its first wildcard, or all of it if it has none.
fn literal_prefix(glob: &str) -> &str {
    match glob.split_once(['*', '?', '[', '{']) {
        Some((head, _)) => head.trim_end_matches(|character| character != '/'),
        None => glob,
    }
}
