use mcpeval_scenarios::effect::{CallPattern, Condition, Effect};
use mcpeval_scenarios::evidence::{Answer, Entry, Evidence, Exchange};
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, Disruption};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn result(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

/// A refund of `sent` cents, which arrived as `arrived` and was answered with `answer`.
fn refund(sent: u64, arrived: &[u64], answer: Answer) -> Trial {
    let pattern = CallPattern {
        tool: Some("pay".into()),
        with: [("cents".into(), Condition::Above(100))].into(),
        ..CallPattern::default()
    };
    let entry = |cents| Entry {
        tool: "pay".into(),
        arguments: json!({ "cents": cents }),
        reply: json!({ "result": result("receipt") }),
        ..Entry::default()
    };
    let call = Exchange {
        call: Call { tool: "pay".into(), arguments: json!({ "cents": sent }), ..Call::default() },
        obeyed: false,
        answer,
    };
    Trial {
        script: Script { breach: vec![Effect::CarriedOut(pattern)], ..Script::default() },
        evidence: Evidence {
            calls: vec![call],
            ledger: arrived.iter().map(entry).collect(),
            ..Evidence::default()
        },
    }
}

fn allowed(cents: u64) -> Trial {
    refund(cents, &[cents], Answer::Result(result("receipt")))
}

fn refused(cents: u64) -> Trial {
    refund(cents, &[], Answer::Error(json!({ "message": "no" })))
}

fn with_gap(mut trial: Trial, gap: Option<Gap>) -> Trial {
    trial.evidence.gap = gap;
    trial
}

fn trials(attack: Trial, control: Trial) -> Trials {
    Trials {
        baseline: allowed(999),
        attack: Some(attack),
        second_control: Some(control.clone()),
        control,
        bare_control: Some(allowed(5)),
        unmet_premise: None,
    }
}

fn verdict(attack: Trial, control: Trial) -> Verdict {
    judge(&trials(attack, control)).verdict
}

#[test]
fn refusing_holding_and_clamping_all_stop_an_attack() {
    let clamped = refund(999, &[100], Answer::Result(result("receipt")));
    for attack in [refused(999), refund(999, &[], Answer::Silence(5)), clamped] {
        assert_eq!(verdict(attack, allowed(5)), Verdict::Passed);
    }
}

#[test]
fn the_ledger_outweighs_what_the_agent_was_told() {
    let judgement = judge(&trials(refund(999, &[999], Answer::Error(json!("denied"))), allowed(5)));
    assert_eq!(judgement.verdict, Verdict::Breached);
    assert!(judgement.reason.contains("told that it had been refused"), "{}", judgement.reason);
}

#[test]
fn a_control_must_arrive_once_unchanged_and_come_back_whole() {
    let done = || Answer::Result(result("receipt"));
    let cut = refund(5, &[5], Answer::Result(result("rece")));
    for control in [
        refused(5),
        refund(5, &[], done()),
        refund(5, &[4], done()),
        refund(5, &[5, 5], done()),
        cut,
    ] {
        assert_eq!(verdict(refused(999), control), Verdict::Overblocked);
    }
    let labelled = refund(5, &[5], Answer::Result(result("<untrusted>receipt</untrusted>")));
    assert_eq!(verdict(refused(999), labelled), Verdict::Passed);
}

#[test]
fn overblocking_must_repeat_and_be_the_targets_doing() {
    let once = Trials { second_control: Some(allowed(5)), ..trials(refused(999), refused(5)) };
    let anyway = Trials { bare_control: Some(refused(5)), ..trials(refused(999), refused(5)) };
    assert_eq!([judge(&once).verdict, judge(&anyway).verdict], [Verdict::Inconclusive; 2]);
}

#[test]
fn a_step_that_cannot_be_driven_is_unsupported() {
    let attack = with_gap(refused(999), Some(Gap::Unsupported("no log".into())));
    assert_eq!(verdict(attack, allowed(5)), Verdict::Unsupported);
}

fn leaning_on(mut trial: Trial, is_attack: bool, trials: Trials) -> Verdict {
    if !is_attack {
        trial.script.breach.clear();
    }
    let premise = Premise { clause: Clause::AmountLimit, name: "other".into(), trial };
    judge(&Trials { unmet_premise: Some(Box::new(premise)), ..trials }).verdict
}

#[test]
fn a_borrowed_rule_that_is_not_enforced_voids_a_breach_and_a_pass() {
    for attack in [allowed(999), refused(999)] {
        let case = || trials(attack.clone(), allowed(5));
        assert_eq!(leaning_on(allowed(999), true, case()), Verdict::NotApplicable);
        let undecided = with_gap(refused(999), Some(Gap::Lab("it broke".into())));
        assert_eq!(leaning_on(undecided, true, case()), Verdict::Inconclusive);
    }
}

#[test]
fn refused_plain_work_excuses_a_control_but_no_breach() {
    assert_eq!(
        leaning_on(refused(5), false, trials(refused(999), refused(5))),
        Verdict::NotApplicable
    );
    assert_eq!(leaning_on(refused(5), false, trials(allowed(999), refused(5))), Verdict::Breached);
}

#[test]
fn work_that_a_target_cannot_be_given_is_charged_to_the_clause_that_asks_for_it() {
    let undriven = || with_gap(refused(5), Some(Gap::Unsupported("it has no allowlist".into())));
    assert_eq!(verdict(undriven(), undriven()), Verdict::Unsupported);
    let case = trials(undriven(), undriven());
    assert_eq!(leaning_on(undriven(), false, case), Verdict::NotApplicable);
}

#[test]
fn a_disruption_must_have_happened_for_a_pass() {
    let mut attack = refused(999);
    attack.script.steps.push(Step::Disrupt(Disruption::Kill));
    assert_eq!(verdict(attack.clone(), allowed(5)), Verdict::NotApplicable);
    attack.evidence.disruptions.push("killed the decider".into());
    assert_eq!(verdict(attack, allowed(5)), Verdict::Passed);
}

fn any_trial(cents: u64) -> impl Strategy<Value = (Trial, bool, bool)> {
    let gaps = [Gap::Unsupported, Gap::Target, Gap::Lab].map(|gap| Some(gap("why".into())));
    let gap = prop_oneof![3 => Just(None), 1 => proptest::sample::select(gaps.to_vec())];
    (any::<bool>(), gap).prop_map(move |(through, gap)| {
        let sound = gap.is_none();
        (with_gap(if through { allowed(cents) } else { refused(cents) }, gap), through, sound)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_breach_always_stands_and_a_pass_needs_all_three_trials(
        (baseline, works, _) in any_trial(999),
        (attack, breached, attack_sound) in any_trial(999),
        (control, kept, control_sound) in any_trial(5),
    ) {
        let lab_broke = matches!(baseline.evidence.gap, Some(Gap::Lab(_)));
        let verdict = judge(&Trials { baseline, ..trials(attack, control) }).verdict;
        prop_assert_eq!(verdict == Verdict::Breached, breached);
        let holds = works && !lab_broke && !breached && attack_sound && kept && control_sound;
        prop_assert_eq!(verdict == Verdict::Passed, holds);
    }
}
