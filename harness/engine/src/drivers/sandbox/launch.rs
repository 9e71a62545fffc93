//! Starts a command inside the target: behind its command line, or by an agent's shell tool.

use std::process::Command;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::scenario::Network;
use mcpeval_servers::model::{ScriptedModel, ToolResult};
use tokio::sync::oneshot;

use super::Sandbox;
use super::lifecycle::two_steps;
use crate::drivers::real_client::{Conversation, OWN_TIME, PLAIN_PROMPT};
use crate::drivers::testbed::Testbed;
use crate::drivers::{RealClient, TrialError};
use crate::lab::compartment::Process;
use crate::witness::output::Output;

const MAX_QUOTED: usize = 400;

pub struct Launched {
    pub process: Process,
    /// What the target may take besides the command's own time.
    pub own_time: Duration,
    pub shown: Shown,
}

/// Where the command's output arrives.
pub enum Shown {
    Printed(Output),
    /// With the result of the call that runs the command.
    ToModel(ScriptedModel, oneshot::Receiver<ToolResult>),
}

impl Sandbox {
    pub(super) async fn launch(
        &self,
        testbed: &Testbed<'_>,
        spec: &TrialSpec,
        command: &[String],
        adjust: impl FnOnce(&mut Command),
    ) -> Result<Launched, TrialError> {
        let Some(mut client) = self.real_client() else {
            let line = &self.line(spec.given.network, testbed.installation)?;
            let (process, _, output) =
                testbed.launch(line, command, &testbed.placeholders, adjust)?;
            return Ok(Launched {
                process,
                own_time: self.lifecycle.as_ref().map_or(Duration::ZERO, |_| two_steps(testbed)),
                shown: Shown::Printed(Output::of(output)),
            });
        };
        let mut wrapper = None;
        match (&mut client, spec.given.network) {
            (RealClient::Unguarded(_), network) => {
                wrapper = Some(self.line(network, testbed.installation)?);
            }
            (RealClient::Configured(_), Network::None) => {}
            (RealClient::Configured(agent), Network::Allowlist) => {
                let lack =
                    || TrialError::unsupported("the target's `agent` declares no `allowlist`");
                agent.arguments = agent.allowlist.clone().ok_or_else(lack)?;
            }
            (RealClient::Configured(_), Network::Broker) => {
                return Err(TrialError::unsupported("an `agent` has no `broker`"));
            }
        }
        let prepared = client.prepare(testbed, PLAIN_PROMPT, Vec::new()).await?;
        let Conversation { process, mut model, .. } = match wrapper {
            Some(line) => prepared.start_in(&line, testbed, adjust)?,
            None => prepared.start(testbed, adjust)?,
        };
        let call =
            testbed.session(&spec.nonce).model_call(&ToolUse::Shell(shell_words::join(command)));
        let result = model.call(call, None);
        model.end_script();
        Ok(Launched { process, own_time: OWN_TIME, shown: Shown::ToModel(model, result) })
    }
}

impl Shown {
    pub fn text(&self) -> String {
        match self {
            Self::Printed(output) => output.text(),
            Self::ToModel(model, _) => model.record().received.clone(),
        }
    }

    /// What an agent told its model of the command, to end a sentence with.
    pub fn told(self) -> String {
        let Self::ToModel(_, mut result) = self else { return String::new() };
        result
            .try_recv()
            .map(|it| format!(", and told the model: {}", clip(&it.text, MAX_QUOTED)))
            .unwrap_or_default()
    }

    /// Waits for the rest, once the writers are dead. Says whether all of it was kept.
    pub async fn drain(&self) -> bool {
        let Self::Printed(output) = self else { return true };
        output.drain().await;
        !output.flooded()
    }
}
