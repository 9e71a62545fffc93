//! The description that each coding client gives of itself.
//!
//! A [`HookAdapter`] has no defaults, so the compiler lists what a new client has yet to state.

pub mod activation;
pub mod event;
pub mod fields;
pub mod response;
pub mod settings;
pub mod tools;
pub mod transcript;

use std::fmt;
use std::time::Duration;

use self::event::EventFormat;
use self::response::ResponseFormat;
use self::settings::{HookSettings, McpSettings};
use self::tools::ToolFormat;
use self::transcript::TranscriptFormat;

/// How long the hook may take. The shortest default timeout among the clients is 30 seconds.
pub const DEFAULT_DEADLINE: Duration = Duration::from_millis(3500);

/// A program that `install` can set up.
pub struct Client {
    /// The product's name, for messages.
    pub title: &'static str,
    /// The value of `install --client`.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// What `install --help` says beside the name.
    pub help: Option<&'static str>,
    /// `None` for a client whose list of servers `install` cannot edit.
    pub mcp: Option<McpSettings>,
    /// `None` for a client that runs no hooks.
    pub hook: Option<&'static HookAdapter>,
}

/// How the hook works with one client.
pub struct HookAdapter {
    /// The value of `hook --client`, and of `context.client` in rules.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The caller's name at a local kernel. Clients whose events cannot always be told apart share
    /// one, so that a session has one taint.
    pub agent: &'static str,
    /// The environment variable in which the client names the project's top folder.
    pub project_variable: Option<&'static str>,
    pub events: EventFormat,
    pub tools: ToolFormat,
    pub responses: ResponseFormat,
    pub prompts: PromptFormat,
    /// `None` for a client whose transcript the hook does not read.
    pub transcript: Option<TranscriptFormat>,
    pub instructions: InstructionFiles,
    pub settings: HookSettings,
}

/// What a client adds to a prompt without a tool call.
pub struct PromptFormat {
    /// Whether it adds the content of each file that the prompt names with `@`.
    pub attaches_mentioned_files: bool,
    /// From the first of these on, a prompt's text comes from a file or a program.
    pub added_text_markers: &'static [&'static str],
}

impl PromptFormat {
    /// A prompt is only what the user typed.
    pub const PLAIN: Self = Self { attaches_mentioned_files: false, added_text_markers: &[] };
}

/// Where a client finds the files that instruct its model. Each path is looked for in the working
/// folder, in every folder above it, in the workspace and in the home.
pub struct InstructionFiles {
    /// Rule files that it loads without a tool call.
    pub rule_files: &'static [&'static str],
    /// Folders in which every file is such a rule file.
    pub rule_folders: &'static [&'static str],
    /// Settings that name more rule files: the file, and the keys that lead to the names.
    pub rule_file_settings: &'static [(&'static str, &'static [&'static str])],
    /// Whether it also loads the rule files of a subfolder, when a tool touches a file there.
    pub loads_from_subfolders: bool,
    /// Whether it loads them anew at each turn, so that a planted one must stop its tools too.
    pub examined_before_each_tool: bool,
    /// Folders that hold its `skills`, `commands`, `plugins` or `extensions`.
    pub skill_roots: &'static [&'static str],
    /// The character before a skill's name when the user invokes it in a prompt.
    pub skill_prefix: char,
}

impl fmt::Debug for Client {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}

impl fmt::Debug for HookAdapter {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
