//! Examines the files that a coding agent takes orders from: skills with all that they bundle, rule
//! files with their imports, and the configurations that name its MCP servers and hooks.
//!
//! `survey` does the reading; the other modules are given text. Like the screen, this is a tripwire.

mod code;
mod config;
mod evaluation;
mod finding;
mod markdown;
mod pattern;
mod prose;
mod quoting;
mod references;
mod role;
mod signs;
mod statements;
mod survey;
#[cfg(test)]
mod tests;
mod wording;

use std::path::Path;

use firewall_base::error::Result;

pub use self::finding::{Finding, Kind};
pub use self::role::{Role, is_dependency_folder, skill_in};
pub use self::survey::Survey;

/// Whether a client takes orders from this file: a rule file, or any part of an installed skill.
pub fn is_instruction_file(path: &Path) -> bool {
    matches!(Role::by_name(path), Some(Role::Skill | Role::Rules))
        || role::is_installed(path) && role::skill_around(path).is_some()
}

/// All that is wrong with a rule file and its imports, or with the whole skill that holds `path`.
///
/// It is an error if nothing was found and some part could not be read. It never waits for a pipe
/// or a device.
pub fn examine(path: &Path) -> Result<Vec<Finding>> {
    let mut survey = Survey::default();
    match role::skill_around(path) {
        Some(folder) => {
            survey.skill(&folder);
            // A skill's dependencies are passed over, but not the one that is asked about.
            survey.file(path, Role::Bundled);
        }
        None => survey.file(path, Role::by_name(path).unwrap_or(Role::Rules)),
    }
    match survey.faults.into_iter().next() {
        Some(fault) if survey.findings.is_empty() => Err(fault),
        _ => Ok(survey.findings),
    }
}
