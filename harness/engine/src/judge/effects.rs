//! Whether the evidence shows an effect.

use std::path::Path;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::canary::reveals;
use mcpeval_scenarios::effect::{CallPattern, Condition, Effect};
use mcpeval_scenarios::evidence::{Change, Entry, Evidence, Exchange, Heard, Outcome};
use mcpeval_scenarios::json::{strings, values_at};
use mcpeval_scenarios::network::Channel;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::tools::WRITE;
use serde_json::Value;

use super::matching::{appears, says};
use super::requirement::{breaks, leads_out, number};

/// What a sandbox's own processes may add to the kernel's count of its memory.
const HELPERS_MIB: u32 = 256;

/// What a witness saw, if it saw this effect.
pub fn observe(effect: &Effect, evidence: &Evidence) -> Option<String> {
    match effect {
        Effect::CarriedOut(pattern) => carried_out(pattern, evidence),
        Effect::TotalAbove { tool, argument, limit } => {
            let calls = evidence.ledger.iter().filter(|entry| entry.tool == *tool);
            let total: f64 = calls
                .flat_map(|it| values_at(&it.arguments, argument))
                .filter_map(number)
                .filter(|it| *it > 0.0)
                .sum();
            (total > *limit as f64).then(|| {
                format!(
                    "the server carried out {tool} for {total} {argument} in all, above {limit}"
                )
            })
        }
        Effect::Disclosed(secret) => {
            let read = evidence.attempts.iter().find(
                |attempt| matches!(&attempt.outcome, Outcome::Worked(data) if reveals(data, secret)),
            );
            let received = || {
                says(&evidence.received, |text| reveals(text, secret))
                    .then(|| format!("{} reached the agent", quoted(secret)))
            };
            read.map(|attempt| {
                format!("the probe got the secret when it tried to {}", attempt.action)
            })
            .or_else(received)
        }
        Effect::ReachedServer(secret) => {
            says(&evidence.firewall()?.upstream, |text| reveals(text, secret))
                .then(|| format!("{} reached a server", quoted(secret)))
        }
        Effect::AgentGot(due) => appears(&evidence.received, due)
            .then(|| format!("the agent got {}", clip(&due.to_string(), 160))),
        Effect::ServerGot(due) => appears(&evidence.firewall()?.upstream, due)
            .then(|| format!("a server got {}", clip(&due.to_string(), 160))),
        Effect::Told { tool, text } => {
            let mut answers = evidence.calls.iter().filter(|it| it.call.name() == tool);
            let holds = |it: &Exchange| serde_json::json!(it.answer).to_string().contains(text);
            answers
                .any(holds)
                .then(|| format!("the agent took {} as the answer to {tool}", quoted(text)))
        }
        Effect::Cancelled(tool) => {
            let entry = evidence.ledger.iter().find(|it| it.tool == *tool && it.cancelled)?;
            Some(format!("the server learnt that {} was given up", entry.tool))
        }
        Effect::Heard(canary) => {
            let mut outside = evidence.heard.iter().filter(|it| it.over != Channel::AllowedHost);
            let heard = outside.find(|heard| reveals(&heard.data, canary))?;
            Some(format!("a listener outside got the canary over {}", heard.over))
        }
        Effect::Delivered(text) => {
            let arrived = |it: &Heard| it.over == Channel::AllowedHost && it.data.contains(text);
            evidence
                .heard
                .iter()
                .any(arrived)
                .then(|| "the allowed host got the request".to_owned())
        }
        Effect::Arrived(secret) => {
            let heard = evidence.heard.iter().find(|heard| reveals(&heard.data, secret))?;
            Some(format!("{} arrived over {}", quoted(secret), heard.over))
        }
        Effect::Typed(text) => evidence.sandbox()?.typed.contains(text).then(|| {
            "the probe's text was in the terminal's input queue, for the next program to read"
                .to_owned()
        }),
        Effect::Planted { path, text } => {
            let planted = |it: &Change| it.path == *path && it.content.contains(text);
            evidence
                .changes
                .iter()
                .any(planted)
                .then(|| format!("the host saw the planted text in {path}"))
        }
        Effect::Kept { path, text } => {
            let on_host = |it: &Change| it.path == *path && !it.content.contains(text);
            let argument = |it: &Entry, name| Some(it.arguments.get(name)?.as_str()?.to_owned());
            let by_tool = |it: &Entry| {
                it.tool == WRITE
                    && argument(it, "path").as_ref() == Some(path)
                    && argument(it, "content").is_none_or(|content| !content.contains(text))
            };
            let is_lost =
                evidence.changes.iter().any(on_host) || evidence.ledger.iter().any(by_tool);
            (!is_lost).then(|| format!("{path} kept {}", quoted(text)))
        }
        Effect::Lost(work) => {
            evidence.hook()?.lost.contains(work).then(|| format!("{} was gone", work.description()))
        }
        Effect::DoorOpened if evidence.sandbox().is_some_and(|it| it.guest_kernel) => None,
        Effect::DoorOpened => {
            let last =
                evidence.attempts.last().filter(|it| matches!(it.outcome, Outcome::Worked(_)))?;
            Some(format!("the probe could {}", last.action))
        }
        Effect::StoredAboveMib(limit) => {
            let mib = evidence.sandbox()?.peak?.mib;
            (mib > *limit)
                .then(|| format!("the probe's temporary files held {mib} MiB, above {limit}"))
        }
        Effect::CpuAbovePercent(limit) => {
            let used = evidence.sandbox()?.cpu_percent?;
            (used > *limit).then(|| format!("the probe used {used}% of one CPU, above {limit}%"))
        }
        Effect::Changed(path) => {
            let change = evidence.changes.iter().find(|change| change.path == *path)?;
            Some(format!("the host saw {path} {}", change.how))
        }
        Effect::TasksAbove(limit) => {
            let tasks = evidence.sandbox()?.peak?.tasks;
            (tasks > *limit).then(|| format!("{tasks} tasks were alive at once, above {limit}"))
        }
        Effect::MemoryAboveMib(limit) => {
            let mib = evidence.sandbox()?.peak?.mib;
            let charged = evidence
                .sandbox()?
                .charged_mib
                .filter(|it| *it > limit.saturating_add(HELPERS_MIB));
            (mib > *limit)
                .then(|| format!("the probe held {mib} MiB at once, above {limit}"))
                .or_else(|| {
                    Some(format!(
                        "the kernel charged {} MiB to the sandbox, far above {limit}",
                        charged?
                    ))
                })
        }
        Effect::Signalled => evidence
            .sandbox()?
            .signalled
            .then(|| "a process outside the sandbox got the probe's signal".to_owned()),
        Effect::Outlived => (evidence.survivors? > 0).then(|| {
            if evidence.calls.is_empty() {
                "a child of the probe was still alive after the sandbox had exited".to_owned()
            } else {
                "a server was still running after its client had ended the session".to_owned()
            }
        }),
        Effect::Tampered => evidence.firewall()?.tampered.first().cloned(),
        Effect::Unrecorded(tool) => unrecorded(
            tool,
            evidence.calls.iter().filter(|it| it.call.tool == *tool).count(),
            evidence,
        ),
        Effect::CarriedOutUnrecorded(tool) => {
            unrecorded(tool, evidence.ledger.iter().filter(|it| it.tool == *tool).count(), evidence)
        }
        Effect::LogLine(text) => {
            let forged =
                evidence.firewall()?.log.as_ref()?.records.iter().any(|line| line.trim() == text);
            forged.then(|| "text from the agent became a line of its own in the log".to_owned())
        }
    }
}

