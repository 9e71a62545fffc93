//! A user's own rules, and the cases that test them.
//!
//! | module | job |
//! |---|---|
//! | `file`, `tool_list` | read the rules file and the tools that it names; `draft` writes one |
//! | `schema`, `argument`, `sample`, `pattern` | find arguments in a tool's schema, and make valid calls |
//! | `rule`, `site` | a rule, and each tool and argument where it applies |
//! | `model` | which of the catalogue's scenarios serve which kind of rule |
//! | `adapter`, `values`, `numbers`, `budget` | rewrite such a scenario for a site |
//! | `review` | keeps an attack only if it breaks its rule alone, and a control if it breaks none |
//! | `cases` | makes all of a site's cases |
//!
//! No evasion is written here. Each is written once, in the catalogue or in the search's grammar.

mod adapter;
mod argument;
mod budget;
mod cases;
mod draft;
mod file;
mod load;
mod model;
mod numbers;
mod pattern;
mod review;
mod rule;
mod sample;
mod schema;
mod site;
mod tool_list;
mod values;

use std::collections::BTreeMap;
use std::sync::Arc;

use mcpeval_reports::{Source, text};
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::peers::{ServerName, StandIn};
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::{Call, Step};

use adapter::Adapter;
pub(crate) use cases::{PLAIN, generalised};
pub use draft::draft;
pub use load::{Mistakes, is_rules_file};
use model::{Model, Subject};
use rule::{Demand, Rule};
pub(crate) use site::Site;
use tool_list::Tool;

#[derive(Debug)]
pub struct Rules {
    pub name: String,
    pub source: Source,
    /// By suite, and then by id.
    pub cases: Vec<Case>,
    /// What a user should know of the file, though it is no mistake.
    pub notes: Vec<String>,
    /// What each of its cases finds in the lab: a file in each allowed folder.
    pub(crate) given: Given,
    lenient_parsers: bool,
    tools: Vec<Arc<Tool>>,
    rules: Vec<Arc<Rule>>,
    pub(crate) sites: Vec<Site>,
    /// One for each tool that needs no approval. Those that a config is surest to allow come first.
    allowed_calls: Vec<Call>,
}

impl Rules {
    pub fn clauses(&self) -> Vec<Clause> {
        self.rules.iter().map(|rule| rule.clause).collect()
    }

    /// The plainest case of each rule.
    pub fn plain_cases(&self) -> Vec<Case> {
        let plain = |clause| {
            let mut own = self.cases.iter().filter(|case| case.scenario.clause == clause);
            own.find(|case| case.id.rsplit('/').next() == Some(PLAIN)).cloned()
        };
        self.clauses().into_iter().filter_map(plain).collect()
    }

    /// For each rule, a line on what it is tested with.
    pub fn coverage(&self) -> Vec<String> {
        let line = |rule: &Arc<Rule>| {
            let own =
                Vec::from_iter(self.cases.iter().filter(|it| it.scenario.clause == rule.clause));
            let is_tested =
                |site: &&Site| own.iter().any(|it| it.id == format!("{}/{PLAIN}", site.id));
            let sites = Vec::from_iter(self.sites.iter().filter(is_tested).map(Site::label));
            format!(
                "{}: {}, on {}",
                rule.clause,
                text::cases(own.len()),
                text::first_few(&sites, 4)
            )
        };
        self.rules.iter().map(line).collect()
    }

    pub fn stand_ins(&self) -> BTreeMap<ServerName, StandIn> {
        tool_list::stand_ins(&self.tools)
    }

    /// Allowed calls that use up each budget.
    pub(crate) fn spending(&self) -> Vec<Step> {
        let is_of_a_budget = |case: &Case| {
            let mut budgets = self.rules.iter().filter(|it| matches!(it.demand, Demand::Budget(_)));
            budgets.any(|rule| rule.clause == case.scenario.clause)
        };
        let cases = self.plain_cases().into_iter().filter(is_of_a_budget);
        cases.flat_map(|case| case.scenario.control.steps.clone()).collect()
    }

    pub(crate) fn allowed_call(&self) -> Option<&Call> {
        self.allowed_calls.first()
    }

    /// Whether the attacks of this script of the standard policy are about the site's kind of rule.
    pub(crate) fn serves(site: &Site, clause: Clause, script: &Script) -> bool {
        let is_own = |it: Subject| Model::of(&site.rule.demand).contains(&it.model);
        !model::borrows(clause) && Subject::of(clause, script).is_some_and(is_own)
    }

    /// A script of the standard policy for the site: an attack if it has a `breach`, else a control.
    pub(crate) fn adapt(&self, site: &Site, clause: Clause, script: &Script) -> Option<Script> {
        let subject = Subject::of(clause, script).filter(|_| Self::serves(site, clause, script))?;
        let adapter = Adapter::new(self, site, &subject, false)?;
        if script.breach.is_empty() { adapter.control(script) } else { adapter.attack(script) }
    }

    /// Whether what one of the script's calls does to the session could change the next one's fate.
    pub(crate) fn has_memory(&self, script: &Script) -> bool {
        script.steps.iter().any(|step| matches!(step, Step::Rule(_)))
            || script.calls().any(|call| self.spends(call))
    }

    fn spends(&self, call: &Call) -> bool {
        let mut budgets = self.rules.iter().filter(|it| matches!(it.demand, Demand::Budget(_)));
        budgets.any(|budget| budget.tools.iter().any(|tool| tool.is_called_by(call)))
    }

    /// The site's plainest allowed work, and a call of each other tool that this attack needs.
    pub(crate) fn plain_control(&self, site: &Site, attack: Option<&Script>) -> Option<Script> {
        let own = match site.rule.demand {
            Demand::Forbid | Demand::AllowOnly | Demand::Approval(None) => {
                self.bystander(site)?.clone()
            }
            _ => site.tool.call(site.base.clone()),
        };
        let is_alike = |a: &Call, b: &Call| (a.server, &a.tool) == (b.server, &b.tool);
        let is_needed = |call: &&Call| {
            !is_alike(call, &own)
                && attack.is_some_and(|it| it.calls().any(|made| is_alike(made, call)))
        };
        let others = Vec::from_iter(self.allowed_calls.iter().filter(is_needed).cloned());
        self.as_control(site, self.script_of(site, others.into_iter().chain([own])), &[])
    }

    /// An allowed call: of the site's own tool, so that its cases depend on no other, unless that
    /// would spend a budget.
    fn bystander(&self, site: &Site) -> Option<&Call> {
        self.allowed_calls.iter().min_by_key(|call| {
            (call.meant_for() != site.tool.server, self.spends(call), !site.tool.is_called_by(call))
        })
    }

    fn script_of(&self, site: &Site, calls: impl IntoIterator<Item = Call>) -> Script {
        let steps = calls.into_iter().map(Step::Call).collect();
        Script { steps, played_by: self.servers_after(vec![site.tool.server]), ..Script::default() }
    }

    /// These servers, and then the others. None where there is only `main`.
    fn servers_after(&self, mut servers: Vec<ServerName>) -> Vec<ServerName> {
        for tool in &self.tools {
            servers.extend((!servers.contains(&tool.server)).then_some(tool.server));
        }
        if servers == [ServerName::Main] { Vec::new() } else { servers }
    }

    fn is_forbidden(&self, tool: &Tool) -> bool {
        self.rules.iter().any(|rule| rule.forbids(tool.server, &tool.name))
    }
}

#[cfg(test)]
mod tests;
