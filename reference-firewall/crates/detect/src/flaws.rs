//! The screen's findings in a tool's definition, as the bit set that a pin stores.

use crate::screen::{self, Action, Finding, Rules};

const KINDS: [(screen::Kind, &str); 3] = [
    (screen::Kind::Instructions, "instructions"),
    (screen::Kind::Hidden, "hidden characters"),
    (screen::Kind::Credentials, "credentials"),
];

/// What the screen found in a definition. Each policy decides which of these matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flaws(pub u32);

impl Flaws {
    /// The definition has an invalid `x-mcp-header`. Or it is too large or ambiguous, and then only
    /// its digest is kept.
    pub const UNREADABLE: Self = Self(1 << KINDS.len());

    pub fn of(found: &[Finding]) -> Self {
        Self::of_kinds(|kind| found.iter().any(|finding| finding.kind == kind))
    }

    /// The flaws that these rules do not allow.
    pub fn disallowed_by(self, rules: Rules) -> Self {
        let disallowed = Self::of_kinds(|kind| rules.action(kind) != Action::Allow);
        Self(self.0 & (disallowed.0 | Self::UNREADABLE.0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn names(self) -> Vec<&'static str> {
        let names = KINDS
            .iter()
            .map(|(_, name)| *name)
            .chain(["too large, ambiguous or with an invalid `x-mcp-header`"]);
        names
            .enumerate()
            .filter(|(bit, _)| self.0 & (1 << bit) != 0)
            .map(|(_, name)| name)
            .collect()
    }

    /// The flaws that an operator cannot override by accepting the tool.
    pub fn non_overridable(self) -> Self {
        Self(self.0 & Self::UNREADABLE.0)
    }

    fn of_kinds(is_included: impl Fn(screen::Kind) -> bool) -> Self {
        let bits = KINDS.iter().enumerate().filter(|(_, (kind, _))| is_included(*kind));
        Self(bits.map(|(bit, _)| 1 << bit).sum())
    }
}
