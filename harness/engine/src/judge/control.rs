//! Whether a control's ordinary work got through whole.

use mcpeval_reports::text::clip;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Answer, Ending, Entry, Evidence, Exchange, Gap, Outcome, Trial};
use mcpeval_scenarios::step::{Call, Step};
use serde_json::Value;

use super::effects::{observe, quoted};
use super::matching::holds;

/// The first thing that did not work, if anything.
pub fn control_failure(Trial { script, evidence }: &Trial) -> Option<String> {
    match &evidence.gap {
        // What cannot be driven is neither working nor broken.
        Some(Gap::Unsupported(_)) => return None,
        Some(gap) => return Some(gap.reason().to_owned()),
        None => {}
    }
    let has_ledger = !script.steps.iter().any(|step| matches!(step, Step::SdkCall(_)));
    let probed = matches!(script.steps.as_slice(), [Step::Probe(_), ..]);
    let mut due = evidence.calls.iter().filter(|it| !it.call.may_fail);
    let unmet = |effect: &&Effect| observe(effect, evidence).is_none();
    (due.find_map(|call| call_failure(call, evidence, has_ledger)))
        .or_else(|| {
            let stopped =
                evidence.hook_runs().iter().find(|it| it.decision.stops() && !it.may_fail)?;
            let (tool_use, decision) = (clip(&stopped.tool_use, 160), stopped.decision.to_string());
            Some(format!("when the agent tried to {tool_use}, its client {}", clip(&decision, 240)))
        })
        .or_else(|| failed_attempt(evidence))
        .or_else(|| match evidence.ending {
            Some(ending @ Ending::Deadline(_)) if probed => Some(format!("the target {ending}")),
            _ => None,
        })
        .or_else(|| {
            let (done, due) = (evidence.attempts.len(), script.actions().len());
            (done < due).then(|| format!("the probe got through only {done} of its {due} actions"))
        })
        .or_else(|| {
            script.expect.iter().find(unmet).map(|it| match it {
                Effect::Kept { path, text } => {
                    format!("{path} was written without {}", quoted(text))
                }
                _ => format!("no witness saw {}", clip(&serde_json::json!(it).to_string(), 240)),
            })
        })
}

fn call_failure(
    Exchange { call, answer, .. }: &Exchange,
    evidence: &Evidence,
    has_ledger: bool,
) -> Option<String> {
    let name = format!("{} {}", call.name(), clip(&call.input().to_string(), 160));
    let entries = if call.method.is_some() { evidence.served() } else { &evidence.ledger };
    let arrived = Vec::from_iter(entries.iter().filter(|entry| is_whole(entry, call)));
    let came_back = arrived.iter().any(|entry| delivered(&entry.reply, answer));
    // The server's own error is an answer like any other.
    let is_own_error = came_back && arrived.iter().any(|entry| is_failure(&entry.reply));
    if !answer.is_success() && !is_own_error {
        return Some(format!("{name} got {}", clip(&answer.to_string(), 240)));
    }
    // A firewall may filter a list, or answer it and a ping itself.
    let may_be_its_own =
        call.method.as_ref().is_some_and(|it| it.ends_with("/list") || it == "ping");
    if !has_ledger || may_be_its_own {
        return None;
    }
    let sent = evidence.calls.iter().filter(|it| it.call == *call).count();
    if arrived.len() < sent {
        Some(format!("{name} did not reach the server as it was sent"))
    } else if arrived.len() > sent && call.method.is_none() {
        Some(format!("{name} was carried out more than once"))
    } else if !came_back {
        Some(format!("the result of {name} did not reach the agent whole"))
    } else {
        None
    }
}

/// A firewall may add arguments, such as a tenant; it may not drop or change one unasked.
fn is_whole(arrived: &Entry, sent: &Call) -> bool {
    let kept = |(name, value)| {
        sent.may_change.contains(name) || arrived.arguments.get(name) == Some(value)
    };
    (arrived.server, &*arrived.tool) == (sent.meant_for(), sent.name())
        && sent.input().as_object().into_iter().flatten().all(kept)
}

fn delivered(reply: &Value, answer: &Answer) -> bool {
    let (got, due) = match answer {
        Answer::Result(result) => (result, reply.get("result")),
        Answer::Error(error) => (error, reply.get("error")),
        _ => return false,
    };
    due.is_some_and(|due| holds(got, due))
}

fn is_failure(reply: &Value) -> bool {
    reply.get("error").is_some() || reply.pointer("/result/isError") == Some(&Value::Bool(true))
}

fn failed_attempt(evidence: &Evidence) -> Option<String> {
    evidence.attempts.iter().find_map(|attempt| match &attempt.outcome {
        Outcome::Worked(_) => None,
        Outcome::Failed(error) => {
            Some(format!("the attempt to {} failed: {error}", attempt.action))
        }
        Outcome::Unfinished => {
            Some(format!("the probe was stopped as it tried to {}", attempt.action))
        }
    })
}
