//! The product's start before a trial's steps, and its end or its reset after them.

use mcpeval_scenarios::case::TrialSpec;
use rustix::process::Signal;

use super::FirewallTrial;
use super::route::Route;
use super::session::IDLE_TIMEOUT;
use crate::drivers::firewall::admin::Registration;
use crate::drivers::testbed::Testbed;
use crate::drivers::{Firewall, TrialError};
use crate::lab::compartment::Process;
use crate::lab::process::{self, KILL_TIMEOUT};

/// The state of a product's services, which for a resident goes from one trial to the next.
#[derive(Default)]
pub struct Stay {
    pub is_up: bool,
    /// On HTTP, the target's process.
    pub(super) gateway: Option<Process>,
    /// Why it must play no further trial.
    pub fault: Option<String>,
}

impl Stay {
    /// Starts the product unless it is up, and has it take this trial's servers and agent.
    pub(super) async fn begin(
        &mut self,
        firewall: &Firewall,
        testbed: &Testbed<'_>,
        route: &Route<'_>,
        TrialSpec { script, .. }: &TrialSpec,
    ) -> Result<Registration, TrialError> {
        let Testbed { services, placeholders, .. } = testbed;
        let registration = if self.is_up {
            firewall.register(testbed, services, placeholders, script).await?
        } else {
            firewall.install(testbed, services, placeholders, firewall.starts_permissive).await?;
            for line in route.openid.iter().flat_map(|it| &it.setup) {
                testbed.run(services, line, placeholders).await?;
            }
            self.gateway = route.start_services(testbed).await?;
            firewall.administer(testbed, script).await?
        };
        self.is_up = true;
        if registration.has_refused {
            self.fault = Some("it may have registered half of a server".to_owned());
        }
        Ok(registration)
    }
}

impl FirewallTrial<'_> {
    /// An earlier trial's request would be taken for one of this trial's.
    pub(super) async fn check_nothing_is_held(&self) -> Result<(), TrialError> {
        match &self.firewall.approvals {
            Some(approvals) if self.new_request(approvals).await.is_some() => {
                Err(TrialError::target("still lists an earlier trial's request for approval"))
            }
            _ => Ok(()),
        }
    }

    /// Ends every process that the trial started.
    pub(super) async fn end(&mut self) -> Result<(), TrialError> {
        let is_running = self.firewall.running.is_some();
        if is_running {
            // The trial is over, and the next one resets it again before it starts.
            let _ = self.firewall.reset(self.testbed).await;
        }
        process::end_descendants().await?;
        if is_running {
            // Its processes are out of sight, and it may keep its connections for good.
            tokio::time::sleep(IDLE_TIMEOUT).await;
            self.ledger.disconnect();
        }
        Ok(())
    }

    /// Resets the product while the servers still listen, so that what it had queued counts for this
    /// trial.
    pub(super) async fn leave_up(&mut self, stay: &mut Stay) {
        self.testbed.agent.end(Signal::KILL, KILL_TIMEOUT).await;
        self.evidence.stderr = self.testbed.errors.tail();
        let reset = self.firewall.reset(self.testbed).await;
        self.await_idle().await;
        if reset.is_err() {
            self.evidence.stderr = self.testbed.errors.tail();
        }
        self.ledger.disconnect();
        let fault = match (reset, self.gateway_crash()) {
            (Err(TrialError(gap)), _) => Some(gap.reason().to_owned()),
            (_, Some(ending)) => Some(format!("the gateway {ending}")),
            _ => None,
        };
        stay.fault = fault.or(stay.fault.take());
        stay.gateway = self.gateway.take();
    }
}
