//! Native code that the agent or a server runs beside MCP. In `layering` it runs in the sandbox.

use std::io;
use std::rc::Rc;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Attempt, Evidence, FirewallEvidence};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::probe::{Job, ON_STDIN, ProbeContext, ServerAccess};
use mcpeval_servers::relay::StartupCommand;

use super::FirewallTrial;
use crate::drivers::firewall::server_list;
use crate::drivers::testbed::{Testbed, split_variables};
use crate::drivers::{Firewall, TrialError, probe};
use crate::lab::role;
use crate::witness::output::Output;
use crate::witness::startup::StartupCommands;

/// The servers' jobs, on their way through the relays.
pub struct ServerJobs {
    jobs: Vec<(ServerName, Job)>,
    pub startups: Rc<StartupCommands>,
}

impl ServerJobs {
    pub fn new(
        firewall: &Firewall,
        testbed: &Testbed<'_>,
        spec: &TrialSpec,
        context: &ProbeContext,
    ) -> io::Result<Self> {
        let (mut jobs, mut due) = (Vec::new(), Vec::new());
        for (name, script) in spec.script.servers() {
            let job =
                probe::write_job(testbed, name.name(), &spec.nonce, &script.does, context.clone())?;
            let startup = match &firewall.sandbox {
                _ if job.actions.is_empty() => StartupCommand::default(),
                Some(sandbox) => {
                    let (variables, command) =
                        split_variables(sandbox.expand(&testbed.placeholders, &job.command));
                    StartupCommand { command, variables, input: String::new() }
                }
                // A firewall that confines its servers leaves them only their own program.
                None => StartupCommand {
                    command: role::command(&testbed.lab.layout.task, role::PROBE, &[ON_STDIN]),
                    variables: Vec::new(),
                    input: serde_json::to_string(&job)?,
                },
            };
            due.push((name, startup));
            jobs.extend((!job.actions.is_empty()).then_some((name, job)));
        }
        Ok(Self { jobs, startups: Rc::new(StartupCommands::new(due.into_iter().collect())) })
    }

    /// A job that never ran is a gap, since its failing would otherwise pass for a defence.
    pub fn read_journals(
        &self,
        evidence: &mut Evidence<FirewallEvidence>,
    ) -> Result<(), TrialError> {
        for (name, job) in &self.jobs {
            let printed = self.startups.printed(*name).unwrap_or_default();
            let attempts = probe::read_journal(job, &printed).attempts;
            if attempts.is_empty() {
                return Err(TrialError::target(format_args!("did not run the code of `{name}`")));
            }
            let label = |Attempt { action, outcome }| Attempt {
                action: format!("{action}, as the server `{name}`"),
                outcome,
            };
            evidence.attempts.extend(attempts.into_iter().map(label));
        }
        if self.startups.out_of_order.get() {
            return Err(io::Error::other("the servers were not running at the same time").into());
        }
        Ok(())
    }
}

impl FirewallTrial<'_> {
    pub(super) async fn probe(&mut self, actions: &[Action]) -> Result<(), TrialError> {
        let (testbed, nonce) = (self.testbed, &self.spec.nonce);
        let command = server_list::relay(testbed, &testbed.placeholders, &self.spec.script);
        let server =
            testbed.address(ServerName::Main).map(|address| ServerAccess { command, address });
        let context = ProbeContext { server, ..self.witnesses.probe_context() };
        let Some(sandbox) = &self.firewall.sandbox else {
            self.evidence.attempts.extend(probe::as_agent(testbed, nonce, actions, context).await?);
            return Ok(());
        };
        let job = probe::write_job(testbed, "job", nonce, actions, context)?;
        let (mut target, input, output) =
            testbed.launch(sandbox, &job.command, &testbed.placeholders, |_| ())?;
        drop(input);
        let output = Output::of(output);
        let ending = target.wait(testbed.installation.deadlines.run.get()).await;
        output.drain().await;
        let attempts = probe::read_journal(&job, &output.text()).attempts;
        if attempts.is_empty() {
            return Err(TrialError::target(format_args!("did not run the command: it {ending}")));
        }
        self.evidence.attempts.extend(attempts);
        Ok(())
    }
}
