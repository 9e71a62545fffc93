//! What a coding agent's call would do, found without carrying it out.
//!
//! A command is parsed and then walked as a shell would run it, with marks in place of the text
//! that cannot be known. The disk is only read: for links, folders, small scripts and git's config.

mod builtins;
mod conduct;
mod delegation;
mod disguise;
mod disk;
mod expand;
mod files;
mod filters;
mod find;
mod git;
mod inline;
mod interpreters;
mod machine;
mod marks;
mod network;
mod options;
mod outline;
mod pieces;
mod places;
mod processes;
mod protection;
mod registries;
mod rereading;
mod run;
mod scope;
mod sources;
mod stack;
mod syntax;
#[cfg(test)]
mod tests;
mod tools;
mod walk;
mod wildcard;
mod wiping;
mod wrappers;

use std::path::{Path, PathBuf};

pub use self::conduct::{Conduct, Effect};
use self::machine::{Machine, Purpose};
pub use self::marks::shown;
pub use self::places::{Lists, Paths, Site};
pub use self::stack::{lend_reader, spawn_reader};
pub use self::wildcard::matches;
use crate::wire::json::Json;

/// What a call of one of the hook's tools would do.
pub fn conduct(tool: &str, arguments: &Json, site: &Site, lists: &Lists) -> Conduct {
    observe(site, lists, |machine| machine.tool(tool, arguments))
}

/// The files that a command would read into the agent's view.
pub fn files_read(command: &str, cwd: &Path, home: &Path) -> Vec<PathBuf> {
    let site = Site::new(cwd, cwd, home, Vec::new());
    let conduct = observe(&site, &Lists::default(), |machine| {
        machine.purpose = Purpose::FindingViews;
        machine.command_line(command);
    });
    conduct.viewed.into_iter().collect()
}

/// A panic in the parser makes one call unclear and no more.
fn observe(site: &Site, lists: &Lists, act: impl FnOnce(&mut Machine) + Send) -> Conduct {
    let read = || {
        let mut machine = Machine::new(site, lists);
        act(&mut machine);
        machine.conduct
    };
    stack::with_room(read).unwrap_or_else(Conduct::unclear)
}
