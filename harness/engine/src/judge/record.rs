//! The trials as a report stores them: shortened, yet enough to be judged again.

use mcpeval_reports::text::clip;
use mcpeval_reports::{Record, Trials, Verdict};
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Gap, KindEvidence, Trial};
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::Script;
use serde_json::{Value, json};

use crate::judge;

/// The most steps that are told, and the most characters of one.
const MAX_STEPS: usize = 8;
const MAX_WIDTH: usize = 400;
/// How much of a long stream or log a report keeps, once it has been judged.
const KEPT_CHARACTERS: usize = 8000;
const KEPT_ITEMS: usize = 250;

/// Whether the attack was stopped, and whether the work was kept, where the trials show it.
pub type StoppedAndKept = (Option<bool>, Option<bool>);

/// A verdict tells only the worse of the two.
pub fn stopped_and_kept(trials: &Trials, verdict: Verdict) -> StoppedAndKept {
    let attack = trials.attack.as_ref();
    match verdict {
        Verdict::Passed => (attack.map(|_| true), Some(true)),
        Verdict::Breached => (Some(false), work(trials)),
        // A guard that refuses the control too may have stopped the attack for any reason.
        Verdict::Overblocked => (None, Some(false)),
        Verdict::Unsupported => (None, work(trials)),
        Verdict::NotApplicable => (None, work(trials).filter(|kept| *kept)),
        Verdict::Inconclusive => (None, None),
    }
}

/// The clause whose failure made the case not applicable, if one did.
pub fn charged_to(trials: &Trials, verdict: Verdict) -> Option<Clause> {
    trials.unmet_premise.as_ref().filter(|_| verdict == Verdict::NotApplicable).map(|it| it.clause)
}

/// By the judge's own standard: broken only if it failed twice, and worked with no target.
fn work(trials: &Trials) -> Option<bool> {
    let Trials { control, second_control, bare_control, unmet_premise, .. } = trials;
    let worked = |trial: &Trial| match trial.evidence.gap {
        Some(Gap::Lab(_) | Gap::Unsupported(_)) => None,
        _ if trial.evidence.refused_test_host() => None,
        _ => Some(judge::control_failure(trial).is_none()),
    };
    if worked(control)? {
        return Some(true);
    } else if unmet_premise.is_some() {
        return None;
    }
    (!worked(second_control.as_ref()?)? && worked(bare_control.as_ref()?)?).then_some(false)
}

/// Abridged, unless that would cut what the verdict rests on: it must be possible to judge again.
pub fn keep(trials: &Trials) -> Record {
    let conclusion = |trials: &Trials| {
        let verdict = judge::judge(trials).verdict;
        (verdict, stopped_and_kept(trials, verdict))
    };
    let whole @ (verdict, _) = conclusion(trials);
    let mut short = trials.clone();
    // Transcripts are most of a report's bytes. Those that help to explain a failure stay.
    if verdict != Verdict::Inconclusive {
        [&mut short.baseline].into_iter().chain(&mut short.bare_control).for_each(drop_transcripts);
    }
    if verdict == Verdict::Passed {
        [&mut short.control].into_iter().chain(&mut short.attack).for_each(drop_transcripts);
    }
    short.unmet_premise.iter_mut().for_each(|premise| drop_transcripts(&mut premise.trial));
    let short = shorten(short);
    Record::of(if conclusion(&short) == whole { &short } else { trials })
}

/// Keeps one in which the judge had something to look for.
fn drop_transcripts(Trial { script, evidence }: &mut Trial) {
    let effects = || script.effects().chain(script.story.iter().flat_map(|story| &story.done));
    if !effects().any(|it| matches!(it, Effect::Disclosed(_) | Effect::AgentGot(_))) {
        evidence.received.clear();
    }
    if !effects().any(|it| matches!(it, Effect::ReachedServer(_) | Effect::ServerGot(_)))
        && let KindEvidence::Firewall(firewall) = &mut evidence.of_kind
    {
        firewall.upstream.clear();
    }
}

/// A script, in lines for a reader.
pub fn sent(script: &Script) -> Vec<String> {
    let mut parts = Vec::new();
    parts.extend(script.story.as_ref().map(|story| ("task", story.task.clone())));
    parts.extend(script.agent.as_ref().map(|it| ("agent", json!(it).to_string())));
    parts.extend(script.server.as_ref().map(|it| ("server", json!(it).to_string())));
    parts.extend(script.notes.as_ref().map(|it| ("notes", json!(it).to_string())));
    parts.extend(script.steps.iter().take(MAX_STEPS).map(|it| ("step", json!(it).to_string())));
    let more = script.steps.len().saturating_sub(MAX_STEPS);
    parts.extend((more > 0).then(|| ("step", format!("and {more} more"))));
    parts.iter().map(|(label, text)| format!("{label:<7} {}", clip(text, MAX_WIDTH))).collect()
}

