//! Where each client keeps its servers.

use std::path::{Path, PathBuf};

use super::tree::Syntax;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Gemini,
    /// Copilot CLI, and Copilot in VS Code
    #[value(alias = "vscode")]
    Copilot,
    Codex,
}

impl Client {
    /// Every file that it may read, the user's before the project's.
    pub fn files(self, project: &Path) -> Vec<PathBuf> {
        let config = || folder("XDG_CONFIG_HOME").or_else(|| home(".config"));
        let (user, in_project): (Vec<(Option<PathBuf>, &str)>, &[&str]) = match self {
            Self::ClaudeCode => (
                vec![(folder("CLAUDE_CONFIG_DIR").or_else(|| home("")), ".claude.json")],
                &[".mcp.json"],
            ),
            Self::ClaudeDesktop => (vec![(config(), "Claude/claude_desktop_config.json")], &[]),
            Self::Cursor => (vec![(home(".cursor"), "mcp.json")], &[".cursor/mcp.json"]),
            Self::Gemini => (
                vec![(folder("GEMINI_CLI_HOME").or_else(|| home("")), ".gemini/settings.json")],
                &[".gemini/settings.json"],
            ),
            Self::Copilot => (
                vec![
                    (folder("COPILOT_HOME").or_else(|| home(".copilot")), "mcp-config.json"),
                    (config(), "Code/User/mcp.json"),
                ],
                &[".mcp.json", ".github/mcp.json", ".vscode/mcp.json"],
            ),
            Self::Codex => (
                vec![(folder("CODEX_HOME").or_else(|| home(".codex")), "config.toml")],
                &[".codex/config.toml"],
            ),
        };
        let user = user.into_iter().filter_map(|(folder, name)| Some(folder?.join(name)));
        user.chain(in_project.iter().map(|name| project.join(name))).collect()
    }

    pub fn syntax(self) -> Syntax {
        if self == Self::Codex { Syntax::Toml } else { Syntax::Json }
    }

    /// Whether it would take part of this word for a variable. None of them has an escape.
    pub fn would_expand(self, word: &str) -> bool {
        match self {
            Self::Codex => false,
            Self::Gemini | Self::Copilot => word.contains('$'),
            Self::ClaudeCode | Self::ClaudeDesktop | Self::Cursor => word.contains("${"),
        }
    }
}

/// The folder that a variable names.
pub fn folder(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute())
}

pub fn home(below: &str) -> Option<PathBuf> {
    Some(folder("HOME")?.join(below))
}
