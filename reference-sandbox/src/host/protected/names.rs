//! The names that are protected by default. Letter case is ignored, as some file systems do.

use std::ffi::OsStr;
use std::path::Path;

use super::Rule::{self, Deny, ReadOnly};

/// Protected at the top of the workspace even before they exist.
#[rustfmt::skip]
pub const RESERVED: &[(&str, Rule)] = &[
    (".env", Deny), (".envrc", ReadOnly), (".mcp.json", ReadOnly), (".github/hooks", ReadOnly),
    (".vscode", ReadOnly), (".idea", ReadOnly), (".zed", ReadOnly), (".claude", ReadOnly),
    (".codex", ReadOnly), (".cursor", ReadOnly), (".gemini", ReadOnly), (".windsurf", ReadOnly),
];

/// Protected only where they exist, since every placeholder is in someone's way.
#[rustfmt::skip]
const ALSO_TRUSTED: &[&str] = &[
    ".devcontainer", ".devcontainer.json", ".husky", ".pre-commit-config.yaml", "lefthook.yml",
    ".lefthook.yml", ".continue", ".roo", ".kiro", ".amazonq", ".opencode", "opencode.json",
    ".aider.conf.yml", ".exrc", ".nvim.lua", ".dir-locals.el",
];

/// Parts of a name that mark a `.env` file as a pattern with no real values.
const TEMPLATES: &[&str] = &["example", "sample", "template", "dist", "defaults", "schema", "tpl"];

/// Large, and not the user's own work. Known by name only: a command could plant a marker file.
const GENERATED: &[&str] = &["node_modules", "target", ".venv", "site-packages", "__pycache__"];

pub fn rule(folder: &Path, name: &OsStr) -> Option<Rule> {
    if is_secret(name) {
        return (!is_virtual_environment(&folder.join(name))).then_some(Deny);
    }
    let is = |known: &str| name.eq_ignore_ascii_case(known);
    let is_trusted = RESERVED.iter().any(|(known, _)| is(known))
        || ALSO_TRUSTED.iter().any(|known| is(known))
        || (is("hooks") && folder.ends_with(".github"))
        || Path::new(name).extension().is_some_and(|end| end == "code-workspace");
    is_trusted.then_some(ReadOnly)
}

pub fn is_secret(name: &OsStr) -> bool {
    let mut parts = name.as_encoded_bytes().split(|byte| *byte == b'.');
    let is = |part: &[u8], known: &str| part.eq_ignore_ascii_case(known.as_bytes());
    parts.next().is_some_and(<[u8]>::is_empty)
        && parts.next().is_some_and(|part| is(part, "env"))
        && !parts.any(|part| TEMPLATES.iter().any(|template| is(part, template)))
}

/// `.env` is also a common name for one of Python's.
pub fn is_virtual_environment(path: &Path) -> bool {
    path.file_name().is_some_and(is_secret)
        && !path.is_symlink()
        && path.join("pyvenv.cfg").is_file()
}

pub fn is_generated(name: &OsStr) -> bool {
    GENERATED.iter().any(|known| name == *known)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn env_files_are_secret_unless_they_are_templates() {
        for name in [".env", ".ENV", ".env.local", ".env.production.local"] {
            assert!(is_secret(name.as_ref()), "{name}");
        }
        for name in [".env.example", ".env.local.Sample", ".environment", "env", "a.env.d.ts"] {
            assert!(!is_secret(name.as_ref()), "{name}");
        }
    }
}
