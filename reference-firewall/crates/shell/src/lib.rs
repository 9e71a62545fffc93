//! What a coding agent's call would do, found without carrying it out.
//!
//! A command is parsed and then walked as a shell would run it, with marks in place of the text
//! that cannot be known. The disk is only read: for links, folders, small scripts, git's config,
//! and what a deletion would lose.

#![forbid(unsafe_code)]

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

use firewall_protocol::analysis::history::{self, LazyHistory};
use firewall_protocol::analysis::places::{CodingLists, Folders, ResolvedFolders};
use firewall_protocol::analysis::{Analyser, Findings};
use firewall_wire::json::Json;
use firewall_wire::message::Call;

pub use self::conduct::Analysis;
pub use self::disk::open_regular;
use self::machine::{Machine, Purpose};
pub use self::stack::spawn_reader;

/// Analyses calls in this process, for a session with no history. A process that holds the signing
/// key must not use it.
pub struct InProcess;

impl Analyser for InProcess {
    fn analyse(&self, call: &Call, folders: &Folders, lists: &CodingLists) -> Findings {
        analyse(call.name(), call.arguments(), &folders.resolve(), lists, &history::none())
            .findings()
    }
}

/// What a call of one of the hook's tools would do, in a session with this history.
pub fn analyse(
    tool: &str,
    arguments: &Json,
    site: &ResolvedFolders,
    lists: &CodingLists,
    history: &LazyHistory,
) -> Analysis {
    observe(site, lists, history, |machine| {
        machine.tool(tool, arguments);
        machine.note_reads();
    })
}

/// Only the files that it would show to the agent, and those that it would write.
pub fn preview(tool: &str, arguments: &Json, cwd: &Path, home: &Path) -> Analysis {
    let site = ResolvedFolders::new(cwd, cwd, home, Vec::new());
    observe(&site, &CodingLists::default(), &history::none(), |machine| {
        machine.purpose = Purpose::FindingFiles;
        machine.tool(tool, arguments);
    })
}

/// A panic in the parser makes one call unclear and no more.
fn observe(
    site: &ResolvedFolders,
    lists: &CodingLists,
    history: &LazyHistory,
    act: impl FnOnce(&mut Machine) + Send,
) -> Analysis {
    let read = || {
        let mut machine = Machine::new(site, lists, history);
        act(&mut machine);
        machine.conduct
    };
    stack::with_room(read).unwrap_or_else(Analysis::unclear)
}
