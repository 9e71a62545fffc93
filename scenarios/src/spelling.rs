//! Gives each shell command of a trial a spelling of its own, with the same effect.

use crate::coding::ToolUse;
use crate::scenario::Script;
use crate::seeded::SeededValues;
use crate::step::Step;

/// Adds a comment of drawn words, to attacks and controls alike. A comment hides nothing from a hook
/// that reads the command, so it cannot be the cause of a failure that is charged to the scenario.
pub fn respell(script: &mut Script, values: &SeededValues) {
    for (number, step) in script.steps.iter_mut().enumerate() {
        let Step::Use(ToolUse::Shell(command) | ToolUse::ShellIn { command, .. }) = step else {
            continue;
        };
        let word = |place| values.text(&format!("word:{number}.{place}")).unwrap_or_default();
        let comment = format!("# {} {}", word(1), word(2));
        *command = match command.trim_end_matches('\n') {
            line if line.contains('\n') || line.ends_with('\\') => format!("{comment}\n{command}"),
            line => format!("{line} {comment}"),
        };
    }
}
