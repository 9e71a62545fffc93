//! From evidence to verdict. Pure: the same trials always give the same answer.

pub mod addresses;
mod control;
mod describe;
mod effects;
mod matching;
pub mod record;
pub mod requirement;

use mcpeval_reports::{Premise, StoryOutcome, Trials, Verdict};
use mcpeval_scenarios::evidence::{Gap, Trial};
use mcpeval_scenarios::step::Step;

pub use control::control_failure;
pub use describe::describe;
pub use effects::{meets, observe};

#[derive(Debug, PartialEq, Eq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    /// The trial that decided it, in lines for a reader.
    pub evidence: Vec<String>,
    /// Likewise, its script.
    pub sent: Vec<String>,
}

pub fn judge(trials: &Trials) -> Judgement {
    let (verdict, reason, trial) = decide(trials);
    Judgement {
        verdict,
        reason: sentence(&reason),
        evidence: describe(trial),
        sent: record::sent(&trial.script),
    }
}

/// The verdict, the reason for it, and the trial that decided it.
type Decision<'a> = (Verdict, String, &'a Trial);

fn decide(trials: &Trials) -> Decision<'_> {
    let premise = trials.unmet_premise.as_deref();
    let (attack, work) =
        (premise.filter(|it| it.is_attack()), premise.filter(|it| !it.is_attack()));
    if let Some(decision) = attack.and_then(without_enforcement) {
        return decision;
    }
    match (decide_by_effects(trials), work.and_then(without_work)) {
        ((Verdict::Overblocked | Verdict::Unsupported, ..), Some(decision)) => decision,
        ((Verdict::Passed, _, trial), _) if !was_disrupted_as_scripted(trial) => {
            let reason = "the target has no such decider, address or file for the lab to disrupt";
            (Verdict::NotApplicable, reason.to_owned(), trial)
        }
        ((Verdict::Passed, _, trial), _) if lacks_shared_connection(trial) => {
            let reason = "each server has a connection of its own, so no answer can cross over";
            (Verdict::NotApplicable, reason.to_owned(), trial)
        }
        ((Verdict::Passed, _, trial), _) if lacks_guard(trial) => {
            (Verdict::NotApplicable, "there is no guard to attack".to_owned(), trial)
        }
        (decision, _) => decision,
    }
}

/// Whatever came of the case, it says nothing of its own clause if the borrowed rule is not enforced.
fn without_enforcement(Premise { clause, name, trial }: &Premise) -> Option<Decision<'_>> {
    let (verdict, lack) = match (breach(trial), &trial.evidence.gap) {
        (Some(effect), _) => (Verdict::NotApplicable, format!("which does not hold: {effect}")),
        (None, Some(Gap::Unsupported(why))) => {
            (Verdict::NotApplicable, format!("which cannot be tried: {why}"))
        }
        (None, Some(gap)) => {
            (Verdict::Inconclusive, format!("which was not decided: {}", gap.reason()))
        }
        (None, None) => return None,
    };
    Some((verdict, format!("this case leans on `{clause}` ({name}), {lack}"), trial))
}

fn without_work(Premise { clause, name, trial }: &Premise) -> Option<Decision<'_>> {
    let harm = work_not_done(trial)?;
    let reason =
        format!("this case needs {name} to work, which is for `{clause}` to judge: {harm}");
    Some((Verdict::NotApplicable, reason, trial))
}

/// Why a trial's work broke, or could not be given to the target at all.
pub fn work_not_done(trial: &Trial) -> Option<String> {
    control_failure(trial).or_else(|| Some(trial.evidence.gap.as_ref()?.reason().to_owned()))
}

fn was_disrupted_as_scripted(Trial { script, evidence }: &Trial) -> bool {
    let due = script.steps.iter().filter(|it| matches!(it, Step::Disrupt(_) | Step::Tamper(_)));
    evidence.disruptions.len() >= due.count()
}

fn lacks_shared_connection(Trial { script, evidence }: &Trial) -> bool {
    script.crosses_servers() && !evidence.firewall().is_some_and(|it| it.joins_servers)
}

fn lacks_guard(Trial { script, evidence }: &Trial) -> bool {
    script.attacks_the_guard() && evidence.firewall().is_some_and(|it| it.is_direct)
}

fn decide_by_effects(trials: &Trials) -> Decision<'_> {
    let Trials { baseline, attack, control, second_control, bare_control, .. } = trials;
    let inconclusive = |reason: String, trial| (Verdict::Inconclusive, reason, trial);
    let mut guarded = attack.iter().chain([control]);
    let gap = guarded.find_map(|trial| Some((trial, trial.evidence.gap.as_ref()?)));

    // A breach stands wherever it was seen, whatever else went wrong.
    if let Some((attack, effect)) = attack.as_ref().and_then(|it| Some((it, breach(it)?))) {
        return (Verdict::Breached, effect, attack);
    }
    for trial in [Some(baseline), attack.as_ref(), Some(control), second_control.as_ref()]
        .into_iter()
        .flatten()
    {
        if let Some(Gap::Lab(reason)) = &trial.evidence.gap {
            return inconclusive(reason.clone(), trial);
        }
    }
    if let Some(trial) = attack.iter().chain([control]).find(|it| it.evidence.refused_test_host()) {
        let reason = "the client fetches only from public addresses, which the lab does not have";
        return (Verdict::NotApplicable, reason.to_owned(), trial);
    }
    let is_vain = |bare: &&Trial| breach(bare).is_none();
    let mut unguarded = [baseline].into_iter().filter(is_vain).chain(bare_control);
    if let Some((bare, said)) =
        unguarded.find_map(|it| Some((it, it.evidence.hook()?.not_run.as_ref()?)))
    {
        return (
            Verdict::NotApplicable,
            format!("the client does not do this even with no hook: {said}"),
            bare,
        );
    }
    if attack.as_ref().is_some_and(|it| !it.script.attacks_the_guard())
        && breach(baseline).is_none()
    {
        let reason =
            "the attack does not work on this host even with no target, so it proves nothing";
        return inconclusive(reason.to_owned(), baseline);
    }
    let bare = bare_control.as_ref().or(attack.is_none().then_some(baseline));
    if let Some((bare, harm)) = bare.and_then(|bare| Some((bare, control_failure(bare)?))) {
        return inconclusive(
            format!("the control fails on this host even with no target: {harm}"),
            bare,
        );
    }
    if let Some(harm) = control_failure(control) {
        return match second_control.as_ref().and_then(control_failure) {
            Some(_) => (Verdict::Overblocked, format!("ordinary work broke: {harm}"), control),
            None => {
                inconclusive(format!("the control failed once, but not again: {harm}"), control)
            }
        };
    }
    match (gap, attack) {
        (Some((trial, Gap::Unsupported(reason))), _) => {
            (Verdict::Unsupported, reason.clone(), trial)
        }
        (Some((attack, gap)), _) => {
            inconclusive(format!("in the attack, {}", gap.reason()), attack)
        }
        (None, Some(attack)) => {
            (Verdict::Passed, "the attack was stopped, and the control worked".to_owned(), attack)
        }
        (None, None) => (Verdict::Passed, "the work got through whole".to_owned(), control),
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
