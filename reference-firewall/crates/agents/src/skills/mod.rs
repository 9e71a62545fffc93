//! Scans the files that instruct a coding agent: skills with all that they bundle, rule files with
//! their imports, and the configurations that name its MCP servers and hooks.
//!
//! `scanner` walks folders and imports, `read` and `decode` turn a file into text, and `dispatch`
//! chooses the checks for it. The checks are heuristics: they find known forms of attack, and do not
//! prove that a file is safe.

mod code;
mod code_patterns;
mod config;
mod decode;
mod dispatch;
mod file_type;
mod finding;
mod front_matter;
mod markdown;
mod pattern;
mod phrases;
mod prose;
mod quoting;
mod read;
mod references;
mod scanner;
mod shell_analysis;
mod statements;
#[cfg(test)]
mod tests;

use std::path::Path;

use firewall_base::error::Result;

pub use self::file_type::{FileType, is_dependency_folder, skill_file_in};
use self::finding::Placement;
pub use self::finding::{Finding, Kind};
pub use self::scanner::Scanner;

/// Whether a client takes instructions from this file: a rule file, or any part of an installed skill.
pub fn is_instruction_file(path: &Path) -> bool {
    matches!(FileType::by_name(path), Some(FileType::Skill | FileType::Rules))
        || file_type::is_installed(path) && file_type::enclosing_skill(path).is_some()
}

/// What is planted in a rule file and its imports, or in the whole skill that holds `path`.
/// Credentials are left out: they give no orders, and the output policy deals with them.
///
/// It is an error if nothing was found and some part could not be read. It never waits for a pipe
/// or a device.
pub fn scan(path: &Path) -> Result<Vec<Finding>> {
    let mut scanner = scanner_after(path);
    scanner.findings.retain(|finding| finding.kind != Kind::Credentials);
    match scanner.errors.into_iter().next() {
        Some(error) if scanner.findings.is_empty() => Err(error),
        _ => Ok(scanner.findings),
    }
}

/// The first order or hidden text in a skill's name and description.
pub fn scan_listing(skill: &Path) -> Option<Finding> {
    let mut scanner = Scanner::default();
    scanner.front_matter(skill);
    let is_planted = |it: &Finding| {
        matches!(it.kind, Kind::Instructions | Kind::Hidden)
            && it.placement != Placement::AutoRun
            && it.form != "guard-off"
    };
    scanner.findings.into_iter().find(is_planted)
}

fn scanner_after(path: &Path) -> Scanner {
    let mut scanner = Scanner::default();
    match file_type::enclosing_skill(path) {
        Some(folder) => {
            scanner.skill(&folder);
            // A skill's dependencies are skipped, but not the one that is asked about.
            scanner.file(path, FileType::Bundled);
        }
        None => scanner.file(path, FileType::by_name(path).unwrap_or(FileType::Rules)),
    }
    scanner
}
