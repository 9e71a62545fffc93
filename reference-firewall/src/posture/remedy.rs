//! The changes that each close one leg, smallest first.

use std::collections::HashSet;

use firewall_policy::flows::Label;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;
use serde::Serialize;

use super::{Assessor, Capability, Leg, Posture};

#[derive(Serialize)]
pub struct Remedy<'a> {
    pub leg: Label,
    /// What must change besides the rules.
    pub settings: Vec<Adjustment>,
    pub deny: Vec<Capability<'a>>,
    /// In YAML, each an item for a policy's `rules`.
    pub rules: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Adjustment {
    Sandbox,
    TrustedRequests,
    /// Take the policy out of shadow mode.
    Enforce,
}

/// Writes rules for the agents of one configuration, with ids that can all go into its policy together.
pub struct Adviser<'a> {
    assessor: Assessor<'a>,
    /// With several agents, each rule must spare the others.
    names_callers: bool,
    ids: HashSet<String>,
}

impl<'a> Adviser<'a> {
    pub fn new(assessor: Assessor<'a>, agents: usize) -> Self {
        Self { assessor, names_callers: agents > 1, ids: HashSet::new() }
    }

    /// None if a leg is closed already.
    pub fn remedies(&mut self, posture: &Posture<'a>) -> Vec<Remedy<'a>> {
        if !posture.has_all_legs_open() {
            return Vec::new();
        }
        // Of two that cost the same, closing the outbound channel is the surer.
        let legs = posture.legs.iter().rev();
        let mut remedies: Vec<_> =
            legs.map(|(&label, leg)| self.remedy(posture.caller, label, leg)).collect();
        remedies.sort_by_key(|remedy| {
            let wholesale =
                remedy.deny.iter().filter(|capability| capability.name.is_none()).count();
            (remedy.settings.len(), wholesale, remedy.deny.len(), remedy.rules.len())
        });
        remedies
    }

    fn remedy(&mut self, caller: &Caller, label: Label, leg: &Leg<'a>) -> Remedy<'a> {
        let moved = if label == Label::Untrusted {
            Adjustment::TrustedRequests
        } else {
            Adjustment::Sandbox
        };
        let mut settings = Vec::from_iter(leg.setting.map(|_| moved));
        let open: Vec<_> = leg
            .through
            .iter()
            .filter(|route| route.is_open())
            .map(|route| route.capability)
            .collect();
        if !open.is_empty() && self.assessor.policy.is_some() && self.assessor.enforced().is_none()
        {
            settings.push(Adjustment::Enforce);
        }
        let (mut deny, mut rules) = (Vec::new(), Vec::new());
        for group in open.chunk_by(|a, b| std::ptr::eq(a.server, b.server) && a.kind == b.kind) {
            let Some(&Capability { server, kind, .. }) = group.first() else { continue };
            let names: Option<Vec<_>> = group.iter().map(Capability::nameable).collect();
            match names {
                Some(_) => deny.extend(group),
                None => deny.push(Capability::all(server, kind)),
            }
            rules.push(self.rule(caller, label, server.call_context.server(), kind, names));
        }
        Remedy { leg: label, settings, deny, rules }
    }

    fn rule(
        &mut self,
        caller: &Caller,
        label: Label,
        server: Option<&str>,
        kind: Kind,
        names: Option<Vec<&str>>,
    ) -> String {
        let Caller { agent, tenant, environment } = caller;
        let mut stem = format!("no-{label}");
        let mut when = Vec::new();
        if self.names_callers {
            stem += &format!("-for-{agent}");
            let identity = [("agent", agent), ("tenant", tenant), ("environment", environment)];
            when.extend(identity.map(|(key, name)| format!("{key}: {}", literal(name))));
        }
        if let Some(server) = server {
            stem += &format!("-on-{server}");
            when.push(format!("server: {}", literal(server)));
        }
        let list = |names: Vec<&str>| names.into_iter().map(literal).collect::<Vec<_>>().join(", ");
        let names = names.map_or("\"*\"".into(), |names| format!("[{}]", list(names)));
        when.push(format!("{}: {names}", kind.word()));
        format!(
            "- id: {}\n  when: {{ {} }}\n  decision: DENY",
            self.fresh_id(&stem),
            when.join(", ")
        )
    }

    fn fresh_id(&mut self, stem: &str) -> String {
        let (mut id, mut count) = (stem.to_owned(), 1);
        while self.assessor.policy.is_some_and(|it| it.has_rule(&id))
            || !self.ids.insert(id.clone())
        {
            count += 1;
            id = format!("{stem}-{count}");
        }
        id
    }
}

/// YAML, in ASCII, for a pattern that matches this name alone.
fn literal(name: &str) -> String {
    let is_glob = name.contains(['*', '?', '[', '{']);
    let escaped = name.chars().map(|character| match character {
        '\\' if is_glob => r"\\\\".into(),
        '*' | '?' | '[' | ']' | '{' | '}' if is_glob => format!(r"\\{character}"),
        '"' | '\\' => format!(r"\{character}"),
        ' '..='~' => character.to_string(),
        _ => format!(r"\U{:08x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
