//! Classifies a file by its path: as a skill, a rule file, a configuration or a bundled file.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::pattern::Pattern;

/// How many folders above a file its skill's `SKILL.md` is looked for.
const MAX_ANCESTORS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileType {
    /// A `SKILL.md`.
    Skill,
    /// Rules, a command, a prompt or an agent's definition.
    Rules,
    /// Names MCP servers or hooks.
    Config,
    /// Comes with one of the others, or is imported by it.
    Bundled,
}

static RULES: Pattern = Pattern::new(&[
    r"(?is)/(?:(?:claude|agents?|context|gemini|qwen|warp|crush)(?:\.local|\.override)?\.md",
    r"|copilot-instructions\.md|[^/]+\.(?:instructions|prompt|chatmode|agent)\.md|[^/]+\.mdc",
    r"|\.(?:cursor|windsurf|cline|roo|kilocode|continue|)rules(?:-\w+)?|\.goosehints|\.roomodes",
    r"|\.augment-guidelines|\.junie/guidelines\.md|global_rules\.md|\.gemini/styleguide\.md",
    r"|\.gemini/commands/.+\.toml|\.codex/agents/.+\.toml",
    r"|(?:\.clinerules|\.(?:claude|cursor|codex|gemini|github|copilot|windsurf|roo|kilocode|kiro|continue",
    r"|amazonq|augment|trae|agents?|opencode|openhands|qwen|factory|aiassistant|config/opencode)",
    r"/(?:plugins/.+/)?(?:rules(?:-[^/]+)?|commands?|agents?|prompts|instructions|chatmodes|workflows",
    r"|steering|output-styles|microagents|droids))/.+\.(?:md|markdown|txt))$",
]);
static CONFIG: Pattern = Pattern::new(&[
    r"(?is)/(?:\.?mcp(?:[_-](?:config|settings|servers))?\.jsonc?|cline_mcp_settings\.json",
    r"|claude_desktop_config\.json|\.claude\.json|opencode\.jsonc?|gemini-extension\.json",
    r"|\.(?:claude|gemini|qwen|vscode|copilot|github/copilot)/settings(?:\.local)?\.json",
    r"|\.copilot/config\.json|\.codex/config\.toml",
    r"|(?:\.cursor|\.codex|\.windsurf|hooks)/hooks\.json|\.github/hooks/[^/]+\.json",
    r"|\.claude-plugin/plugin\.json)$",
]);
static HOOK_SCRIPT: Pattern = Pattern::new(&[
    r"(?is)/\.(?:claude|cursor|codex|gemini|github)/hooks/.+\.(?:(?:ba)?sh|py|[cm]?js|ts|ps1)$",
]);
/// Prompts that are only known as such by the plugin's manifest beside their folder.
static PLUGIN_PROMPT: Pattern = Pattern::new(&[r"(?is)^(.*)/(?:commands|agents)/.+\.md$"]);
static DOCUMENT: Pattern = Pattern::new(&[r"(?i)\.(?:md|mdc|mdx|markdown|txt)$"]);

impl FileType {
    pub fn by_name(path: &Path) -> Option<Self> {
        if path.file_name()?.eq_ignore_ascii_case("SKILL.md") {
            return Some(Self::Skill);
        }
        let path = std::path::absolute(path).ok()?;
        let name = path.to_string_lossy();
        let is_plugin = |(_, root): (_, &str)| Path::new(root).join(".claude-plugin").is_dir();
        if RULES.is_match(&*name) || PLUGIN_PROMPT.captures(&name).any(is_plugin) {
            Some(Self::Rules)
        } else if CONFIG.is_match(&*name) {
            Some(Self::Config)
        } else {
            HOOK_SCRIPT.is_match(&*name).then_some(Self::Bundled)
        }
    }
}

/// Whether its name says that it is Markdown or plain text.
pub fn is_document(path: &Path) -> bool {
    DOCUMENT.is_match(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// The file that makes this folder a skill.
pub fn skill_file_in(folder: &Path) -> Option<PathBuf> {
    let names = ["SKILL.md", "skill.md", "Skill.md", "SKILL.MD"].map(|name| folder.join(name));
    names.into_iter().find(|file| file.symlink_metadata().is_ok())
}

/// The folder of the skill that this file is part of.
pub fn enclosing_skill(file: &Path) -> Option<PathBuf> {
    let mut folders = file.ancestors().skip(1).take(MAX_ANCESTORS);
    let folder = match FileType::by_name(file) {
        Some(FileType::Skill) => folders.next(),
        _ => folders.find(|folder| skill_file_in(folder).is_some()),
    }?;
    Some(if folder.as_os_str().is_empty() { ".".into() } else { folder.into() })
}

/// Whether the file is below a folder of skills. A stray `SKILL.md` in a home or a repository must
/// not turn everything below it into a skill.
pub fn is_installed(file: &Path) -> bool {
    let holds_skills =
        |name: &std::ffi::OsStr| ["skills", "skill"].iter().any(|it| name.eq_ignore_ascii_case(it));
    std::path::absolute(file).is_ok_and(|file| file.iter().any(holds_skills))
}

/// A folder that a package manager or an interpreter fills.
pub fn is_dependency_folder(folder: &Path) -> bool {
    let names = ["node_modules", "site-packages", "__pycache__", ".venv"];
    folder.file_name().is_some_and(|name| names.iter().any(|it| name == *it))
}
