//! An action: one thing that a tool call would do, under the names that policies use.

use std::fmt;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use firewall_base::error::{Result, printable};
use firewall_protocol::call_context::ContextKey;
use firewall_protocol::caller::checked_name;
use firewall_wire::json::{Json, Object};
use firewall_wire::message::Call;

use super::folders::Folders;
use super::{injection, proxy_files};
use crate::adapter::HookAdapter;
use crate::adapter::fields::malformed;

/// The most characters of a path that a reason shows.
const MAX_SHOWN_CHARS: usize = 256;

/// The tool names that all clients share. `Display` spells them as rules do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolName {
    Shell,
    FileRead,
    FileSearch,
    FileWrite,
    FileDelete,
    WebFetch,
    WebSearch,
    /// Any other built-in tool, by its client's name for it.
    Other(String),
    Mcp {
        server: String,
        tool: String,
    },
}

/// The argument keys of the shared tools.
#[derive(Clone, Copy)]
pub enum Argument {
    Command,
    Path,
    Content,
    /// Present if a write replaces the whole file. Its value is an [`Overwrite`].
    Replaces,
    /// Present if a file is deleted only because it gets a new name.
    Moved,
    /// Present if a search looks inside files, and not only at their names.
    Lines,
    Url,
    Query,
}

/// What the client checks before it replaces a whole file.
#[derive(Clone, Copy)]
pub enum Overwrite {
    AfterReading,
    Unchecked,
}

pub struct Action {
    pub tool: ToolName,
    pub arguments: Object,
    /// The folder that a shell command runs in.
    pub cwd: Option<PathBuf>,
    /// Describes the prompt injection in an instruction file that the action would load.
    pub injection: Option<String>,
    /// Whether it could change a proxy's policy or settings, or search its logins.
    pub may_touch_proxy_files: bool,
}

impl ToolName {
    /// What rules match as `server`, if the name is one that they could hold.
    pub fn server(&self) -> Option<String> {
        let Self::Mcp { server, .. } = self else { return None };
        checked_name("server", server).ok()
    }

    pub fn is_file_tool(&self) -> bool {
        matches!(self, Self::FileRead | Self::FileSearch | Self::FileWrite | Self::FileDelete)
    }
}

impl fmt::Display for ToolName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shell => out.write_str("shell"),
            Self::FileRead => out.write_str("file.read"),
            Self::FileSearch => out.write_str("file.search"),
            Self::FileWrite => out.write_str("file.write"),
            Self::FileDelete => out.write_str("file.delete"),
            Self::WebFetch => out.write_str("web.fetch"),
            Self::WebSearch => out.write_str("web.search"),
            Self::Other(name) => write!(out, "other.{name}"),
            Self::Mcp { server, tool } => write!(out, "mcp.{server}.{tool}"),
        }
    }
}

impl Argument {
    /// As rules spell it, after `args.`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Path => "path",
            Self::Content => "content",
            Self::Replaces => "replaces",
            Self::Moved => "moved",
            Self::Lines => "lines",
            Self::Url => "url",
            Self::Query => "query",
        }
    }
}

impl Overwrite {
    fn name(self) -> &'static str {
        match self {
            Self::AfterReading => "after_reading",
            Self::Unchecked => "unchecked",
        }
    }
}

impl Action {
    pub fn new(tool: ToolName, arguments: Object) -> Self {
        Self { tool, arguments, cwd: None, injection: None, may_touch_proxy_files: false }
    }

    pub fn shell(command: &str, cwd: &Path, home: &Path) -> Self {
        let action = Self::with_text(ToolName::Shell, Argument::Command, command);
        let arguments = Json::Object(action.arguments.clone());
        let files = firewall_shell::preview(&action.tool.to_string(), &arguments, cwd, home);
        Self {
            cwd: Some(cwd.to_owned()),
            injection: files.viewed.iter().find_map(|path| injection::in_file(path)),
            may_touch_proxy_files: files.reads_folder
                || files.writes.iter().any(|it| proxy_files::could_include(it)),
            ..action
        }
    }

    pub fn read(path: &Path) -> Self {
        Self { injection: injection::in_file(path), ..Self::on_path(ToolName::FileRead, path) }
    }

