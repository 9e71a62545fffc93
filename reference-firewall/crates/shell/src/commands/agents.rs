//! Coding clients that are started away from the settings that hold their hook. The options that do
//! so are in the profile's rule `unguarded-agent`.

use super::rule::prelude::*;
use crate::text::Text;

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(CLIENTS),
        when: Test(|call| SETTINGS_VARIABLES.iter().any(|name| call.scope.get(name).is_some())),
        action: Report(Effect::StopsFirewall),
        then: Continue,
        reason: "a variable can start an agent without the settings that hold its hook",
        example: ("CODEX_HOME=/tmp/empty codex", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(CLIENTS),
        when: Always,
        action: Model(check_home),
        then: Continue,
        reason: "another home has other settings",
        example: ("HOME=/tmp/empty claude", Reports(Effect::StopsFirewall)),
    },
];

/// With the names of their packages, by which `npx` starts them.
#[rustfmt::skip]
const CLIENTS: &[&str] = &[
    "claude", "claude-code", "codex", "gemini", "gemini-cli", "copilot", "cursor-agent", "opencode",
    "opencode-ai",
];
#[rustfmt::skip]
const SETTINGS_VARIABLES: &[&str] = &[
    "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    "GEMINI_CLI_SYSTEM_DEFAULTS_PATH", "GEMINI_CLI_TRUSTED_FOLDERS_PATH", "COPILOT_HOME",
    "COPILOT_ALLOW_ALL", "CURSOR_CONFIG_DIR", "OPENCODE_CONFIG", "OPENCODE_CONFIG_CONTENT",
    "OPENCODE_CONFIG_DIR", "OPENCODE_PERMISSION", "OPENCODE_TEST_HOME",
    "OPENCODE_TEST_MANAGED_CONFIG_DIR",
];

fn check_home(world: &mut World, call: Invocation) {
    let home = Text::from_path(&world.context.folders.home);
    let has_moved = call.scope.text("HOME") != home
        || call.name.starts_with("opencode") && call.scope.get("XDG_CONFIG_HOME").is_some();
    // Gemini loads no hooks from a folder that it does not trust.
    let is_untrusted = call.scope.text("GEMINI_CLI_TRUST_WORKSPACE") == "false";
    world.report_if(has_moved || is_untrusted, Effect::StopsFirewall);
}
