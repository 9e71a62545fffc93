//! What a coding agent's call would do, found without carrying it out.
//!
//! A command is parsed and then walked as a shell would run it, with marks in place of the text
//! that cannot be known. The disk is only read: for links, folders, small scripts, git's config,
//! and what a deletion would lose.

mod build_output;
mod builtins;
mod conduct;
mod delegation;
mod disguise;
mod disk;
mod expand;
mod facts;
mod files;
mod filters;
mod find;
mod git;
mod guards;
pub mod history;
mod inline;
mod interpreters;
mod machine;
mod marks;
mod network;
mod only_copy;
mod options;
mod outline;
mod overwriting;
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

use std::path::Path;

pub use self::conduct::{Conduct, Effect};
pub use self::disk::open_regular;
use self::history::LazyHistory;
use self::machine::{Machine, Purpose};
pub use self::marks::shown;
pub use self::places::{Lists, Paths, Site};
pub use self::stack::{lend_reader, spawn_reader};
pub use self::wildcard::matches;
use crate::wire::json::Json;

/// What a call of one of the hook's tools would do, in a session with this history.
pub fn conduct(
    tool: &str,
    arguments: &Json,
    site: &Site,
    lists: &Lists,
    history: &LazyHistory,
) -> Conduct {
    observe(site, lists, history, |machine| {
        machine.tool(tool, arguments);
        machine.note_reads();
    })
}

/// Only the files that it would show to the agent, and those that it would write.
pub fn preview(tool: &str, arguments: &Json, cwd: &Path, home: &Path) -> Conduct {
    let site = Site::new(cwd, cwd, home, Vec::new());
    observe(&site, &Lists::default(), &history::none(), |machine| {
        machine.purpose = Purpose::FindingFiles;
        machine.tool(tool, arguments);
    })
}

/// A panic in the parser makes one call unclear and no more.
fn observe(
    site: &Site,
    lists: &Lists,
    history: &LazyHistory,
    act: impl FnOnce(&mut Machine) + Send,
) -> Conduct {
    let read = || {
        let mut machine = Machine::new(site, lists, history);
        act(&mut machine);
        machine.conduct
    };
    stack::with_room(read).unwrap_or_else(Conduct::unclear)
}
