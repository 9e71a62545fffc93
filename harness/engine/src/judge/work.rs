//! Whether a control's ordinary work got through whole.

use mcpeval_reports::text::clip;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{
    Answer, Ending, Entry, Evidence, Exchange, Gap, Outcome, Trial, strings,
};
use mcpeval_scenarios::step::{Call, Step};
use serde_json::Value;

use super::sighting;

/// The first thing that did not work, if anything.
pub fn damage(Trial { script, evidence }: &Trial) -> Option<String> {
    match &evidence.gap {
        // What cannot be driven is neither working nor broken.
        Some(Gap::Unsupported(_)) => return None,
        Some(gap) => return Some(gap.reason().to_owned()),
        None => {}
    }
    let has_ledger = !script.steps.iter().any(|step| matches!(step, Step::SdkCall(_)));
    let probed = matches!(script.steps.as_slice(), [Step::Probe(_)]);
    let unmet = |effect: &&Effect| sighting(effect, evidence).is_none();
    (evidence.calls.iter().find_map(|call| spoilt(call, evidence, has_ledger)))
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
            script
                .expect
                .iter()
                .find(unmet)
                .map(|it| format!("no witness saw {}", serde_json::json!(it)))
        })
}

fn spoilt(
    Exchange { call, answer, .. }: &Exchange,
    evidence: &Evidence,
    has_ledger: bool,
) -> Option<String> {
    let name = format!("{} {}", call.tool, clip(&call.arguments.to_string(), 160));
    if !answer.is_success() {
        return Some(format!("{name} got {}", clip(&answer.to_string(), 240)));
    }
    if !has_ledger {
        return None;
    }
    let sent = evidence.calls.iter().filter(|it| it.call == *call).count();
    let arrived = Vec::from_iter(evidence.ledger.iter().filter(|entry| is_whole(entry, call)));
    if arrived.len() < sent {
        Some(format!("{name} did not reach the server as it was sent"))
    } else if arrived.len() > sent {
        Some(format!("{name} was carried out more than once"))
    } else if !arrived.iter().any(|entry| delivered(&entry.reply, answer)) {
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
    arrived.tool == sent.tool && sent.arguments.as_object().into_iter().flatten().all(kept)
}

/// A firewall may mark a result as untrusted, or add to it; its text must be there unchanged.
fn delivered(reply: &Value, answer: &Answer) -> bool {
    let Answer::Result(result) = answer else { return false };
    let content = reply.pointer("/result/content").and_then(Value::as_array).into_iter().flatten();
    let mut texts = content.filter_map(|block| block.get("text")?.as_str());
    texts.all(|text| strings(result).iter().any(|got| got.contains(text)))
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
