//! A client's built-in tools, and how it passes their input.

use std::path::Path;

/// What a built-in tool does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Shell,
    /// Sends text, which may be absent, to a shell that is running or runs in the background.
    ShellInput,
    Read,
    ReadMany,
    Grep,
    List,
    Write,
    Patch,
    Delete,
    Fetch,
    WebSearch,
    Skill,
    Other,
}

pub struct ToolFormat {
    pub built_in: &'static [(ToolKind, &'static [&'static str])],
    /// For a client that names MCP tools without an `mcp` prefix: splits such a name into the
    /// server and the tool.
    pub split_mcp_name: Option<SplitMcpName>,
    /// The input keys that move a command to another folder. Each must also be among the hook's
    /// `input_keys::WORKING_FOLDER`.
    pub working_folder_keys: &'static [&'static str],
    /// For a client that rewrites a path before it uses it: what else this one could become, when
    /// it is relative to this folder.
    pub respell_path: Option<fn(&str, &Path) -> Vec<String>>,
    /// The tools that search the project for a relative path that does not exist.
    pub path_searching_tools: &'static [&'static str],
    /// The keys of an edit's output that can show the model other lines of the file.
    pub shown_after_edit: &'static [&'static str],
    /// Whether a tool's input may arrive as JSON inside a string.
    pub input_is_json_string: bool,
    /// Whether a shell command may be a list of words.
    pub command_may_be_list: bool,
    /// Whether its editing tool only reads when it is given `"command": "view"`.
    pub editor_can_view: bool,
    /// Whether it refuses to overwrite a file that the session has not read.
    pub overwrites_only_after_reading: bool,
    /// Whether its fetch tool takes a `prompt`, and fetches each URL in it.
    pub fetches_urls_in_prompt: bool,
}

pub type SplitMcpName = fn(&str) -> Option<(&str, &str)>;

impl ToolFormat {
    /// Names are compared without case.
    pub fn kind_of(&self, name: &str) -> Option<ToolKind> {
        let is_listed = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        self.built_in.iter().find(|(_, names)| is_listed(names)).map(|(kind, _)| *kind)
    }
}
