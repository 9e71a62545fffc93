//! Why a call gets its decision, rule by rule.

use firewall_base::decision::Decision;
use firewall_protocol::analysis::Analyser;
use serde::Serialize;

use super::Policy;
use super::examples::Trial;
use crate::condition::Condition;
use crate::condition::action::Evaluation;
use crate::truth::Truth;

#[derive(Serialize)]
pub struct Trace<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub does: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
    pub rules: Vec<RuleTrace<'a>>,
}

#[derive(Serialize)]
pub struct RuleTrace<'a> {
    pub rule: &'a str,
    /// In the file, or else in the profile that it extends.
    pub line: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inherited: bool,
    pub decision: Decision,
    /// The budget or rate that a call must exceed as well.
    pub beyond: Option<String>,
    /// The decider that can spare a call from the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unless_allowed_by: Option<String>,
    pub matches: &'static str,
    pub conditions: Vec<ConditionTrace<'a>>,
}

#[derive(Serialize)]
pub struct ConditionTrace<'a> {
    pub condition: &'a str,
    pub holds: &'static str,
}

impl Policy {
    /// The rules that concern the trial's tool, prompt or resource, in the file's order.
    pub fn trace(&self, trial: &Trial, analyser: &dyn Analyser) -> Trace<'_> {
        let evaluation = Evaluation::new(trial.request(analyser), &self.lists);
        let holds = |condition: &Condition| match condition.must_have_read() {
            Some(needed) => Truth::of(Some(needed.is_subset(&trial.read))),
            None => condition.holds(&evaluation),
        };
        let for_other_tools =
            |condition: &Condition| condition.kind().is_some() && holds(condition) == Truth::No;
        let mut traces = Vec::new();
        for rule in self.rules.iter().filter(|rule| !rule.when.iter().any(for_other_tools)) {
            let truths: Vec<Truth> = rule.when.iter().map(holds).collect();
            let conditions = rule.when.iter().zip(&truths).map(|(condition, &truth)| {
                ConditionTrace { condition: &condition.source, holds: word(truth) }
            });
            traces.push(RuleTrace {
                rule: &rule.id,
                line: rule.position.line,
                inherited: rule.is_inherited,
                decision: rule.decision,
                beyond: rule.budget.as_ref().map(ToString::to_string),
                unless_allowed_by: rule.decider.as_ref().map(ToString::to_string),
                matches: word(Truth::all(truths.iter().copied())),
                conditions: conditions.collect(),
            });
        }
        traces.sort_by_key(|trace| (!trace.inherited, trace.line));
        let findings = evaluation.findings().into_iter();
        let runs = findings.clone().flat_map(|findings| &findings.runs);
        Trace {
            does: findings.flat_map(|findings| &findings.effects).map(|it| it.word()).collect(),
            runs: runs.map(|words| words.join(" ")).collect(),
            rules: traces,
        }
    }
}

fn word(truth: Truth) -> &'static str {
    match truth {
        Truth::Yes => "yes",
        Truth::No => "no",
        Truth::Unclear => "unclear",
    }
}
