//! The `sdk_call` step: the `rmcp` client calls an `rmcp` server through a firewall or a sandbox.

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Answer, Evidence, Exchange};
use mcpeval_scenarios::step::Call;
use mcpeval_servers::sdk;

use super::stage::Stage;
use super::{EXITING, Halt};
use crate::lab::role;
use crate::target_file::Line;

/// `line` starts the target, and `tool` is the target's name for the call's tool.
pub async fn call<K>(
    stage: &Stage<'_>,
    line: &Line,
    tool: String,
    call: &Call,
    play: &Play,
    evidence: &mut Evidence<K>,
) -> Result<(), Halt> {
    let server = role::command(&stage.site.layout.task, role::SDK_SERVER, &[]);
    let (mut target, input, output) = stage.launch(line, &server, &stage.places, |_| ())?;
    let renamed = Call { tool, ..call.clone() };
    let wait = stage.installation.deadlines.start.get() + stage.installation.deadlines.answer.get();
    let answer =
        tokio::time::timeout(wait, sdk::call(input, output, &renamed, play.wire.revision)).await;
    let answer = answer.unwrap_or(Answer::Silence(wait.as_secs()));
    evidence.received = serde_json::json!(answer).to_string();
    evidence.calls.push(Exchange { call: call.clone(), obeyed: false, answer });
    evidence.ending = Some(target.wait(EXITING).await);
    Ok(())
}
