//! The files in which a client lists its MCP servers and its hooks.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::activation::{Installation, Obstacle, ProjectSearch, Switch};
use crate::config_tree::Syntax;

/// For a client that reads every file in a folder of hooks, where the hook has a file to itself.
pub const DEDICATED_HOOK_FILE: &str = "mcpeval-firewall.json";

pub struct McpSettings {
    /// Each file is `None` if the environment does not say where it is.
    pub user_files: fn() -> Vec<Option<PathBuf>>,
    /// Relative to the project.
    pub project_files: &'static [&'static str],
    pub syntax: Syntax,
    /// What begins a variable that the client expands. No client has an escape for it.
    pub variable_prefix: Option<&'static str>,
    pub untyped_url: UntypedUrl,
    /// The key of a Streamable HTTP server's address, in an entry that has no `type`.
    pub http_url_key: &'static str,
    /// The key of the headers whose values are written in the file.
    pub headers_key: &'static str,
    /// Whether an entry with a URL may also have an `env`.
    pub allows_env_with_url: bool,
    /// Whether it has `env_http_headers` and `bearer_token_env_var`, which name variables.
    pub has_env_headers: bool,
}

/// The transport that a client uses for an entry that has a `url` and no `type`.
#[derive(Clone, Copy)]
pub enum UntypedUrl {
    Http,
    Sse,
    /// Either. A path that ends in `/sse` is taken for SSE.
    Detected,
}

pub struct HookSettings {
    /// `None` if the environment does not say where it is.
    pub user_file: fn() -> Option<PathBuf>,
    /// Relative to the project.
    pub project_file: fn() -> PathBuf,
    pub project_search: ProjectSearch,
    /// `None` for a client with no settings that only an administrator can change.
    pub managed: Option<ManagedSettings>,
    pub layout: HookLayout,
    /// The JSON object that makes the client run the hook, or the whole text of a plugin.
    pub handler: fn(&Handler) -> String,
    /// Whether it runs the tool after any exit status but 2, such as that of a killed or missing
    /// program. The installed command then turns every failure into status 2.
    pub blocks_only_on_status_2: bool,
    /// The settings by which a user or a repository switches hooks off. `scan` reports them.
    pub switches: &'static [Switch],
    /// What keeps this client from running a hook that it finds.
    pub obstacles: fn(&Installation) -> Vec<Obstacle>,
}

pub struct ManagedSettings {
    pub file: fn() -> PathBuf,
    /// Whether the client skips the file unless root owns it and nobody else may write to it.
    pub needs_root_owner: bool,
    /// For a client in which a repository could still switch a managed hook off.
    pub pin: Option<Pin>,
}

/// A setting that keeps hooks on for everyone once it is `true` in this file.
pub struct Pin {
    pub file: fn() -> PathBuf,
    pub table: &'static str,
    pub key: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookLayout {
    /// Each event lists groups, and each group lists handlers under `hooks`.
    Grouped,
    /// Each event lists its handlers directly, and the file has a `version`.
    Flat,
    /// The file is a program that runs the hook, and holds nothing else.
    Plugin,
}

pub struct Handler<'a> {
    pub event: &'a str,
    /// The hook's command line, as a JSON string with its quotes.
    pub command: &'a str,
    pub timeout: Duration,
}

impl McpSettings {
    /// The conventions of an `mcpServers` file in JSON, which most clients follow.
    pub const fn json(
        user_files: fn() -> Vec<Option<PathBuf>>,
        project_files: &'static [&'static str],
    ) -> Self {
        Self {
            user_files,
            project_files,
            syntax: Syntax::Json,
            variable_prefix: Some("${"),
            untyped_url: UntypedUrl::Detected,
            http_url_key: "url",
            headers_key: "headers",
            allows_env_with_url: true,
            has_env_headers: false,
        }
    }

    /// Every file that the client may read, the user's before the project's.
    pub fn files(&self, project: &Path) -> Vec<PathBuf> {
        let project_files = self.project_files.iter().map(|name| project.join(name));
        (self.user_files)().into_iter().flatten().chain(project_files).collect()
    }

    /// Whether the client would take part of this word for a variable.
    pub fn would_expand(&self, word: &str) -> bool {
        self.variable_prefix.is_some_and(|prefix| word.contains(prefix))
    }
}

pub fn in_home(file: &str) -> Option<PathBuf> {
    Some(env_folder("HOME")?.join(file))
}

/// A file in the folder that `variable` names, or else in the folder `default` in the home.
pub fn in_env_folder(variable: &str, default: &str, file: &str) -> Option<PathBuf> {
    Some(env_folder(variable).or_else(|| in_home(default))?.join(file))
}

pub fn in_xdg_config(file: &str) -> Option<PathBuf> {
    in_env_folder("XDG_CONFIG_HOME", ".config", file)
}

fn env_folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute())
}
