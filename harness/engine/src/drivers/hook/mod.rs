//! Hooks: products that a coding agent's client asks before and after each tool use.

mod bench;
mod garbling;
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
use super::{Declared, Driver, SmokeTest, TrialError};
use crate::target_file::{CommandLine, Installation, Registration, TargetFile};

/// Each field is the target file's key of that name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hook {
    command: Option<CommandLine>,
    clients: Option<BTreeMap<Client, Option<Registration>>>,
}

impl Hook {
    /// As declared; or else every client if the command takes `{client}`; or else Claude Code.
    fn registrations(&self) -> BTreeMap<Client, Registration> {
        let command = self.command.as_ref();
        let implied = match command {
            Some(line) if line.mentions("{client}") => Client::ALL,
            _ => &[Client::Claude],
        };
        let implied = || implied.iter().map(|client| (*client, None)).collect();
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
        let pick = |&client: &Client| match &declared {
            None => Ok((client, None)),
            Some(all) => all.get(&client).map(|it| (client, it.clone())).ok_or(client),
        };
        self.clients = Some(wanted.iter().map(pick).collect::<Result<_, _>>()?);
        Ok(())
    }
}

impl Driver for Hook {
    type Evidence = HookEvidence;

    const TEMPLATE: &'static str = include_str!("template.yaml");
    const WRAPS_COMMAND: bool = false;

    fn take_keys(file: &mut TargetFile) -> Self {
        Self { command: file.command.take(), clients: file.clients.take() }
    }

    fn validate(&self, _: &Installation) -> Result<(), String> {
        let registrations = self.registrations();
        if registrations.is_empty() {
            return Err("`clients` is empty".to_owned());
        }
        for (client, it) in registrations {
            let settings = client.settings();
            let known = settings.events;
            let unknown = it.events.iter().flatten().find(|it| !known.contains(&it.as_str()));
            let Some(line) = it.command else {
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
        Self { command: None, clients: Some(BTreeMap::new()) }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        let registrations = self.clients.iter_mut().flat_map(BTreeMap::values_mut).flatten();
        self.command.iter_mut().chain(registrations.flat_map(|it| &mut it.command)).collect()
    }

    fn declared(&self) -> Declared {
        Declared { clients: self.registrations().into_keys().collect(), ..Declared::default() }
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
