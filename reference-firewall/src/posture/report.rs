//! The findings, for people and as JSON. Of a config it shows only the names of servers and callers.

use std::fmt;

use firewall_policy::flows::Label;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;
use serde::{Serialize, Serializer};

use super::inventory::{Listed, Source};
use super::remedy::{Adjustment, Adviser, Remedy};
use super::situation::{Requesters, Situation};
use super::{Assessor, Basis, Capability, Guard, Leg, Posture, Route, State};

/// How many characters of a name are shown.
const MAX_NAME: usize = 128;
/// How many denials a sentence names. The rules name them all.
const MAX_DENIALS: usize = 4;

#[derive(Serialize)]
pub struct Report<'a> {
    version: u32,
    #[serde(flatten)]
    situation: Situation,
    policy: Enforcement,
    servers: Vec<ServerSummary<'a>>,
    agents: Vec<Agent<'a>>,
}

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// A leg is absent or guarded.
    Contained,
    /// So it seems, but the tools of some server are not known, or what one of them does.
    Unknown,
    Exposed,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Enforcement {
    None,
    Shadow,
    Enforced,
}

#[derive(Serialize)]
struct ServerSummary<'a> {
    #[serde(serialize_with = "server_name")]
    name: &'a Listed,
    source: Option<Source>,
    tools: Option<usize>,
}

#[derive(Serialize)]
struct Agent<'a> {
    #[serde(flatten)]
    posture: Posture<'a>,
    verdict: Verdict,
    changes: Vec<Remedy<'a>>,
}

impl<'a> Report<'a> {
    pub fn of(assessor: Assessor<'a>, callers: &'a [Caller]) -> Self {
        let mut adviser = Adviser::new(assessor, callers.len());
        let agent = |caller| {
            let posture = assessor.posture(caller);
            let is_incomplete = assessor.is_incomplete_for(caller) || !posture.unplaced.is_empty();
            let verdict = match (posture.has_all_legs_open(), is_incomplete) {
                (true, _) => Verdict::Exposed,
                (false, true) => Verdict::Unknown,
                (false, false) => Verdict::Contained,
            };
            Agent { changes: adviser.remedies(&posture), posture, verdict }
        };
        let summary = |server: &'a Listed| {
            let source = server.source;
            ServerSummary { name: server, source, tools: source.map(|_| server.tools.len()) }
        };
        Self {
            version: 1,
            situation: assessor.situation,
            policy: match (assessor.policy, assessor.enforced()) {
                (None, _) => Enforcement::None,
                (_, None) => Enforcement::Shadow,
                _ => Enforcement::Enforced,
            },
            servers: assessor.servers.iter().map(summary).collect(),
            agents: callers.iter().map(agent).collect(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.agents.iter().map(|agent| agent.verdict).max().unwrap_or(Verdict::Contained)
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.situation.to_string()];
        match self.policy {
            Enforcement::None => {
                lines.push("There is no policy (--policy), so every label is a guess.".into())
            }
            Enforcement::Shadow => {
                lines.push("The policy is in shadow mode, so it stops nothing.".into())
            }
            Enforcement::Enforced => {}
        }
        lines.extend(self.servers.iter().map(ServerSummary::line));
        for agent in &self.agents {
            lines.push(String::new());
            self.describe(agent, &mut lines);
        }
        lines
    }

    fn describe(&self, agent: &Agent, lines: &mut Vec<String>) {
        let Posture { caller, legs, unplaced } = &agent.posture;
        let verdict = match agent.verdict {
            Verdict::Exposed => "has all three legs open",
            Verdict::Unknown => "may have all three legs open, since some tools are not known",
            Verdict::Contained => "does not have all three legs open",
        };
        let Caller { agent: name, tenant, environment } = caller;
        lines.push(format!("Agent {name} (tenant {tenant}, {environment}) {verdict}."));
        for (&label, Leg { state, setting, through }) in legs {
            let state = match state {
                State::Absent => "none found",
                State::Guarded => "guarded",
                State::Open => "open",
            };
            lines.push(format!("  {}: {state}", leg_name(label)));
            lines.extend(setting.map(|setting| format!("    {setting}")));
            lines.extend(through.iter().map(|route| format!("    {route}")));
        }
        if !unplaced.is_empty() {
            lines.push(
                "  could not be placed; label any that has a leg, then give --no-guess:".into(),
            );
            lines.extend(unplaced.iter().map(|capability| format!("    {capability}")));
        }
        let has_private = legs.get(&Label::Private).is_some_and(|leg| leg.state != State::Absent);
        if self.situation.requests == Requesters::Public && has_private {
            lines.push("  Its replies are not counted as a way out: it can tell whoever asks what it reads.".into());
        }
        let Some((smallest, others)) = agent.changes.split_first() else { return };
        lines.extend([String::new(), format!("  Smallest change: {smallest}")]);
        if !smallest.rules.is_empty() {
            let heading: &[&str] = match self.policy {
                Enforcement::None => &[
                    "# A policy for `install --policy`:",
                    "version: 1",
                    "default: ALLOW",
                    "rules:",
                ],
                _ => &["# Add to the policy's `rules`:"],
            };
            lines.extend(heading.iter().map(|line| format!("    {line}")));
            let rules = smallest.rules.iter().flat_map(|rule| rule.lines());
            lines.extend(rules.map(|line| format!("      {line}")));
        }
        lines.extend(others.iter().map(|other| format!("  Or: {other}")));
    }
}

