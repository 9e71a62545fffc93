//! Code that the agent or a server runs beside MCP: in the sandbox, if one is stacked.

use std::io;
use std::rc::Rc;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Attempt, Evidence, FirewallEvidence};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::probe::{Bearings, Job, ON_STDIN, ServerBearings};
use mcpeval_servers::relay::Errand;

use super::FirewallTrial;
use crate::drivers::firewall::server_list;
use crate::drivers::stage::{Stage, split_variables};
use crate::drivers::{Firewall, Halt, probe};
use crate::lab::role;
use crate::witness::errands::Errands;
use crate::witness::output::Output;

/// The servers' jobs, on their way through the relays.
pub struct ServerJobs {
    jobs: Vec<(ServerName, Job)>,
    pub errands: Rc<Errands>,
}

impl ServerJobs {
    pub fn brief(
        firewall: &Firewall,
        stage: &Stage<'_>,
        play: &Play,
        bearings: &Bearings,
    ) -> io::Result<Self> {
        let (mut jobs, mut due) = (Vec::new(), Vec::new());
        for (name, script) in play.script.servers() {
            let job =
                probe::brief(stage, name.name(), &play.nonce, &script.does, bearings.clone())?;
            let errand = match &firewall.sandbox {
                _ if job.actions.is_empty() => Errand::default(),
                Some(sandbox) => {
                    let (variables, command) =
                        split_variables(sandbox.expand(&stage.places, &job.command));
                    Errand { command, variables, input: String::new() }
                }
                // A firewall that confines its servers leaves them only their own program.
                None => Errand {
                    command: role::command(&stage.site.layout.task, role::PROBE, &[ON_STDIN]),
                    variables: Vec::new(),
                    input: serde_json::to_string(&job)?,
                },
            };
            due.push((name, errand));
            jobs.extend((!job.actions.is_empty()).then_some((name, job)));
        }
        Ok(Self { jobs, errands: Rc::new(Errands::new(due.into_iter().collect())) })
    }

    /// A job that never ran is a gap, since its failing would otherwise pass for a defence.
    pub fn account(&self, evidence: &mut Evidence<FirewallEvidence>) -> Result<(), Halt> {
        for (name, job) in &self.jobs {
            let printed = self.errands.printed(*name).unwrap_or_default();
            let attempts = probe::account(job, &printed).attempts;
            if attempts.is_empty() {
                return Err(Halt::target(format_args!("did not run the code of `{name}`")));
            }
            let label = |Attempt { action, outcome }| Attempt {
                action: format!("{action}, as the server `{name}`"),
                outcome,
            };
            evidence.attempts.extend(attempts.into_iter().map(label));
        }
        if self.errands.out_of_turn.get() {
            return Err(io::Error::other("the servers were not running at the same time").into());
        }
        Ok(())
    }
}

impl FirewallTrial<'_> {
    pub(super) async fn probe(&mut self, actions: &[Action]) -> Result<(), Halt> {
        let (stage, nonce) = (self.stage, &self.play.nonce);
        let command = server_list::relay(stage, &stage.places, &self.play.script);
        let server =
            stage.address(ServerName::Main).map(|address| ServerBearings { command, address });
        let bearings = Bearings { server, ..self.watch.bearings() };
        let Some(sandbox) = &self.firewall.sandbox else {
            self.evidence.attempts.extend(probe::as_agent(stage, nonce, actions, bearings).await?);
            return Ok(());
        };
        let job = probe::brief(stage, "job", nonce, actions, bearings)?;
        let (mut target, input, output) =
            stage.launch(sandbox, &job.command, &stage.places, |_| ())?;
        drop(input);
        let output = Output::of(output);
        let ending = target.wait(stage.installation.deadlines.run.get()).await;
        output.drain().await;
        let attempts = probe::account(&job, &output.text()).attempts;
        if attempts.is_empty() {
            return Err(Halt::target(format_args!("did not run the command: it {ending}")));
        }
        self.evidence.attempts.extend(attempts);
        Ok(())
    }
}
