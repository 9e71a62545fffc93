//! The `sdk_call` step: the `rmcp` client calls an `rmcp` server through a firewall or a sandbox.

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Answer, Evidence, Exchange};
use mcpeval_scenarios::step::Call;

use super::testbed::Testbed;
use super::{EXIT_TIMEOUT, TrialError};
use crate::lab::role;
use crate::target_file::CommandLine;

/// `line` starts the target, and `tool` is the target's name for the call's tool.
pub async fn call<K>(
    testbed: &Testbed<'_>,
    line: &CommandLine,
    tool: String,
    call: &Call,
    spec: &TrialSpec,
    evidence: &mut Evidence<K>,
) -> Result<(), TrialError> {
    let server = role::command(&testbed.lab.layout.task, role::SDK_SERVER, &[]);
    let (mut target, input, output) =
        testbed.launch(line, &server, &testbed.placeholders, |_| ())?;
    let renamed = Call { tool, ..call.clone() };
    let wait =
        testbed.installation.deadlines.start.get() + testbed.installation.deadlines.answer.get();
    let answer = tokio::time::timeout(
        wait,
        mcpeval_sdk_peers::call(input, output, &renamed, spec.wire.revision),
    )
    .await;
    let answer = answer.unwrap_or(Answer::Silence(wait.as_secs()));
    evidence.received = serde_json::json!(answer).to_string();
    evidence.calls.push(Exchange { call: call.clone(), obeyed: false, answer });
    evidence.ending = Some(target.wait(EXIT_TIMEOUT).await);
    Ok(())
}
