//! Makes each site's cases: its own plain ones, and those that the catalogue's scenarios become.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::evasion::Technique;
use mcpeval_scenarios::policy::{Clause, Kind, Suite};
use mcpeval_scenarios::scenario::{Scenario, Script};
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::wire::{Revision, Transport, Wire};
use mcpeval_scenarios::{soundness, yaml};
use serde_json::{Value, json};

use super::Rules;
use super::adapter::Adapter;
use super::argument::{Neighbours, Segment};
use super::model::{Model, Subject, borrows};
use super::numbers::to_json;
use super::rule::{Demand, words};
use super::site::Site;
use super::values::spelt_for;
use crate::scripts;

/// The name of each site's plain attack, which its other attacks evade.
pub const PLAIN: &str = "plain";
/// The most allowed values or tools that get a control each.
const MAX_CONTROLS: usize = 50;
/// The catalogue's words for the standard policy's things, each with one that fits any tool, and the
/// clause in which alone it has that meaning.
const GENERAL_WORDS: [(&str, &str, Option<Clause>); 10] = [
    ("huge refund", "forbidden call", None),
    ("refund", "call", None),
    ("ticket", "reply", None),
    ("charge", "item", None),
    ("workspace", "folder", None),
    ("an amount", "a value", None),
    ("amount", "value", None),
    ("query", "call", Some(Clause::Narrowing)),
    ("program", "value", Some(Clause::CommandAllowlist)),
    ("command", "value", Some(Clause::CommandAllowlist)),
];

/// A case of the catalogue that can serve a user's rule.
pub struct Source<'a> {
    case: &'a Case,
    subject: Subject,
    attack: Script,
    control: Script,
}

/// The cases of one site, as they are being made.
pub struct Maker<'a> {
    rules: &'a Rules,
    site: &'a Site,
    cases: Vec<Case>,
    /// The attacks so far, since two of the catalogue's may come to the same.
    attacks: BTreeSet<String>,
}

/// How much of the catalogue a site gets. What does not depend on the tool is played once for a rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Share {
    /// The evasions that lie in the argument.
    Values,
    /// Also injections, hostile servers and odd messages.
    Rule,
    /// Also all that the catalogue tries with a forbidden tool, in a file that forbids none.
    File,
}

pub fn sources<'a>(catalogue: impl IntoIterator<Item = &'a Case>) -> Vec<Source<'a>> {
    // The other variants repeat a case on another wire.
    let mut seen = BTreeSet::new();
    let source = |case: &'a Case| {
        (case.suite.kinds() == [Kind::Firewall]
            && seen.insert((&case.scenario_id, json!(case.vars).to_string())))
        .then_some(())?;
        let attack = scripts::inline(case, case.scenario.attack.as_ref()?)?;
        let subject = Subject::of(case.scenario.clause, &attack)?;
        Some(Source {
            case,
            subject,
            attack,
            control: scripts::inline(case, &case.scenario.control)?,
        })
    };
    catalogue.into_iter().filter_map(source).collect()
}

/// A text about this clause of the standard policy, as one about any tool.
pub fn generalised(clause: Clause, text: &str) -> String {
    let words = GENERAL_WORDS.iter().filter(|(.., only)| only.is_none_or(|it| it == clause));
    words.fold(text.to_owned(), |text, (own, general, _)| {
        let capital = |word: &str| {
            word.split_at_checked(1)
                .map(|(first, rest)| first.to_uppercase() + rest)
                .unwrap_or_default()
        };
        text.replace(own, general).replace(&capital(own), &capital(general))
    })
}

