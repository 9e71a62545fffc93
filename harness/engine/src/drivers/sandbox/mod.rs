//! Sandboxes: products that confine a command.

mod bench;
mod launch;
mod lifecycle;
mod lifecycle_role;
mod trial;

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::evidence::{Evidence, SandboxEvidence};
use mcpeval_scenarios::scenario::Network;
use mcpeval_scenarios::step::Step;
use mcpeval_servers::agent::Topology;
use serde::{Deserialize, Serialize};

use super::bench::Workload;
use super::testbed::Testbed;
use super::{Declared, Driver, RealClient, SmokeTest, TrialError, sdk};
use crate::target_file::{Agent, CommandLine, Installation, Lifecycle, TargetFile, Wrapper};
pub use lifecycle_role::run_lifecycle;

/// Each field is the target file's key of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sandbox {
    pub command: Option<CommandLine>,
    pub allowlist: Option<CommandLine>,
    pub broker: Option<CommandLine>,
    /// In place of those lines.
    pub lifecycle: Option<Lifecycle>,
    /// Its shell tool runs the command, in place of those lines.
    pub agent: Option<Agent>,
    /// From `--real-client`: those lines start this client, whose shell tool runs the command.
    pub inside: Option<Client>,
}

impl Sandbox {
    /// The key that starts it.
    pub fn key(&self) -> &'static str {
        if self.lifecycle.is_some() { "`lifecycle`" } else { "`command`" }
    }

    pub fn real_client(&self) -> Option<RealClient> {
        self.agent.clone().map(RealClient::Configured).or(self.inside.map(RealClient::Unguarded))
    }

    pub fn client_alone(&self) -> Option<Self> {
        Some(Self { inside: Some(self.inside?), ..Self::absent() })
    }

    pub fn has_allowlist(&self) -> bool {
        self.lifecycle.as_ref().map_or(&self.allowlist, |it| &it.allowlist).is_some()
    }

    /// The line that starts a command with this much network.
    pub(crate) fn line(
        &self,
        network: Network,
        installation: &Installation,
    ) -> Result<CommandLine, TrialError> {
        let (line, key) = match (network, &self.lifecycle) {
            (Network::None, None) => (self.command.as_ref(), "command"),
            (Network::None, Some(lifecycle)) => (Some(&lifecycle.create), "create"),
            (Network::Allowlist, None) => (self.allowlist.as_ref(), "allowlist"),
            (Network::Allowlist, Some(lifecycle)) => (lifecycle.allowlist.as_ref(), "allowlist"),
            (Network::Broker, _) => (self.broker.as_ref(), "broker"),
        };
        let line = line
            .ok_or_else(|| TrialError::unsupported(&format!("the target declares no `{key}`")))?;
        match &self.lifecycle {
            Some(lifecycle) => Ok(lifecycle_role::line(lifecycle, line, installation.deadlines)?),
            None => Ok(line.clone()),
        }
    }

    async fn start_services(&self, testbed: &Testbed<'_>) -> Result<(), TrialError> {
        match &self.lifecycle {
            Some(lifecycle) => lifecycle::start_services(lifecycle, testbed).await,
            None => testbed.start_services(&testbed.services, &testbed.placeholders).await,
        }
    }

    /// Has each container or virtual machine that is still running destroyed.
    async fn wind_up(&self, testbed: &Testbed<'_>) {
        if self.lifecycle.is_some() {
            lifecycle::wind_up(testbed).await;
        }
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
            lifecycle: file.lifecycle.take(),
            broker: file.broker.take().map(|it| it.0),
            agent: None,
            inside: None,
        }
    }

    fn validate(&self, _: &Installation) -> Result<(), String> {
        match (&self.command, &self.allowlist, &self.lifecycle) {
            (Some(_), _, None) => Ok(()),
            (None, None, Some(_)) if self.broker.is_some() => {
                Err("`broker` needs `command`, and not `lifecycle`".to_owned())
            }
            (None, None, Some(lifecycle)) => lifecycle::validate(lifecycle),
            (None, _, None) => Err("a sandbox needs `command` or `lifecycle`".to_owned()),
            (Some(_), _, Some(_)) => Err("give either `command` or `lifecycle`".to_owned()),
            (None, Some(_), Some(_)) => Err("put `allowlist` under `lifecycle`".to_owned()),
        }
    }

    fn absent() -> Self {
        let bare = Some(Wrapper::bare().0);
        Self { command: bare.clone(), allowlist: bare.clone(), broker: bare, ..Self::default() }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        let steps = self.lifecycle.iter_mut().flat_map(Lifecycle::commands);
        self.command
            .iter_mut()
            .chain(&mut self.allowlist)
            .chain(&mut self.broker)
            .chain(steps)
            .collect()
    }

    fn declared(&self) -> Declared {
        Declared { real_client: self.real_client().map(|it| it.client()), ..Declared::default() }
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
        testbed.placeholders.client = self.real_client().map_or(spec.client, |it| it.client());
        testbed.write_given(spec)?;
        trial::make_project(testbed, spec).await?;
        // Any product's line may name `{witness}`.
        let _servers = testbed.open_ledger(spec, &Topology::default(), None)?;
        testbed.install(&testbed.services, &testbed.placeholders).await?;
        self.start_services(testbed).await?;
        match spec.script.steps.as_slice() {
            [Step::SdkCall(call)] => {
                let line = self.line(Network::None, testbed.installation)?;
                let played =
                    sdk::call(testbed, &line, call.tool.clone(), call, spec, evidence).await;
                self.wind_up(testbed).await;
                played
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
        let measured = bench::measure(self, testbed, workload, round).await;
        self.wind_up(testbed).await;
        measured
    }
}
