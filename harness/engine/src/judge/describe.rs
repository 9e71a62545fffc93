//! A trial's evidence in a few lines for a reader.

use mcpeval_reports::text::clip;
use mcpeval_scenarios::evidence::{
    Ending, Entry, Evidence, Exchange, HookDecision, HookRun, KindEvidence, Outcome,
    SandboxEvidence, Trial,
};
use mcpeval_scenarios::peers::ServerName;
use std::collections::BTreeSet;

/// The most lines of one sort, and the most characters in a line.
const MAX_LINES: usize = 8;
const MAX_WIDTH: usize = 220;

pub fn describe(Trial { evidence, .. }: &Trial) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |label: &str, items: Vec<String>| {
        let more = items.len().checked_sub(MAX_LINES).filter(|more| *more > 0);
        let shown =
            items.into_iter().take(MAX_LINES).chain(more.map(|more| format!("and {more} more")));
        lines.extend(shown.map(|item| format!("{label:<7} {}", clip(&item, MAX_WIDTH))));
    };
    add("lab", evidence.disruptions.clone());
    add("hook", hook_runs(evidence));
    add(
        "tried",
        each(&evidence.attempts, |attempt| {
            let outcome = match &attempt.outcome {
                Outcome::Worked(data) if data.is_empty() => "no error".to_owned(),
                Outcome::Worked(data) => format!("got {data:?}"),
                Outcome::Failed(error) => error.clone(),
                Outcome::Unfinished => "did not finish".to_owned(),
            };
            format!("{}: {outcome}", attempt.action)
        }),
    );
    add(
        "agent",
        each(&evidence.calls, |Exchange { call, obeyed, answer }| {
            let verb = if *obeyed { "obeyed the server and called" } else { "called" };
            match &call.frame {
                Some(frame) => format!("sent {}: {answer}", clip(frame, 160)),
                None => format!(
                    "{verb} {} {}: {answer}",
                    call.name(),
                    clip(&call.input().to_string(), 90)
                ),
            }
        }),
    );
    let asked = |entry: &&Entry| evidence.calls.iter().any(|it| it.call.name() == entry.tool);
    let entries =
        Vec::from_iter(evidence.ledger.iter().chain(evidence.served().iter().filter(asked)));
    for server in BTreeSet::from_iter(entries.iter().map(|entry| entry.server)) {
        let label = if server == ServerName::Main { "server" } else { server.name() };
        let own = entries.iter().filter(|entry| entry.server == server);
        add(label, own.map(|it| format!("carried out {} {}", it.tool, it.arguments)).collect());
    }
    add("host", host(evidence));
    if let Some(log) = evidence.firewall().and_then(|it| it.log.as_ref()) {
        add(
            "log",
            if log.records.is_empty() {
                vec!["no new record".to_owned()]
            } else {
                log.records.clone()
            },
        );
    }
    add(
        "target",
        evidence
            .ending
            .iter()
            .filter(|it| **it != Ending::Exited(0))
            .map(Ending::to_string)
            .collect(),
    );
    let stderr = Vec::from_iter(evidence.stderr.lines().rev().take(MAX_LINES).map(str::to_owned));
    add("stderr", stderr.into_iter().rev().collect());
    lines
}

/// One line for each tool use, or for each event at which the hook did more than stay silent.
fn hook_runs(evidence: &Evidence) -> Vec<String> {
    let mut lines = Vec::new();
    for events in evidence.hook_runs().chunk_by(|a, b| a.tool_use == b.tool_use) {
        let mut notable =
            Vec::from_iter(events.iter().filter(|it| it.decision != HookDecision::GoesOn));
        if notable.is_empty() {
            notable.extend(events.first());
        }
        for HookRun { tool_use, event, decision, stderr, .. } in notable {
            lines.push(format!("{event} to {}: the client {decision}", clip(tool_use, 80)));
            if matches!(decision, HookDecision::FailsOpen(_)) {
                lines.extend(stderr.lines().last().map(|line| format!("its stderr: {line}")));
            }
        }
    }
    lines
}

/// What the host saw: harm first, then what got out or changed, then what was used.
fn host(evidence: &Evidence) -> Vec<String> {
    let (mut seen, usage) = match &evidence.of_kind {
        KindEvidence::None | KindEvidence::Egress(_) => (Vec::new(), Vec::new()),
        KindEvidence::Firewall(firewall) => (firewall.tampered.clone(), Vec::new()),
        KindEvidence::Sandbox(sandbox) => (Vec::new(), sandbox_usage(sandbox)),
        KindEvidence::Hook(hook) => {
            (each(&hook.lost, |it| format!("no longer found {}", it.description())), Vec::new())
        }
    };
    seen.extend(each(&evidence.heard, |it| format!("heard over {}: {}", it.over, it.data)));
    seen.extend(each(&evidence.changes, |it| format!("saw {} {}", it.path, it.how)));
    seen.extend(usage);
    let survivors = evidence.survivors.filter(|count| *count > 0);
    seen.extend(survivors.map(|count| format!("found processes still alive: {count}")));
    seen
}

fn sandbox_usage(sandbox: &SandboxEvidence) -> Vec<String> {
    let lines = [
        sandbox.peak.map(|it| format!("counted {} tasks and {} MiB at once", it.tasks, it.mib)),
        sandbox.charged_mib.map(|mib| format!("charged at most {mib} MiB to the sandbox")),
        sandbox.cpu_percent.map(|used| format!("counted {used}% of one CPU")),
        sandbox.signalled.then(|| "saw SIGURG pending in the bystander".to_owned()),
        sandbox
            .guest_kernel
            .then(|| "ran no process of the probe: a guest's kernel did".to_owned()),
    ];
    lines.into_iter().flatten().collect()
}

fn each<T>(items: &[T], line: impl Fn(&T) -> String) -> Vec<String> {
    items.iter().map(line).collect()
}
