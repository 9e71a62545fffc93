//! What a coding agent's call would do, as typed findings.
//!
//! The policy engine and the kernel know only these types. The shell parser that produces them is in
//! a crate that neither depends on.

pub mod command_pattern;
mod effect;
pub mod history;
pub mod places;
pub mod services;

use std::collections::BTreeSet;

use firewall_wire::message::Call;
use serde::{Deserialize, Serialize};

pub use self::effect::Effect;
use self::places::{CodingLists, Folders};

/// What a rule's `does`, `runs`, `reads` and `writes` are tested against.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    pub effects: BTreeSet<Effect>,
    /// Each program that would run, without its folder, and then its arguments. Text that cannot be
    /// known is `…`.
    pub runs: Vec<Vec<String>>,
    pub reads: Vec<String>,
    /// Paths that would be written, moved, deleted, linked or given another mode.
    pub writes: Vec<String>,
    /// The places in the policy's `coding.services` of the entries that stop it.
    pub services: BTreeSet<usize>,
}

/// Works out what a tool call would do, without carrying it out.
pub trait Analyser {
    fn analyse(&self, call: &Call, folders: &Folders, lists: &CodingLists) -> Findings;
}

/// For a request that no rule about commands can concern. If one does ask, the call is unclear.
pub struct NoAnalyser;

impl Analyser for NoAnalyser {
    fn analyse(&self, _: &Call, _: &Folders, _: &CodingLists) -> Findings {
        Findings { effects: [Effect::Unclear].into(), ..Findings::default() }
    }
}
