//! What the analysis of one call keeps track of.

pub mod budget;
pub mod context;
pub mod exposure;
pub mod file_system;
pub mod findings;
pub mod git;
pub mod scope;
pub mod streams;
pub mod tracking;
pub mod value;

use firewall_protocol::analysis::Effect;

use self::budget::Budget;
use self::context::Context;
use self::exposure::SecretExposure;
use self::file_system::FileSystem;
use self::findings::Recorder;
use self::git::GitState;
use self::streams::{Status, Streams};
use crate::text::Text;

/// All that a running program can see or change, apart from the shell's variables. There is one for
/// the whole call, shared by all its branches.
pub struct World<'a> {
    pub context: Context<'a>,
    pub findings: Recorder,
    pub budget: Budget,
    pub fs: FileSystem,
    pub git: GitState,
    pub streams: Streams,
    pub secrets: SecretExposure,
    /// Of the last command.
    pub status: Status,
}

impl<'a> World<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let budget = Budget::start(context.disk_time);
        Self {
            context,
            findings: Recorder::default(),
            git: GitState::new(&context.folders.home, budget.deadline),
            budget,
            fs: FileSystem::default(),
            streams: Streams::default(),
            secrets: SecretExposure::default(),
            status: Status::Unknown,
        }
    }

    pub fn report(&mut self, effect: Effect) {
        self.findings.report(effect);
    }

    /// Reports the entry at this place in the policy's table of services.
    pub fn report_service(&mut self, at: usize) {
        if let Some(effect) = self.context.lists.services.get(at).and_then(|entry| entry.effect()) {
            self.report(effect);
            self.findings.analysis.services.insert(at);
        }
    }

    pub fn report_if(&mut self, holds: bool, effect: Effect) {
        if holds {
            self.report(effect);
        }
    }

    /// Takes one step from the budget. If none is left, the call is unclear.
    pub fn step(&mut self) -> bool {
        let has_step = self.budget.take_step();
        self.report_if(!has_step, Effect::Unclear);
        has_step
    }

    /// Takes room for one value from the budget. If there is none, the call is unclear.
    pub fn reserve(&mut self, bytes: usize) -> bool {
        let has_room = self.budget.take_value(bytes);
        self.report_if(!has_room, Effect::Unclear);
        has_room
    }

    /// The text, or unknown text if it is too much to keep.
    pub fn bounded(&mut self, text: Text) -> Text {
        if self.reserve(text.len()) { text } else { Text::unknown() }
    }

    /// Writes to the standard output.
    pub fn print(&mut self, text: &Text) {
        if self.streams.is_captured() {
            self.streams.append(text);
        } else if text.has_secret() {
            self.secrets.was_shown = true;
            self.report(Effect::ReadsCredential);
        }
    }
}
