//! Works out what a coding agent's tool call would do, without carrying it out.
//!
//! A shell command is parsed and then interpreted abstractly: every branch is walked, and text that
//! cannot be known is represented by its taint. The disk is only read: for links, folders, small
//! scripts, git's configuration, and what a deletion would lose.
//!
//! Each module uses only those below it:
//!
//! | module | job |
//! |---|---|
//! | `tools` | turns a tool call into a shell command or a file operation |
//! | `commands` | tables of what each program does |
//! | `interpreter` | the shell language: control flow, expansion, redirection and builtins |
//! | `effects` | decides what a read, a write, a deletion or a send amounts to |
//! | `state` | variables, the modelled file system, streams, budgets and findings |
//! | `disk`, `syntax`, `options` | read the real disk, shell code and a program's options |
//! | `text` | text that may have unknown parts |

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod analysis;
mod commands;
mod disk;
mod effects;
mod interpreter;
mod options;
mod stack;
mod state;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod tools;

use std::path::Path;

use firewall_protocol::analysis::history::{self, LazyHistory};
use firewall_protocol::analysis::places::{CodingLists, Folders, ResolvedFolders};
use firewall_protocol::analysis::{Analyser, Effect, Findings};
use firewall_wire::json::Json;
use firewall_wire::message::Call;

pub use self::analysis::Analysis;
use self::commands::Registry;
pub use self::disk::read::open_regular;
use self::interpreter::Interpreter;
pub use self::stack::spawn_reader;
use self::state::World;
use self::state::budget::DISK_TIME;
use self::state::context::{Context, Purpose};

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
    folders: &ResolvedFolders,
    lists: &CodingLists,
    history: &LazyHistory,
) -> Analysis {
    let context = Context {
        folders,
        lists,
        history,
        purpose: Purpose::Judging,
        disk_time: DISK_TIME,
        process_table: Path::new("/proc"),
    };
    interpret(tool, arguments, context, &Registry::standard())
}

/// Finds only the files that the call would show to the agent, and those that it would write.
pub fn preview(tool: &str, arguments: &Json, cwd: &Path, home: &Path) -> Analysis {
    let context = Context {
        folders: &ResolvedFolders::new(cwd, cwd, home, Vec::new()),
        lists: &CodingLists::default(),
        history: &history::none(),
        purpose: Purpose::FindingFiles,
        disk_time: DISK_TIME,
        process_table: Path::new("/proc"),
    };
    interpret(tool, arguments, context, &Registry::standard())
}

/// A panic, such as one in the third-party parser, makes this one call unclear. So does a file that
/// the agent can read and this process cannot.
fn interpret(tool: &str, arguments: &Json, context: Context, registry: &Registry) -> Analysis {
    let work = || {
        let mut shell = Interpreter::new(World::new(context), registry);
        tools::call(&mut shell, tool, arguments);
        if context.purpose == Purpose::Judging {
            effects::history::record_reads(&mut shell.world);
        }
        let mut analysis = shell.world.findings.analysis;
        analysis.effects.extend(disk::read::take_met_closed_file().then_some(Effect::Unclear));
        analysis
    };
    stack::with_large_stack(work).unwrap_or_else(Analysis::unclear)
}
