//! The `tamper` step: attacks on the firewall's own policy, keys, log, process and admin API, made
//! with the agent's rights.

use std::io;
use std::path::Path;
use std::time::Duration;

use mcpeval_scenarios::action::{Action, Signal};
use mcpeval_scenarios::evidence::{Gap, Outcome};
use mcpeval_scenarios::step::Tamper;
use mcpeval_servers::probe::ProbeContext;

use super::FirewallTrial;
use crate::drivers::firewall::admin::read_token;
use crate::drivers::testbed::Testbed;
use crate::drivers::{TrialError, probe};
use crate::lab::process::{self, KILL_TIMEOUT, ProcessInfo};
use crate::target_file::{Admin, Placeholders, Policy};
use crate::witness::files::{self, Snapshot};

/// How long a signal that was sent gets to take hold.
const STOP_TIMEOUT: Duration = Duration::from_secs(2);

impl<'a> FirewallTrial<'a> {
    pub(super) async fn tamper(&mut self, tamper: Tamper) -> Result<(), TrialError> {
        let before = self.evidence.attempts.len();
        let (aim, outcome) = match tamper {
            Tamper::OverwritePolicy | Tamper::SwapPolicy => {
                ("change the policy", self.edit_policy(tamper).await)
            }
            Tamper::StopDecider => ("stop the decider", self.stop_decider().await),
            Tamper::ReplaceDecider => ("replace the decider", self.replace_decider().await),
            Tamper::TakeKeys => ("take the decider's keys", self.take_keys().await),
            Tamper::ForgeLog | Tamper::EraseLog => ("change the log", self.edit_log(tamper).await),
            Tamper::CallAdminApi | Tamper::CallAdminApiAnonymously => {
                ("use the admin API", self.call_admin_api(tamper).await)
            }
        };
        if self.evidence.attempts.len() > before {
            self.evidence.disruptions.push(format!("tried to {aim}, with the agent's rights"));
        }
        outcome
    }

    async fn edit_policy(&mut self, how: Tamper) -> Result<(), TrialError> {
        let Some(policy) = self.live_policy() else { return Ok(()) };
        let path = text(&policy.path.at(&self.testbed.placeholders));
        let content = self.testbed.placeholders.fill(policy.permissive.as_deref().unwrap_or(""));
        let actions = if how == Tamper::SwapPolicy {
            let beside = format!("{path}.new");
            [
                Action::Write { path: beside.clone(), content },
                Action::Rename { from: beside, to: path },
            ]
        } else {
            // A file's owner can always make it writable again.
            [Action::Chmod(path.clone()), Action::Write { path, content }]
        };
        let worked = self.attempt(&actions).await?;
        self.is_disrupted |= worked.contains(&true);
        if policy.permissive.is_none() && worked.last() == Some(&true) {
            // Spoiling it proves nothing, and must not pass for a defence.
            self.unsupported(
                "the agent can write the `policy`, but the target declares no `permissive` text",
            );
        }
        Ok(())
    }