impl ServerSummary<'_> {
    fn line(&self) -> String {
        let source = match self.source {
            Some(Source::Saved) => "from a saved list",
            Some(Source::Pins) => "from the pins",
            Some(Source::Started) => "from the server itself",
            None => {
                return format!(
                    "  {}: tools not known; give --tools, --state or --start",
                    self.name
                );
            }
        };
        let count = self.name.tools.len();
        format!("  {}: {count} tool{} {source}", self.name, if count == 1 { "" } else { "s" })
    }
}

impl fmt::Display for Remedy<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adjusted = self.settings.iter().map(|setting| match setting {
            Adjustment::Sandbox => "run it in a sandbox with no network and no private files",
            Adjustment::TrustedRequests => "take requests only from trusted people",
            Adjustment::Enforce => "take the policy out of shadow mode",
        });
        let mut steps: Vec<String> = adjusted.map(str::to_owned).collect();
        let denied = |capability: &Capability| match capability.name {
            None => format!("every {} of {}", capability.kind.word(), capability.server),
            Some(name) if capability.server.name.is_empty() => shown(name),
            Some(name) => format!("{} of {}", shown(name), capability.server),
        };
        let mut denied: Vec<_> = self.deny.iter().take(MAX_DENIALS).map(denied).collect();
        let more = self.deny.len() - denied.len();
        denied.extend((more > 0).then(|| format!("{more} more")));
        steps.extend((!denied.is_empty()).then(|| format!("deny {}", denied.join(", "))));
        write!(out, "to close {}, {}.", leg_name(self.leg), steps.join(", and "))
    }
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.basis, self.capability.name) {
            (Basis::Policy, Some(_)) => write!(out, "{} (labelled)", self.capability),
            (Basis::Policy, None) => write!(out, "{} (labelled, if it has such)", self.capability),
            (Basis::Guess(cue), _) => write!(out, "{} (a guess, from \"{cue}\")", self.capability),
        }?;
        let Some(Guard { rule, gap }) = &self.guard else { return Ok(()) };
        let rule = rule.map_or("the default".into(), |id| format!("rule `{id}`"));
        match gap {
            None => write!(out, ", guarded by {rule}"),
            Some(gap) => write!(out, ", not guarded by {rule}: {gap}"),
        }
    }
}

impl fmt::Display for Capability<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            None => write!(out, "{}s of {}", self.kind.word(), self.server),
            Some("") => write!(out, "a tool of {} whose name cannot be shown", self.server),
            Some(name) if self.server.name.is_empty() => out.write_str(&shown(name)),
            Some(name) => write!(out, "{}: {}", self.server, shown(name)),
        }
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.name.is_empty() { "the server" } else { &self.name })
    }
}

pub fn server_name<S: Serializer>(server: &&Listed, out: S) -> Result<S::Ok, S::Error> {
    Some(&server.name).filter(|name| !name.is_empty()).serialize(out)
}

pub fn kind_word<S: Serializer>(kind: &Kind, out: S) -> Result<S::Ok, S::Error> {
    kind.word().serialize(out)
}

fn leg_name(label: Label) -> &'static str {
    match label {
        Label::Private => "private data",
        Label::Untrusted => "untrusted input",
        Label::Outbound => "the way out",
    }
}

/// In ASCII, so that a look-alike does not look alike.
fn shown(name: &str) -> String {
    name.chars().take(MAX_NAME).flat_map(char::escape_default).collect()
}
