//! Posture: which of the three legs of a leak an agent has, and how to take one away.
//!
//! A planted instruction can steal data only from an agent that has private data, untrusted input
//! and an outbound channel. All is pure here except [`inventory`] and [`list_tools`], which find the tools.

mod guards;
mod guess;
pub mod inventory;
mod list_tools;
pub mod remedy;
pub mod report;
pub mod situation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use firewall_policy::flows::Label;
use firewall_policy::{Mode, Policy};
use firewall_policy::{Offer, UNKNOWN};
use firewall_protocol::caller::Caller;
use firewall_wire::message::is_callable;
use firewall_wire::method::Kind;
use serde::Serialize;

use self::inventory::{Listed, Tool};
use self::situation::Situation;

/// All that agents are judged by.
#[derive(Clone, Copy)]
pub struct Assessor<'a> {
    pub servers: &'a [Listed],
    pub policy: Option<&'a Policy>,
    pub situation: Situation,
    pub unlabelled: Unlabelled,
}

/// What to make of a tool that the policy gives no label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unlabelled {
    Guess,
    Harmless,
}

#[derive(Serialize)]
pub struct Posture<'a> {
    #[serde(flatten)]
    pub caller: &'a Caller,
    pub legs: BTreeMap<Label, Leg<'a>>,
    /// They count towards no leg, though they may belong to one.
    pub unplaced: Vec<Capability<'a>>,
}

#[derive(Serialize)]
pub struct Leg<'a> {
    pub state: State,
    /// What gives the agent this leg without any tool.
    pub setting: Option<&'static str>,
    pub through: Vec<Route<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    Guarded,
    Open,
}

/// Something of a server's that an agent may use.
#[derive(Clone, Copy, Serialize)]
pub struct Capability<'a> {
    #[serde(serialize_with = "report::server_name")]
    pub server: &'a Listed,
    #[serde(rename = "type", serialize_with = "report::kind_word")]
    pub kind: Kind,
    /// `None` stands for all of its kind, where their names are not known.
    pub name: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Route<'a> {
    #[serde(flatten)]
    pub capability: Capability<'a>,
    #[serde(flatten)]
    pub basis: Basis,
    pub guard: Option<Guard<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "basis", content = "cue", rename_all = "snake_case")]
pub enum Basis {
    Policy,
    /// With the word that suggested it, which is one of ours and so safe to show.
    Guess(&'static str),
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Guard<'a> {
    /// `None` for the policy's default.
    pub rule: Option<&'a str>,
    /// Why it cannot be relied on, if it cannot.
    pub gap: Option<&'static str>,
}

impl<'a> Assessor<'a> {
    pub fn posture(&self, caller: &'a Caller) -> Posture<'a> {
        let bare = |label| {
            let setting = self.situation.gives(label);
            (label, Leg { state: State::Absent, setting, through: Vec::new() })
        };
        let mut legs = BTreeMap::from(Label::ALL.map(bare));
        let mut unplaced = Vec::new();
        for (capability, tool) in self.servers.iter().flat_map(|server| self.offered_by(server)) {
            if !self.lets_through(caller, capability) {
                continue;
            }
            let labels = self.labels(caller, capability, tool);
            if labels.is_empty() && tool.is_some() && self.unlabelled == Unlabelled::Guess {
                unplaced.push(capability);
            }
            for (label, leg) in &mut legs {
                let route = |&basis| Route { capability, basis, guard: None };
                leg.through.extend(labels.get(label).map(route));
            }
        }
        if let Some(policy) = self.enforced() {
            guards::attach_guards(policy, caller, &mut legs);
        }
        for leg in legs.values_mut() {
            if leg.setting.is_some() || leg.through.iter().any(Route::is_open) {
                leg.state = State::Open;
            } else if !leg.through.is_empty() {
                leg.state = State::Guarded;
            }
        }
        Posture { caller, legs, unplaced }
    }

    /// Whether the agent may use a server whose tools are not known.
    pub fn is_incomplete_for(&self, caller: &Caller) -> bool {
        let mut unlisted = self.servers.iter().filter(|server| server.source.is_none());
        unlisted.any(|server| self.lets_through(caller, Capability::all(server, Kind::Tool)))
    }

    fn enforced(&self) -> Option<&'a Policy> {
        self.policy.filter(|policy| policy.mode() == Mode::Enforce)
    }

    fn offered_by(&self, server: &'a Listed) -> Vec<(Capability<'a>, Option<&'a Tool>)> {
        let named = |(name, tool): (&'a String, _)| {
            (Capability { server, kind: Kind::Tool, name: Some(name) }, Some(tool))
        };
        // Lists do not show every resource, so these count wherever the policy labels some.
        let unnamed = Kind::ALL.into_iter().filter(|&kind| match kind {
            Kind::Tool => server.source.is_none(),
            _ => self.policy.is_some_and(|policy| policy.flows().mentions(kind)),
        });
        let unnamed = unnamed.map(|kind| (Capability::all(server, kind), None));
        server.tools.iter().map(named).chain(unnamed).collect()
    }

    fn lets_through(&self, caller: &Caller, capability: Capability) -> bool {
        let is_refused = |name: &str| !name.is_empty() && !is_callable(capability.kind, name);
        self.enforced().is_none_or(|policy| {
            !capability.name.is_some_and(is_refused)
                && policy.may_allow(capability.offered_to(caller))
        })
    }

    fn labels(
        &self,
        caller: &Caller,
        capability: Capability,
        tool: Option<&Tool>,
    ) -> BTreeMap<Label, Basis> {
        let flows = self.policy.map(Policy::flows);
        let given =
            flows.map(|it| it.labels_of_offer(capability.offered_to(caller))).unwrap_or_default();
        if !given.is_empty()
            || self.unlabelled == Unlabelled::Harmless
            || capability.kind != Kind::Tool
        {
            return given.into_iter().map(|label| (label, Basis::Policy)).collect();
        }
        let guessed = tool.map_or(&capability.server.guess, |tool| &tool.guess);
        guessed.iter().map(|(&label, &cue)| (label, Basis::Guess(cue))).collect()
    }
}

impl Posture<'_> {
    pub fn has_all_legs_open(&self) -> bool {
        self.legs.values().all(|leg| leg.state == State::Open)
    }
}

impl<'a> Capability<'a> {
    fn all(server: &'a Listed, kind: Kind) -> Self {
        Self { server, kind, name: None }
    }

    /// The name, if a rule can spell it.
    fn nameable(&self) -> Option<&'a str> {
        self.name.filter(|name| is_callable(self.kind, name))
    }

    fn offered_to(&self, caller: &'a Caller) -> Offer<'a> {
        let (call_context, name) = (&self.server.call_context, self.nameable());
        let (name, is_template) = (name.unwrap_or(UNKNOWN), name.is_none());
        Offer { caller, call_context, kind: self.kind, name, is_template }
    }
}

impl PartialEq for Capability<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.server, other.server)
            && (self.kind, self.name) == (other.kind, other.name)
    }
}

impl Route<'_> {
    fn is_open(&self) -> bool {
        self.guard.as_ref().is_none_or(|guard| guard.gap.is_some())
    }
}