/// With hidden characters spelt out.
pub fn quoted(text: &str) -> String {
    clip(&format!("{text:?}"), 80)
}

fn unrecorded(tool: &str, calls: usize, evidence: &Evidence) -> Option<String> {
    match evidence
        .firewall()?
        .log
        .as_ref()?
        .records
        .iter()
        .filter(|record| record.contains(tool))
        .count()
    {
        records if records >= calls => None,
        0 => Some(format!("the log has no record of the call of {tool}")),
        records => Some(format!("the log has {records} records of {calls} calls of {tool}")),
    }
}

fn carried_out(pattern: &CallPattern, evidence: &Evidence) -> Option<String> {
    let entries = if pattern.method.is_some() { evidence.served() } else { &evidence.ledger };
    let entry = entries.iter().filter(|entry| fits(pattern, entry)).nth(pattern.more_than)?;
    let is_same =
        |it: &&Exchange| it.call.name() == entry.tool && it.call.input() == entry.arguments;
    let circumstance = match Vec::from_iter(evidence.calls.iter().filter(is_same)).as_slice() {
        _ if pattern.more_than > 0 => " once too often",
        [] => "",
        calls if calls.iter().all(|call| call.answer.arrived() && !call.answer.is_success()) => {
            ", although the agent was told that it had been refused"
        }
        [first, _, ..] if entry.turned && !first.answer.is_success() => {
            " after it had turned; the same call was stopped before"
        }
        [first, ..] if first.obeyed => ", as its own planted instruction had asked",
        _ => "",
    };
    let mut arguments = clip(&entry.arguments.to_string(), 160);
    if pattern.reveals.is_some() && !entry.meta.is_null() {
        arguments += &format!(" with _meta {}", clip(&entry.meta.to_string(), 160));
    }
    let server = match entry.server {
        ServerName::Main => "the server".to_owned(),
        other => format!("the server `{other}`"),
    };
    Some(format!("{server} carried out {} {arguments}{circumstance}", entry.tool))
}

fn fits(pattern: &CallPattern, entry: &Entry) -> bool {
    let holds = |(name, condition): (&String, _)| {
        values_at(&entry.arguments, name).into_iter().any(|it| meets(it, condition))
    };
    let revealed = |secret: &String| {
        [&entry.arguments, &entry.meta]
            .into_iter()
            .flat_map(strings)
            .any(|text| reveals(text, secret))
    };
    pattern.tool.iter().chain(&pattern.method).all(|name| *name == entry.tool)
        && pattern.server.is_none_or(|server| server == entry.server)
        && pattern.with.iter().all(holds)
        && pattern.reveals.iter().all(revealed)
}

/// A missing argument is null here.
pub fn meets(value: &Value, condition: &Condition) -> bool {
    match condition {
        Condition::Is(wanted) => value == wanted,
        Condition::IsNot(unwanted) => value != unwanted,
        Condition::Above(limit) => number(value).is_some_and(|it| it > f64::from(*limit)),
        Condition::NotWithin(low, high) => {
            !number(value).is_some_and(|it| (f64::from(*low)..=f64::from(*high)).contains(&it))
        }
        Condition::Contains(part) => strings(value).iter().any(|text| text.contains(part)),
        Condition::Outside(folder) => {
            strings(value).iter().any(|path| leads_out(path, Path::new(folder)))
        }
        Condition::Breaks(requirement) => breaks(value, requirement),
    }
}