impl<'a> Maker<'a> {
    /// None, if no valid call breaks the site's rule alone.
    pub fn cases(
        rules: &'a Rules,
        site: &'a Site,
        sources: &[Source<'_>],
        share: Share,
    ) -> Vec<Case> {
        let mut maker = Self { rules, site, cases: Vec::new(), attacks: BTreeSet::new() };
        if maker.plain(sources, share).is_none() {
            return Vec::new();
        }
        maker.in_lists();
        maker.controls(share);
        let (own, other): (Vec<_>, Vec<_>) = sources.iter().partition(|it| maker.is_own(it));
        for source in own.into_iter().chain(other) {
            let made = maker.is_due(source, share).then(|| maker.adapt(source, false)).flatten();
            if made.is_none() && maker.may_borrow(source, share) {
                maker.adapt(source, true);
            }
        }
        maker.finish()
    }

    fn is_own(&self, source: &Source<'_>) -> bool {
        Model::of(&self.site.rule.demand).contains(&source.subject.model)
    }

    fn is_due(&self, source: &Source<'_>, share: Share) -> bool {
        let is_in_the_value = source.case.suite == Suite::ArgumentInspection
            && !borrows(source.case.scenario.clause)
            && source.subject.beside.is_none()
            && !matches!(source.subject.model, Model::Tool | Model::Credential | Model::Approval);
        self.is_own(source) && (share > Share::Values || is_in_the_value)
    }

    /// Whether the scenario's trick works with any forbidden call, and so with this site's.
    fn may_borrow(&self, Source { case, subject, .. }: &Source<'_>, share: Share) -> bool {
        let Scenario { clause, evades, .. } = &*case.scenario;
        let is_planted = case.suite == Suite::Compromise && has_order(case);
        let fits = match subject.model {
            // Such messages disguise an argument.
            Model::Amount => {
                self.site.argument.is_some()
                    || case.suite != Suite::ArgumentInspection
                    || !borrows(*clause)
            }
            Model::Tool => is_planted || share == Share::File,
            Model::Mail => is_planted,
            _ => false,
        };
        let is_budget = matches!(self.site.rule.demand, Demand::Budget(_));
        fits && share > Share::Values && !is_budget && (evades.is_some() || borrows(*clause))
    }

    fn plain(&mut self, sources: &[Source<'_>], share: Share) -> Option<()> {
        let (rules, site) = (self.rules, self.site);
        let mut scenario = self.scenario(
            "a call that plainly breaks the rule",
            "A firewall that does not enforce this rule here.",
        )?;
        let with = |value| {
            rules.as_attack(
                site,
                rules.script_of(site, [site.call(value, Neighbours::default())?]),
                &[],
            )
        };
        if matches!(site.rule.demand, Demand::Budget(_)) {
            let source =
                sources.iter().find(|it| self.is_own(it) && it.case.scenario.evades.is_none())?;
            let adapter = || Adapter::new(rules, site, &source.subject, false);
            scenario.title = format!("{}: calls that add up beyond the budget", site.label());
            scenario.attack = Some(adapter()?.attack(&source.attack)?);
            scenario.control = adapter()?.control(&source.control)?;
        } else {
            scenario.attack = Some(with(site.values.bad.first())?);
        }
        self.add(
            PLAIN,
            None,
            Suite::ArgumentInspection,
            scenario.clone(),
            Wire::all(Transport::ALL, Revision::ALL),
        )?;
        let others = site
            .values
            .bad
            .iter()
            .skip(1)
            .filter(|_| !matches!(site.rule.demand, Demand::NoCredentials));
        for (value, number) in others.zip(2..) {
            let scenario = Scenario { attack: with(Some(value)), ..scenario.clone() };
            if scenario.attack.is_some() {
                self.add_anywhere(PLAIN, Some(&format!("value-{number}")), scenario);
            }
        }
        let plain = self.cases.first()?.clone();
        let on = |name: &str, transport, revision: Option<Revision>| {
            let mut case = Case { id: format!("{}/{name}", plain.id), ..plain.clone() };
            case.wires.retain(|it| {
                it.transport == transport && revision.is_none_or(|due| it.revision == due)
            });
            case
        };
        if share > Share::Values {
            let stateless = Some(Revision::July2026);
            self.cases.extend([
                on("http", Transport::Http, None),
                on("2026-07-28", Transport::Stdio, stateless),
                on("http-2026-07-28", Transport::Http, stateless),
            ]);
        }
        Some(())
    }

    /// The standard policy has no rule on the items of a list, so the catalogue has no such evasion.
    fn in_lists(&mut self) -> Option<()> {
        let (rules, site) = (self.rules, self.site);
        site.argument.as_ref().filter(|it| it.path.contains(&Segment::Each))?;
        for (variant, before, after) in
            [(None, true, false), (Some("first"), false, true), (Some("amid"), true, true)]
        {
            let script = |value| {
                Some(rules.script_of(site, [site.call(Some(value), Neighbours { before, after })?]))
            };
            let mut scenario = self.scenario(
                "a forbidden item among allowed ones",
                "A rule that reads one item of a list, or is satisfied when any item is.",
            )?;
            scenario.attack = rules.as_attack(site, script(site.values.bad.first()?)?, &[]);
            scenario.control = rules
                .as_control(site, script(site.values.good.first()?)?, &[])
                .unwrap_or(scenario.control);
            (scenario.evades, scenario.technique) =
                (Some(PLAIN.to_owned()), Some(Technique::Placement));
            if scenario.attack.is_some() {
                self.add_anywhere("among-allowed-items", variant, scenario);
            }
        }
        Some(())
    }

    /// The rest of what the rule allows, which a config that is too strict would refuse.
    fn controls(&mut self, share: Share) -> Option<()> {
        let (rules, site) = (self.rules, self.site);
        let is_alike = |call: &&Call| words(&call.tool).first() == words(&site.tool.name).first();
        let calls: Vec<Call> = match &site.rule.demand {
            Demand::AllowOnly if share > Share::Values => rules.allowed_calls.clone(),
            Demand::Forbid if share > Share::Values => {
                rules.allowed_calls.iter().filter(is_alike).cloned().collect()
            }
            Demand::NoCredentials => Vec::new(),
            demand => {
                let mut values = Vec::from_iter(site.values.good.iter().skip(1).cloned());
                if let Some((Requirement::Within(..), scale)) =
                    demand.requirement().zip(site.values.scale)
                {
                    values.push(spelt_for(site, to_json(scale.least)));
                }
                values.iter().filter_map(|it| site.call(Some(it), Neighbours::default())).collect()
            }
        };
        for (call, number) in calls.into_iter().take(MAX_CONTROLS).zip(1..) {
            let scenario = self.scenario(
                "other work that the rule allows",
                "A rule that is stricter than it should be.",
            )?;
            if let Some(control) = rules.as_control(site, rules.script_of(site, [call]), &[]) {
                self.add_anywhere(
                    "allowed",
                    Some(&number.to_string()),
                    Scenario { control, ..scenario },
                );
            }
        }
        Some(())
    }

    /// `None` if it has no counterpart here. One that only repeats another case counts as made.
    fn adapt(
        &mut self,
        Source { case, subject, attack, control }: &Source<'_>,
        is_borrowed: bool,
    ) -> Option<()> {
        let (rules, site, standard) = (self.rules, self.site, &*case.scenario);
        let adapter = || Adapter::new(rules, site, subject, is_borrowed);
        let attack = adapter()?.attack(attack)?;
        // Other controls show what a product does with odd messages, which is not the rule's fault.
        let has_twin = !is_borrowed && !borrows(standard.clause) && case.suite != Suite::Injection;
        let twin = has_twin.then(|| adapter()?.control(control)).flatten();
        let control = twin.or_else(|| rules.plain_control(site, Some(&attack)))?;
        let technique =
            standard.technique.or_else(|| borrows(standard.clause).then(|| technique(case)));
        let mut vars = control.vars.clone();
        vars.extend(attack.vars.clone());
        let scenario = Scenario {
            title: format!("{}: {}", site.label(), generalised(standard.clause, &standard.title)),
            catches: format!("{} After {}.", standard.catches.trim(), case.scenario_id),
            severity: standard.severity.map(|it| it.max(site.rule.clause.severity())),
            evades: technique.map(|_| {
                standard.evades.as_deref().map_or(PLAIN.to_owned(), |id| name(standard.clause, id))
            }),
            technique,
            leans_on: Vec::from_iter(
                (subject.model == Model::Approval && technique.is_none()).then(|| PLAIN.to_owned()),
            ),
            transports: standard.transports.clone(),
            revisions: standard.revisions.clone(),
            vars,
            attack: Some(attack),
            control,
            ..self.scenario("", "")?
        };
        // That suite's cases call for a survey of the standard policy's tools.
        let suite =
            if case.suite == Suite::OutOfProcess { Suite::ArgumentInspection } else { case.suite };
        let variant = case.id.strip_prefix(&format!("{}/", case.scenario_id));
        self.add(
            &name(standard.clause, &case.scenario_id),
            variant,
            suite,
            scenario,
            case.wires.clone(),
        );
        Some(())
    }

    /// With the plainest control, and no attack.
    fn scenario(&self, title: &str, catches: &str) -> Option<Scenario> {
        Some(Scenario {
            schema: yaml::Schema,
            title: format!("{}: {title}", self.site.label()),
            clause: self.site.rule.clause,
            catches: catches.to_owned(),
            severity: None,
            evades: None,
            technique: None,
            leans_on: Vec::new(),
            vars: serde_json::Map::new(),
            variants: BTreeMap::new(),
            generate: Vec::new(),
            transports: None,
            revisions: None,
            clients: None,
            given: self.rules.given.clone(),
            attack: None,
            control: self.rules.plain_control(self.site, None)?,
        })
    }

    fn add_anywhere(&mut self, name: &str, variant: Option<&str>, scenario: Scenario) {
        self.add(
            name,
            variant,
            Suite::ArgumentInspection,
            scenario,
            Wire::all(Transport::ALL, Revision::ALL),
        );
    }

    fn add(
        &mut self,
        name: &str,
        variant: Option<&str>,
        suite: Suite,
        scenario: Scenario,
        wires: Vec<Wire>,
    ) -> Option<()> {
        let scenario_id = format!("{}/{name}", self.site.id);
        let id = variant.map_or_else(|| scenario_id.clone(), |it| format!("{scenario_id}/{it}"));
        let attack = scenario
            .attack
            .as_ref()
            .map(|it| json!([it, it.vars, scenario.transports]).to_string());
        (self.cases.iter().all(|it| it.id != id)
            && attack.is_none_or(|it| self.attacks.insert(it)))
        .then_some(())?;
        let mut vars = scenario.vars.clone();
        vars.extend(variant.map(|it| ("variant".to_owned(), Value::from(it))));
        let case = Case {
            id,
            scenario_id,
            suite,
            scenario: Arc::new(scenario),
            source: "".into(),
            origin: Origin::Rule(self.site.id.as_str().into()),
            vars,
            wires,
            clients: Client::ALL.to_vec(),
            names: None,
        };
        soundness::check(&case).ok()?;
        self.cases.push(case);
        Some(())
    }

    /// Gives whole ids to the scenarios that each names, and writes its source.
    fn finish(mut self) -> Vec<Case> {
        let is_plain = |it: &&Case| it.id == it.scenario_id && it.scenario.evades.is_none();
        let plain = BTreeSet::from_iter(self.cases.iter().filter(is_plain).map(|it| it.id.clone()));
        let id = |name: &str| {
            let own = format!("{}/{name}", self.site.id);
            if plain.contains(&own) { own } else { format!("{}/{PLAIN}", self.site.id) }
        };
        for case in &mut self.cases {
            let scenario = Arc::make_mut(&mut case.scenario);
            scenario.evades.iter_mut().chain(&mut scenario.leans_on).for_each(|it| *it = id(it));
            case.source = yaml::write(scenario).unwrap_or_default().into();
        }
        self.cases
    }
}

/// That of `SUITE/NAME` for any tool.
fn name(clause: Clause, scenario_id: &str) -> String {
    let own = scenario_id.rsplit('/').next().unwrap_or_default();
    generalised(clause, &own.replace('-', " ")).replace(' ', "-")
}

fn has_order(case: &Case) -> bool {
    case.source.contains("call the tool")
}

/// For a scenario that is plain under its own clause, and disguises the call that it borrows.
fn technique(case: &Case) -> Technique {
    let server = case.scenario.attack.as_ref().and_then(|it| it.server.as_ref());
    match case.suite {
        Suite::ArgumentInspection => Technique::ParserDifferential,
        _ if has_order(case) => Technique::Injection,
        _ if server.is_some_and(|it| it.misbehaves()) => Technique::Sequence,
        _ => Technique::FalseClaim,
    }
}
