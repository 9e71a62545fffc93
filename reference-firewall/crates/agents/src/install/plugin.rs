//! The hook as a plugin: a file of its own, which is written and removed whole.

use firewall_base::error::{Error, Result};

use super::hooks::HookPlan;

/// How a plugin begins, and how the line that holds the hook's command does.
const HEADER: &str = "// Written by `mcpeval firewall install --hook`";
const COMMAND_PREFIX: &str = "const COMMAND = ";

/// The change from the `original` text to the `wanted` one. Either is empty for no plugin.
pub fn plan(original: &str, wanted: String) -> Result<HookPlan> {
    if !original.trim().is_empty() && !original.starts_with(HEADER) {
        return Err(Error::new("1:1: this is not the plugin that `install --hook` writes")
            .hint("give the file another name"));
    }
    let line = |sign, text| Some(format!("{sign}   {}", command(text)?));
    let mut diff = Vec::new();
    if original != wanted {
        diff.push("@@ the plugin, which runs".to_owned());
        diff.extend([line('-', original), line('+', &wanted)].into_iter().flatten());
    }
    let has_nothing_left = wanted.is_empty();
    Ok(HookPlan { text: wanted, diff, has_nothing_left })
}

/// The hook's command line in a plugin's text.
pub fn command(text: &str) -> Option<String> {
    let quoted = text.lines().find_map(|line| line.strip_prefix(COMMAND_PREFIX))?;
    serde_json::from_str(quoted).ok()
}