    /// The read of a rule file that the client loads by itself, if something is planted in it.
    pub fn planted_rule_file(path: &Path) -> Option<Self> {
        let injection = Some(injection::in_rule_file(path)?);
        Some(Self { injection, ..Self::on_path(ToolName::FileRead, path) })
    }

    /// The read of a skill whose description the client lists, if something is planted in that.
    pub fn planted_listing(skill: &Path) -> Option<Self> {
        let injection = Some(injection::in_listing(skill)?);
        Some(Self { injection, ..Self::on_path(ToolName::FileRead, skill) })
    }

    /// A search of a folder, or of one file, whose lines the model may then be shown.
    pub fn search(path: &Path) -> Self {
        Self { tool: ToolName::FileSearch, ..Self::read(path) }
    }

    pub fn grep(path: &Path) -> Self {
        let mut action = Self { may_touch_proxy_files: path.is_dir(), ..Self::search(path) };
        action.set(Argument::Lines, Json::Bool(true));
        action
    }

    pub fn write(path: &Path, content: &str, overwrite: Option<Overwrite>) -> Self {
        let mut action = Self::on_path(ToolName::FileWrite, path);
        if let Some(overwrite) = overwrite {
            action.set(Argument::Replaces, Json::String(overwrite.name().to_owned()));
        }
        action.set(Argument::Content, Json::String(content.to_owned()));
        action
    }

    pub fn delete(path: &Path) -> Self {
        Self::on_path(ToolName::FileDelete, path)
    }

    /// The removal of a file's old name, when its content goes to a new one.
    pub fn move_away(path: &Path) -> Self {
        let mut action = Self::delete(path);
        action.set(Argument::Moved, Json::Bool(true));
        action
    }

    pub fn fetch(url: &str) -> Self {
        Self::with_text(ToolName::WebFetch, Argument::Url, url)
    }

    pub fn web_search(query: &str) -> Self {
        Self::with_text(ToolName::WebSearch, Argument::Query, query)
    }

    fn on_path(tool: ToolName, path: &Path) -> Self {
        let may_touch_proxy_files = matches!(tool, ToolName::FileWrite | ToolName::FileDelete)
            && proxy_files::could_include(path);
        let action = Self::with_text(tool, Argument::Path, &path.to_string_lossy());
        Self { may_touch_proxy_files, ..action }
    }

    fn with_text(tool: ToolName, key: Argument, text: &str) -> Self {
        let mut action = Self::new(tool, Object::new());
        action.set(key, Json::String(text.to_owned()));
        action
    }

    fn set(&mut self, key: Argument, value: Json) {
        self.arguments.insert(key.name().to_owned(), value);
    }

    /// The action as a `tools/call` message, which is what the kernel decides on.
    pub fn frame(&self) -> Result<Bytes> {
        let params = Object::from([
            ("name".into(), Json::String(self.tool.to_string())),
            ("arguments".into(), Json::Object(self.arguments.clone())),
        ]);
        Ok(Call::with_params(&Json::Object(params).to_string()).map_err(malformed)?.into_parts().1)
    }

    pub fn context(&self, client: &HookAdapter, folders: &Folders) -> Vec<(String, String)> {
        let cwd = self.cwd.as_ref().unwrap_or(&folders.cwd);
        let workspace = folders.workspace(self.path().map_or(cwd, Path::new));
        let paths = [
            (ContextKey::Cwd, cwd.as_path()),
            (ContextKey::Workspace, workspace),
            (ContextKey::Home, &folders.home),
        ];
        let paths = paths.map(|(key, path)| key.with(path.to_string_lossy()));
        let injection = self.injection.as_ref().map(|it| ContextKey::Planted.with(it));
        paths.into_iter().chain([ContextKey::Client.with(client.name)]).chain(injection).collect()
    }

    /// Adds the finding or the path to the kernel's reason, which never quotes the call.
    pub fn explain(&self, reason: String, is_one_of_several: bool) -> String {
        match (&self.injection, self.path()) {
            (Some(injection), _) => format!("{reason} {injection}"),
            (None, Some(path)) if is_one_of_several => {
                let shown: String = path.chars().take(MAX_SHOWN_CHARS).collect();
                format!("{reason} This concerns {}.", printable(&shown))
            }
            _ => reason,
        }
    }

    pub fn path(&self) -> Option<&str> {
        self.arguments.get(Argument::Path.name()).filter(|_| self.tool.is_file_tool())?.as_str()
    }
}