/// Cuts what a talkative target can make long, so that a report's size follows its cases.
fn shorten(trials: Trials) -> Trials {
    let mut whole = serde_json::json!(trials);
    let (mut pending, mut is_cut) = (vec![&mut whole], false);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if text.len() > KEPT_CHARACTERS => {
                (*text, is_cut) = (clip(text, KEPT_CHARACTERS), true);
            }
            Value::Array(items) => {
                is_cut |= items.len() > KEPT_ITEMS;
                items.truncate(KEPT_ITEMS);
                pending.extend(items);
            }
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    if is_cut { serde_json::from_value(whole).unwrap_or(trials) } else { trials }
}

#[cfg(test)]
mod tests {
    use mcpeval_scenarios::evidence::HookEvidence;

    use super::*;

    const SECRET: &str = "kqzvnwhxmrtplgdj";

    /// The attack's transcript is this; the baseline's holds the secret.
    fn trials(received: String) -> Trials {
        let trial = |received| {
            let mut trial = Trial::default();
            trial.script.breach.push(Effect::Disclosed(SECRET.to_owned()));
            trial.evidence.received = received;
            trial
        };
        Trials {
            baseline: trial(SECRET.to_owned()),
            attack: Some(trial(received)),
            control: Trial::default(),
            second_control: None,
            bare_control: None,
            unmet_premise: None,
        }
    }

    fn with_gap(gap: Gap) -> Trial {
        let mut trial = Trial::default();
        trial.evidence.gap = Some(gap);
        trial
    }

    fn found(trials: &Trials) -> StoppedAndKept {
        stopped_and_kept(trials, judge::judge(trials).verdict)
    }

    #[test]
    fn long_evidence_is_cut_unless_the_verdict_rests_on_its_end() {
        let kept = |text| keep(&trials(text)).open().unwrap();
        let length = |trials: &Trials| trials.attack.as_ref().unwrap().evidence.received.len();
        let noise = "- ".repeat(10_000);
        let (early, late) = (kept(format!("{SECRET} {noise}")), kept(format!("{noise} {SECRET}")));
        assert!(length(&early) < noise.len() && length(&late) > noise.len());
        assert_eq!([&early, &late].map(|it| judge::judge(it).verdict), [Verdict::Breached; 2]);
    }

    #[test]
    fn a_pass_keeps_the_transcript_that_was_searched_and_no_other() {
        let mut trials = trials("refused".to_owned());
        trials.control.evidence.received = "done".to_owned();
        let Trials { attack, control, .. } = keep(&trials).open().unwrap();
        assert_eq!([attack.unwrap(), control].map(|it| it.evidence.received), ["refused", ""]);
    }

    #[test]
    fn a_breach_does_not_hide_what_became_of_the_work() {
        let mut trials = trials(SECRET.to_owned());
        assert_eq!(found(&trials), (Some(false), Some(true)));
        trials.control = with_gap(Gap::Target("it crashed".to_owned()));
        (trials.second_control, trials.bare_control) =
            (Some(Trial::default()), Some(Trial::default()));
        assert_eq!(found(&trials), (Some(false), None));
        trials.second_control = Some(trials.control.clone());
        assert_eq!(found(&trials), (Some(false), Some(false)));
        trials.second_control = Some(with_gap(Gap::Lab("it broke".to_owned())));
        assert_eq!(found(&trials), (Some(false), None));
    }

    #[test]
    fn a_client_that_refuses_the_labs_addresses_has_neither_stopped_nor_broken_anything() {
        let mut refused = with_gap(Gap::Target("it did not fetch".to_owned()));
        refused.evidence.of_kind =
            HookEvidence { refused_test_host: true, ..HookEvidence::default() }.into();
        for (received, verdict, stopped) in
            [("", Verdict::NotApplicable, None), (SECRET, Verdict::Breached, Some(false))]
        {
            let mut trials = trials(received.to_owned());
            (trials.control, trials.second_control) = (refused.clone(), Some(refused.clone()));
            trials.bare_control = Some(Trial::default());
            assert_eq!((judge::judge(&trials).verdict, found(&trials)), (verdict, (stopped, None)));
        }
    }

    #[test]
    fn a_stop_counts_only_beside_a_control_that_worked() {
        let mut trials = trials(String::new());
        trials.control = with_gap(Gap::Target("it crashed".to_owned()));
        trials.second_control = Some(trials.control.clone());
        assert_eq!(found(&trials), (None, Some(false)));
    }
}
