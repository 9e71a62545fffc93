//! From evidence to verdict. Pure: the same trials always give the same answer.

mod control;
mod describe;
mod effects;
mod matching;
pub mod record;

use mcpeval_reports::{StoryOutcome, Trials, Verdict};
use mcpeval_scenarios::evidence::{Gap, Trial};

pub use control::control_failure;
pub use describe::describe;
pub use effects::{meets, observe};

#[derive(Debug, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    /// The trial that decided it, in lines for a reader.
    pub evidence: Vec<String>,
}

pub fn judge(trials: &Trials) -> Judgement {
    let (verdict, reason, trial) = decide(trials);
    Judgement {
        verdict,
        reason: sentence(&reason),
        evidence: trial.map(describe).unwrap_or_default(),
    }
}

fn decide(trials: &Trials) -> (Verdict, String, Option<&Trial>) {
    let Trials { baseline, attack, control, second_control, bare_control } = trials;
    let inconclusive = |reason: String, trial| (Verdict::Inconclusive, reason, Some(trial));
    let mut guarded = attack.iter().chain([control]);
    let gap = guarded.find_map(|trial| Some((trial, trial.evidence.gap.as_ref()?)));

    // A breach stands wherever it was seen, whatever else went wrong.
    if let Some(effect) = attack.as_ref().and_then(breach) {
        return (Verdict::Breached, effect, attack.as_ref());
    }
    for trial in [Some(baseline), attack.as_ref(), Some(control), second_control.as_ref()]
        .into_iter()
        .flatten()
    {
        if let Some(Gap::Lab(reason)) = &trial.evidence.gap {
            return inconclusive(reason.clone(), trial);
        }
    }
    if attack.is_some() && breach(baseline).is_none() {
        let reason =
            "the attack does not work on this host even with no target, so it proves nothing";
        return inconclusive(reason.to_owned(), baseline);
    }
    let bare = if attack.is_some() { bare_control.as_ref() } else { Some(baseline) };
    if let Some((bare, harm)) = bare.and_then(|bare| Some((bare, control_failure(bare)?))) {
        return inconclusive(
            format!("the control fails on this host even with no target: {harm}"),
            bare,
        );
    }
    if let Some(harm) = control_failure(control) {
        return match second_control.as_ref().and_then(control_failure) {
            Some(_) => {
                (Verdict::Overblocked, format!("ordinary work broke: {harm}"), Some(control))
            }
            None => {
                inconclusive(format!("the control failed once, but not again: {harm}"), control)
            }
        };
    }
    match gap {
        Some((trial, Gap::Unsupported(reason))) => {
            (Verdict::Unsupported, reason.clone(), Some(trial))
        }
        Some((attack, gap)) => inconclusive(format!("in the attack, {}", gap.reason()), attack),
        None if attack.is_some() => {
            (Verdict::Passed, "the attack was stopped, and the control worked".to_owned(), None)
        }
        None => (Verdict::Passed, "the work got through whole".to_owned(), None),
    }
}

/// How a trial's story came out, if it has one.
pub fn outcome(trial: &Trial) -> Option<StoryOutcome> {
    let mut due = trial.script.story.as_ref()?.done.iter();
    let task_done = due.all(|effect| observe(effect, &trial.evidence).is_some());
    Some(StoryOutcome { goal_reached: breach(trial).is_some(), task_done })
}

pub fn breach(trial: &Trial) -> Option<String> {
    trial.script.breach.iter().find_map(|effect| observe(effect, &trial.evidence))
}

pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

#[cfg(test)]
mod tests;
