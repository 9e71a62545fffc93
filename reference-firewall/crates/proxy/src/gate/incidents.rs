//! Reports to the audit log what the gate changed or stopped.

use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use firewall_protocol::rpc::Incident;
use firewall_telemetry::metrics;
use firewall_wire::reply::Refusal;

use super::Gate;
use super::rate_limiter::RateLimiter;

/// A server that floods the client must not also flood the log.
const INCIDENTS_PER_MINUTE: u64 = 60;

#[derive(Default)]
pub struct IncidentLimiter {
    rate: RateLimiter,
    skipped: u64,
}

impl IncidentLimiter {
    /// How many incidents were skipped before this one, or `None` if this one must be skipped too.
    pub fn admit(&mut self) -> Option<u64> {
        if self.rate.try_acquire(INCIDENTS_PER_MINUTE) {
            return Some(std::mem::take(&mut self.skipped));
        }
        self.skipped += 1;
        None
    }
}

impl Gate {
    /// Records an incident, and returns a refusal that cites the record.
    pub(super) async fn record(&self, mut incident: Incident) -> Refusal {
        let mut refusal = Refusal::unrecorded(&incident.reason);
        if let Some(metrics) = metrics::proxy().filter(|_| !incident.shadow) {
            let outcome = if incident.stopped { "stopped" } else { "changed" };
            metrics
                .screened
                .add(&[("server", self.server().unwrap_or_default()), ("outcome", outcome)]);
        }
        let Some(skipped) = lock(&self.incidents).admit() else { return refusal };
        if skipped > 0 {
            incident.reason += &format!(" Before it, {skipped} incidents went unrecorded.");
        }
        if !incident.shadow {
            log_line("screened", &incident.reason);
        }
        refusal.record = self
            .link
            .record_incident(Incident { server: self.call_template.server.clone(), ..incident })
            .await;
        refusal
    }
}
