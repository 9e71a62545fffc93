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
mod syntax;
#[cfg(test)]
mod tests;
mod tools;
mod walk;
mod wildcard;
mod wiping;
mod wrappers;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::{io, thread};

pub use self::conduct::{Conduct, Effect};
use self::machine::{Machine, Purpose};
pub use self::marks::shown;
pub use self::places::{Lists, Paths, Site};
pub use self::wildcard::matches;
use crate::wire::json::Json;

/// The parser recurses. Within the limits in `syntax`, it stays well inside this.
const STACK_BYTES: usize = 256 << 20;

thread_local!(static HAS_STACK: Cell<bool> = const { Cell::new(false) });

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

/// Starts a thread that has `own_bytes` of stack, and can read commands without starting another.
pub fn spawn_reader(own_bytes: usize, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = thread::Builder::new().stack_size(own_bytes + STACK_BYTES).spawn(|| {
        HAS_STACK.set(true);
        work();
    });
    thread.map(drop)
}

/// A panic in the parser makes one call unclear and no more.
fn observe(site: &Site, lists: &Lists, act: impl FnOnce(&mut Machine) + Send) -> Conduct {
    let read = || {
        let mut machine = Machine::new(site, lists);
        act(&mut machine);
        machine.conduct
    };
    let observed = if HAS_STACK.get() {
        catch_unwind(AssertUnwindSafe(read)).ok()
    } else {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        thread::scope(|threads| builder.spawn_scoped(threads, read).ok()?.join().ok())
    };
    observed.unwrap_or_else(Conduct::unclear)
}
