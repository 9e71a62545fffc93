//! One entry in a table of commands.
//!
//! ```text
//! Rule {
//!     programs: Named(&["killall5"]),
//!     when: Always,
//!     action: Report(Effect::StopsFirewall),
//!     then: Stop,
//!     reason: "it ends every process",
//!     example: ("killall5 -9", Reports(Effect::StopsFirewall)),
//! }
//! ```

use firewall_protocol::analysis::Effect;

use crate::interpreter::{Interpreter, Invocation};
use crate::state::World;
use crate::text::Text;

/// The names that a table is written with.
pub mod prelude {
    pub use firewall_protocol::analysis::Effect;

    pub use super::Action::{Ignore, Model, Print, Report, ReportIf, Run};
    pub use super::Expect::{Omits, Reports, Runs, Writes};
    pub use super::Programs::{Any, Named, Prefixed, Stem, Versioned};
    pub use super::Rule;
    pub use super::Then::{Continue, Stop};
    pub use super::When::{AllArguments, Always, AnyArgument, Subcommand, Test};
    pub use crate::interpreter::{Interpreter, Invocation};
    pub use crate::options::Options;
    pub use crate::state::World;
}

pub struct Rule {
    pub programs: Programs,
    pub when: When,
    pub action: Action,
    pub then: Then,
    /// Why the analyser must know these programs.
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for readers, and for failing tests"))]
    pub reason: &'static str,
    /// A command, and what is found in it only because of this rule. It is analysed, never run, in
    /// the repository that `tests/commands/workspace.sh unsaved` makes.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
    pub example: (&'static str, Expect),
}

/// Names are in lower case.
pub enum Programs {
    Named(&'static [&'static str]),
    /// The name may end in a version, as in `python3.12`. The action gets it without the version.
    Versioned(&'static [&'static str]),
    /// The name may go on after a `.` or a `_`, as in `mkfs.ext4`.
    Stem(&'static [&'static str]),
    Prefixed(&'static str),
    Any,
}

pub enum When {
    Always,
    /// The first argument is one of these.
    Subcommand(&'static [&'static str]),
    /// One of these is among the arguments.
    AnyArgument(&'static [&'static str]),
    /// Each of these is among the arguments, in any order.
    AllArguments(&'static [&'static str]),
    Test(fn(Invocation) -> bool),
}

pub enum Action {
    /// The command has no effect, and prints nothing that matters.
    Ignore,
    Report(Effect),
    ReportIf(Effect, fn(Invocation) -> bool),
    /// The command only prints this.
    Print(fn(Invocation) -> Text),
    /// The command reads, writes, deletes or sends.
    Model(fn(&mut World, Invocation)),
    /// The command runs other commands.
    Run(fn(&mut Interpreter, Invocation)),
}

/// Whether later rules see the command too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    Stop,
    Continue,
}

#[derive(Debug)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests read it"))]
pub enum Expect {
    Reports(Effect),
    Omits(Effect),
    /// These words, with spaces between them, are among the runs.
    Runs(&'static str),
    /// A path that ends so is among the writes.
    Writes(&'static str),
}

impl Rule {
    /// `None` if the rule does not fit the command.
    pub fn apply(&self, shell: &mut Interpreter, call: Invocation) -> Option<Then> {
        let call = Invocation { name: self.programs.find(call.name)?, ..call };
        if !self.when.holds(call) {
            return None;
        }
        match self.action {
            Action::Ignore => {}
            Action::Report(effect) => shell.world.report(effect),
            Action::ReportIf(effect, holds) => shell.world.report_if(holds(call), effect),
            Action::Print(output) => shell.world.print(&output(call)),
            Action::Model(model) => model(&mut shell.world, call),
            Action::Run(run) => run(shell, call),
        }
        Some(self.then)
    }
}

impl Programs {
    /// The name as the action should see it, if it is one of these.
    pub fn find<'a>(&self, name: &'a str) -> Option<&'a str> {
        match self {
            Self::Named(names) => names.contains(&name).then_some(name),
            Self::Versioned(names) => {
                let bare = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
                names.contains(&bare).then_some(bare)
            }
            Self::Stem(stems) => stems.contains(&name.split(['.', '_']).next()?).then_some(name),
            Self::Prefixed(prefix) => name.starts_with(prefix).then_some(name),
            Self::Any => Some(name),
        }
    }
}

impl When {
    fn holds(&self, call: Invocation) -> bool {
        match self {
            Self::Always => true,
            Self::Subcommand(words) => call.first_argument().is_any(words),
            Self::AnyArgument(words) => call.has_any(words),
            Self::AllArguments(words) => words.iter().all(|word| call.has_any(&[word])),
            Self::Test(holds) => holds(call),
        }
    }
}
