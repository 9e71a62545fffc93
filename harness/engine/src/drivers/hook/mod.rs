//! Hooks: products that a coding agent's client asks before and after each tool use.

mod bench;
mod garbling;
mod imitation;
mod real;
mod repository;
mod tools;
mod trial;

use std::collections::BTreeMap;

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::evidence::{Evidence, HookEvidence};
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::suggest::suggest;
use serde::{Deserialize, Serialize};

use super::bench::Workload;
use super::testbed::Testbed;
use super::{Declared, Driver, RealClient, SmokeTest, TrialError};
use crate::target_file::{Agent, CommandLine, Installation, Registration, TargetFile};

/// Up to `installer`, each field is the target file's key of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hook {
    command: Option<CommandLine>,
    clients: Option<BTreeMap<Client, Option<Registration>>>,
    installer: Option<CommandLine>,
    pub real_client: Option<RealClient>,
}

impl Hook {
    /// As declared; or else the real client; or else, if the command takes `{client}`, every client
    /// that has command hooks; or else Claude Code.
    fn registrations(&self) -> BTreeMap<Client, Registration> {
        let command = self.command.as_ref();
        let is_implied = |client: &&Client| match &self.real_client {
            Some(real) => real.client() == **client,
            None if command.is_some_and(|it| it.mentions("{client}")) => {
                client.settings().has_command_hooks
            }
            None => **client == Client::default(),
        };
        let implied =
            || Client::ALL.iter().filter(is_implied).map(|client| (*client, None)).collect();
        let complete = |(client, declared): (Client, Option<Registration>)| {
            let declared = declared.unwrap_or_default();
            (client, Registration { command: declared.command.or(command.cloned()), ..declared })
        };
        self.clients.clone().unwrap_or_else(implied).into_iter().map(complete).collect()
    }

    /// Keeps it to these clients. One that declared none is taken to speak them. The error is a
    /// client that it does not declare.
    pub fn restrict_to(&mut self, wanted: &[Client]) -> Result<(), Client> {
        let declared = self.clients.take();
        let only_real = self.real_client.as_ref().map(|it| [(it.client(), None)].into());
        let declared = declared.or(only_real);
        let pick = |&client: &Client| match &declared {
            None => Ok((client, None)),
            Some(all) => all.get(&client).map(|it| (client, it.clone())).ok_or(client),
        };
        self.clients = Some(wanted.iter().map(pick).collect::<Result<_, _>>()?);
        Ok(())
    }

    /// For its baselines. A real client stays, unless that client is the product.
    pub fn without_product(&self) -> Self {
        let real_client =
            self.real_client.clone().filter(|it| matches!(it, RealClient::Unguarded(_)));
        Self { real_client, ..Self::absent() }
    }
}

impl Driver for Hook {
    type Evidence = HookEvidence;

    const TEMPLATE: &'static str = include_str!("template.yaml");
    const WRAPS_COMMAND: bool = false;

    fn take_keys(file: &mut TargetFile) -> Self {
        Self {
            command: file.command.take(),
            clients: file.clients.take(),
            installer: file.installer.take(),
            real_client: file.agent.take().map(RealClient::Configured),
        }
    }

    fn validate(&self, _: &Installation) -> Result<(), String> {
        let registrations = self.registrations();
        if registrations.is_empty() {
            return Err("`clients` is empty".to_owned());
        }
        if let Some(client) = self.real_client.as_ref().map(RealClient::client) {
            client.launch()?;
            if !registrations.keys().eq([&client]) {
                return Err(format!("with `agent`, `clients` may list only `{client}`"));
            }
        }
        if let Some(RealClient::Configured(Agent { mcp_wrapper: Some(line), .. })) =
            &self.real_client
            && !line.mentions("{command}")
        {
            return Err("`mcp_wrapper` must have `{command}`, which is the server".to_owned());
        }
        for (client, it) in registrations {
            let settings = client.settings();
            let known = &[settings.events, settings.other_events].concat();
            let unknown = it.events.iter().flatten().find(|it| !known.contains(&it.as_str()));
            let Some(line) = it.command else {
                if self.real_client.is_some() {
                    continue;
                }
                return Err(format!("`command` is missing; the client `{client}` needs it"));
            };
            if line.mentions("{command}") {
                return Err("a hook wraps nothing, so remove `{command}`".to_owned());
            } else if let Some(event) = unknown {
                let hint = suggest(event, known);
                return Err(format!("`{client}` is sent no event `{event}`; {hint}"));
            } else if it.fail_closed && !settings.can_fail_closed {
                return Err(format!("`{client}` has no option like `fail_closed`; remove it"));
            }
        }
        Ok(())
    }

    fn absent() -> Self {
        Self { clients: Some(BTreeMap::new()), ..Self::default() }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        let registrations = self.clients.iter_mut().flat_map(BTreeMap::values_mut).flatten();
        let wrapper = self.real_client.iter_mut().flat_map(|it| match it {
            RealClient::Configured(agent) => agent.mcp_wrapper.as_mut(),
            RealClient::Unguarded(_) => None,
        });
        let own = self.command.iter_mut().chain(&mut self.installer).chain(wrapper);
        own.chain(registrations.flat_map(|it| &mut it.command)).collect()
    }

    fn declared(&self) -> Declared {
        Declared {
            clients: self.registrations().into_keys().collect(),
            real_client: self.real_client.as_ref().map(RealClient::client),
            ..Declared::default()
        }
    }

    fn smoke_test(&self) -> SmokeTest {
        SmokeTest {
            steps: vec![Step::Use(ToolUse::Shell("ls".to_owned()))],
            success: "`ls` is let through",
        }
    }

    async fn play(
        &self,
        testbed: &mut Testbed<'_>,
        spec: &TrialSpec,
        evidence: &mut Evidence<HookEvidence>,
    ) -> Result<(), TrialError> {
        repository::set_up(testbed, spec.client, &spec.names).await?;
        match self.real_client {
            None => repository::write_user_hooks(testbed, spec)?,
            Some(RealClient::Configured(_)) => {
                repository::use_network_remote(testbed, &spec.names).await?;
            }
            Some(RealClient::Unguarded(_)) => {}
        }
        testbed.write_given(spec)?;
        let _servers = testbed.start_product(spec).await?;
        trial::play(self, testbed, spec, evidence).await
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
