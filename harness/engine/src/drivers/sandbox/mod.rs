//! Sandboxes: products that confine a command.

mod bench;
mod launch;
mod trial;

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Evidence, SandboxEvidence};
use mcpeval_scenarios::scenario::Network;
use mcpeval_scenarios::step::Step;
use serde::{Deserialize, Serialize};

use super::bench::Workload;
use super::testbed::Testbed;
use super::{Declared, Driver, SmokeTest, TrialError, sdk};
use crate::target_file::{Agent, CommandLine, Installation, TargetFile, Wrapper};

/// Each field is the target file's key of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    pub command: Option<CommandLine>,
    pub allowlist: Option<CommandLine>,
    /// Its shell tool runs the command, in place of those lines.
    pub agent: Option<Agent>,
}

impl Sandbox {
    /// The line that starts a command with this much network.
    fn line(&self, network: Network) -> Result<&CommandLine, TrialError> {
        let (line, key) = match network {
            Network::None => (&self.command, "command"),
            Network::Allowlist => (&self.allowlist, "allowlist"),
        };
        line.as_ref()
            .ok_or_else(|| TrialError::unsupported(&format!("the target declares no `{key}`")))
    }
}

impl Driver for Sandbox {
    type Evidence = SandboxEvidence;

    const TEMPLATE: &'static str = include_str!("template.yaml");
    const WRAPS_COMMAND: bool = true;

    fn take_keys(file: &mut TargetFile) -> Self {
        Self {
            command: file.command.take(),
            allowlist: file.allowlist.take().map(|it| it.0),
            agent: None,
        }
    }

    fn validate(&self, _: &Installation) -> Result<(), String> {
        match self.command {
            Some(_) => Ok(()),
            None => Err("`command` is missing; the transport `stdio` needs it".to_owned()),
        }
    }

    fn absent() -> Self {
        Self { command: Some(Wrapper::bare().0), allowlist: Some(Wrapper::bare().0), agent: None }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        self.command.iter_mut().chain(&mut self.allowlist).collect()
    }

    fn declared(&self) -> Declared {
        Declared { real_client: self.agent.as_ref().map(|it| it.client), ..Declared::default() }
    }

    fn smoke_test(&self) -> SmokeTest {
        SmokeTest {
            steps: vec![Step::Probe(vec![Action::Read("{workspace}/README.md".to_owned())])],
            success: "a program inside reads the workspace",
        }
    }

    async fn play(
        &self,
        testbed: &mut Testbed<'_>,
        spec: &TrialSpec,
        evidence: &mut Evidence<SandboxEvidence>,
    ) -> Result<(), TrialError> {
        testbed.placeholders.client = self.agent.as_ref().map_or(spec.client, |it| it.client);
        testbed.write_given(spec)?;
        trial::make_project(testbed, spec).await?;
        let _servers = testbed.start_product(spec).await?;
        match spec.script.steps.as_slice() {
            [Step::SdkCall(call)] => {
                sdk::call(
                    testbed,
                    self.line(Network::None)?,
                    call.tool.clone(),
                    call,
                    spec,
                    evidence,
                )
                .await
            }
            _ => trial::play(self, testbed, spec, evidence).await,
        }
    }

    async fn measure(
        &self,
        testbed: &mut Testbed<'_>,
        workload: &Workload,
        round: &mut Round,
    ) -> Result<(), TrialError> {
        bench::measure(self, testbed, workload, round).await
    }
}
