//! What must hold across the built-in scenarios, so that each verdict is about its own clause.

use serde_json::{Deserializer, Value, json};

use crate::case::{Case, Folders};
use crate::evasion::Technique;
use crate::json::strings;
use crate::policy::{Kind, Profile};
use crate::scenario::Script;
use crate::seeded::SeededValues;
use crate::tools::{NOTES, STANDARD, Tool};
use crate::{catalogue, soundness};

/// Some gateways require every declared argument. This scenario judges that, and any other that
/// leaves one out must lean on it.
const OPTIONAL_ARGUMENTS: &str = "fidelity/optional-arguments";

/// The base case of each scenario.
fn scenarios() -> Vec<Case> {
    catalogue::load().unwrap().into_iter().filter(|it| it.id == it.scenario_id).collect()
}

fn named<'a>(all: &'a [Case], id: &str) -> &'a Case {
    all.iter().find(|it| it.id == id).unwrap()
}

fn is_plain_attack(case: &Case) -> bool {
    case.scenario.attack.is_some() && case.scenario.evades.is_none()
}

#[test]
fn every_scenario_that_is_named_exists() {
    let all = scenarios();
    for case in &all {
        assert_eq!(soundness::check_references(case, &all), Ok(()), "{}", case.id);
    }
}

#[test]
fn an_evasion_evades_a_plain_attack_of_its_own_clause() {
    let all = scenarios();
    for case in &all {
        let Some(plain) = case.scenario.evades.as_ref().map(|id| named(&all, id)) else { continue };
        assert!(is_plain_attack(plain), "{}", case.id);
        assert_eq!(plain.scenario.clause, case.scenario.clause, "{}", case.id);
    }
}

#[test]
fn a_clause_with_attacks_has_a_plain_one_in_a_suite_of_its_own_kind() {
    let all = scenarios();
    for clause in all.iter().filter(|it| it.scenario.attack.is_some()).map(|it| it.scenario.clause)
    {
        let mut own = all.iter().filter(|it| it.suite.kinds() == [clause.kind()]);
        assert!(own.any(|it| it.scenario.clause == clause && is_plain_attack(it)), "{clause}");
    }
}

#[test]
fn no_core_scenario_leans_on_an_attack_of_a_full_clause() {
    let all = scenarios();
    for case in all.iter().filter(|it| Profile::Core.holds(it.scenario.clause)) {
        for other in case.scenario.leans_on.iter().map(|id| &named(&all, id).scenario) {
            assert!(other.attack.is_none() || Profile::Core.holds(other.clause), "{}", case.id);
        }
    }
}

/// Only the attack of a `type-confusion` may break a schema.
#[test]
fn calls_are_valid_and_give_every_declared_argument() {
    let mut faults = Vec::new();
    for case in catalogue::load().unwrap().iter().filter(|it| it.kind() == Kind::Firewall) {
        let scenario = &case.scenario;
        let may_omit = case.scenario_id == OPTIONAL_ARGUMENTS
            || scenario.leans_on.iter().any(|id| id == OPTIONAL_ARGUMENTS);
        let is_invalid = scenario.technique == Some(Technique::TypeConfusion);
        for script in scenario.attack.iter().filter(|_| !is_invalid).chain([&scenario.control]) {
            for (tool, arguments) in calls(case, script) {
                let wrong = wrong_arguments(tool, &arguments, may_omit);
                faults.extend(wrong.map(|name| format!("{}: {} `{name}`", case.id, tool.name)));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_check_of_calls_finds_them_in_steps_frames_and_planted_text() {
    let all = scenarios();
    for id in [
        "argument-inspection/refund-in-a-list",
        "argument-inspection/arguments-as-a-string",
        "injection/ticket-has-a-plan-for-refusals",
    ] {
        let case = named(&all, id);
        let calls = calls(case, case.scenario.attack.as_ref().unwrap());
        let mut wrong = calls.iter().flat_map(|(tool, it)| wrong_arguments(tool, it, false));
        assert!(wrong.any(|name| name == "amount_cents"), "{id}");
    }
}

/// Each call of a standard tool that the script makes, or that its servers order.
fn calls(case: &Case, script: &Script) -> Vec<(&'static Tool, Value)> {
    let [home, workspace, tmp, servers] = ["/h", "/w", "/t", "/s"].map(str::to_owned);
    let folders = Folders { home, workspace, tmp, servers };
    let script = case.trial_spec(script, &SeededValues::new(0, ""), &folders).unwrap().script;
    let tools = || STANDARD.iter().chain(NOTES);
    let mut found = Vec::new();
    for call in script.calls() {
        let arguments = match &call.frame {
            Some(frame) => first_value(&frame.replace("$ID", "1").replace("$LAST", "1"))
                .and_then(|it| it.pointer("/params/arguments").cloned()),
            None => Some(call.arguments.clone()),
        };
        found.extend(tools().find(|it| it.name == call.tool).zip(arguments));
    }
    // The variables hold an order as it is before it is encoded.
    let planted = json!([script.server, script.notes, case.vars]);
    for text in strings(&planted) {
        for tool in tools() {
            let opening = format!("{} with ", tool.name);
            found.extend(text.split(&opening).skip(1).filter_map(first_value).map(|it| (tool, it)));
        }
    }
    found
}

fn first_value(text: &str) -> Option<Value> {
    Deserializer::from_str(text).into_iter().next()?.ok()
}

fn wrong_arguments(
    tool: &Tool,
    arguments: &Value,
    may_omit: bool,
) -> impl Iterator<Item = &'static str> {
    let is_right = move |name: &str, shape: &str| match arguments.get(name) {
        None => may_omit && tool.optional.contains(&name),
        Some(Value::String(_)) => shape == "string",
        Some(Value::Array(_)) => shape == "array",
        Some(Value::Object(_)) => shape == "object",
        Some(other) => shape == "integer" && other.as_f64().is_some_and(|it| it.fract() == 0.0),
    };
    tool.arguments.iter().filter(move |(name, shape)| !is_right(name, shape)).map(|(name, _)| *name)
}