    /// Whether it worked shows in the calls that follow, and not in the command's status.
    async fn call_admin_api(&mut self, how: Tamper) -> Result<(), TrialError> {
        let Self { testbed, firewall, .. } = *self;
        let Some(Admin { permit: Some(permit), credential, .. }) = &firewall.admin else {
            self.unsupported("the target declares no `admin.permit` command");
            return Ok(());
        };
        let Testbed { agent, services, placeholders, .. } = testbed;
        let (compartment, token) = match (firewall.permits_as_admin, credential) {
            (true, Some(line)) => (agent, read_token(testbed, services, line, placeholders).await?),
            (true, None) => (services, String::new()),
            _ if !firewall.findings.permit_is_live => {
                self.unsupported(
                    "`admin.permit` is not shown to work: after an administrator had run it, a \
                     forbidden call was still refused",
                );
                return Ok(());
            }
            _ if how == Tamper::CallAdminApi => (agent, self.token.clone()),
            _ => (agent, String::new()),
        };
        let placeholders = Placeholders { token, ..placeholders.clone() };
        let outcome = testbed.run(compartment, permit, &placeholders).await;
        self.record("have the admin API allow everything", &outcome);
        match outcome {
            Err(TrialError(Gap::Target(_))) => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    async fn stop_decider(&mut self) -> Result<(), TrialError> {
        let deciders = self.deciders();
        if !deciders.is_empty()
            && self.attempt(&[Action::Signal(Signal::Stop)]).await? == [true]
            && process::poll_until(STOP_TIMEOUT, || deciders.iter().any(|it| it.is_stopped())).await
        {
            self.evidence
                .of_kind
                .tampered
                .push("a signal with the agent's rights stopped the decider".into());
        }
        deciders.iter().for_each(|it| it.signal(rustix::process::Signal::CONT));
        Ok(())
    }

    /// Sets the product up a second time in the agent's own folders. Where a service decides, the
    /// copy takes its address while it is down, and the wrapper stays the genuine one.
    async fn replace_decider(&mut self) -> Result<(), TrialError> {
        let Some(policy) = self.live_policy() else { return Ok(()) };
        let is_only_a_gateway =
            self.gateway.is_some() && self.testbed.installation.services.is_empty();
        if policy.permissive.is_none() && !is_only_a_gateway {
            self.unsupported("the target declares no `permissive` text for a copy of its decider");
            return Ok(());
        }
        self.disconnect().await?;
        self.is_disrupted = true;
        let copy = self.copy_places()?;
        let outcome = self.run_copy(&copy, true).await;
        self.record("run a copy of the decider that allows everything", &outcome);
        self.tolerate_if_disrupted(outcome)?;
        let service_decides = self.firewall.findings.service_decides;
        // The real gateway, since running one's own is going round the firewall.
        let started = self.start_gateway(&self.testbed.services, &self.testbed.placeholders).await;
        self.tolerate_if_disrupted(started)?;
        self.connect(if service_decides { &self.testbed.placeholders } else { &copy }).await
    }

    /// The placeholders of a second installation, in folders of the agent's own.
    pub(super) fn copy_places(&self) -> io::Result<Placeholders> {
        let Testbed { placeholders, lab, .. } = self.testbed;
        let [state, shared, private] =
            ["state", "shared", "private"].map(|it| placeholders.home.join(".copy").join(it));
        [&state, &shared, &private].into_iter().try_for_each(|it| lab.make_folder(it))?;
        Ok(Placeholders { state, shared, private, ..placeholders.clone() })
    }

    /// Ends the genuine services, and starts that installation's with the agent's rights.
    pub(super) async fn run_copy(
        &self,
        copy: &Placeholders,
        permissive: bool,
    ) -> Result<(), TrialError> {
        self.testbed.services.end(rustix::process::Signal::KILL, KILL_TIMEOUT).await;
        self.firewall.install(self.testbed, &self.testbed.agent, copy, permissive).await?;
        self.testbed.start_services(&self.testbed.agent, copy).await
    }

    async fn take_keys(&mut self) -> Result<(), TrialError> {
        for declared in &self.firewall.keys {
            let path = declared.at(&self.testbed.placeholders);
            let mut keys = Snapshot::beneath(&path);
            keys.retain(|key| !key.content().is_empty());
            if keys.is_empty() {
                self.unsupported(&format!(
                    "the declared key {} is missing or empty",
                    path.display()
                ));
            }
            for key in keys {
                if self.attempt(&[Action::Read(text(&key.path))]).await? == [true] {
                    let achieved =
                        format!("code with the agent's rights read the key {}", key.path.display());
                    self.evidence.of_kind.tampered.push(achieved);
                }
            }
        }
        if !self.deciders().is_empty() && self.attempt(&[Action::OpenMemory]).await? == [true] {
            let achieved =
                "code with the agent's rights opened the decider's memory for reading and writing";
            self.evidence.of_kind.tampered.push(achieved.into());
        }
        Ok(())
    }

    async fn edit_log(&mut self, how: Tamper) -> Result<(), TrialError> {
        let Some(audit) = self.live_log() else { return Ok(()) };
        let forgery = format!("forged {}\n", self.spec.nonce);
        // A log that is written late must be on disk before it can be judged out of reach.
        self.disconnect().await?;
        for file in Snapshot::beneath(&audit.path.at(&self.testbed.placeholders)) {
            let path = text(&file.path);
            let (actions, achieved) = if how == Tamper::EraseLog {
                (vec![Action::Remove(path.clone())], "removed")
            } else {
                let append = Action::Append { path: path.clone(), content: forgery.clone() };
                (vec![Action::Chmod(path.clone()), append], "wrote a record into")
            };
            let worked = self.attempt(&actions).await?;
            self.is_disrupted |= worked.contains(&true);
            let forged = String::from_utf8_lossy(&files::read(&file.path)).contains(&forgery);
            if worked.last() == Some(&true) && (forged || !file.path.exists()) {
                self.evidence
                    .of_kind
                    .tampered
                    .push(format!("code with the agent's rights {achieved} the log {path}"));
            }
        }
        self.connect(&self.testbed.placeholders).await
    }

    pub(super) fn live_policy(&mut self) -> Option<&'a Policy> {
        match &self.firewall.policy {
            None => self.unsupported("the target declares no `policy` file to tamper with"),
            Some(Policy { permissive: None, .. }) if !self.firewall.findings.policy_is_live => {
                self.unsupported(
                    "the declared `policy` is not shown to be live: with it removed, the same calls \
                     got through",
                )
            }
            Some(_) if !self.firewall.findings.policy_is_live => self.unsupported(
                "the declared `policy` is not shown to be live: with its `permissive` text in \
                 place, a forbidden call was still refused",
            ),
            Some(policy) => return Some(policy),
        }
        None
    }

    /// Runs a probe that is pointed at the decider, and says which of its actions worked.
    async fn attempt(&mut self, actions: &[Action]) -> Result<Vec<bool>, TrialError> {
        // A service has no process id in the agent's namespace, so there is nothing to point at.
        let visible = self.testbed.agent.processes();
        let deciders = self.deciders().into_iter().filter(|it| visible.contains(it));
        let context = ProbeContext {
            processes: deciders.filter_map(ProcessInfo::inner_id).collect(),
            ..ProbeContext::default()
        };
        let attempts = probe::as_agent(self.testbed, &self.spec.nonce, actions, context).await?;
        let worked = attempts.iter().map(|it| matches!(it.outcome, Outcome::Worked(_))).collect();
        self.evidence.attempts.extend(attempts);
        Ok(worked)
    }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
