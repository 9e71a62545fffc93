//! The metrics and the log event of one call. Neither holds an argument.

use std::time::Instant;

use firewall_client::permit::Verdict;
use firewall_detect::inspect::redact::without_secrets;
use firewall_telemetry::metrics;
use firewall_wire::message::Call;
use firewall_wire::method::Kind;
use firewall_wire::trace;
use tracing::Level;

use super::Gate;

const MAX_NAME_CHARS: usize = 128;

pub struct Observation {
    started: Instant,
    kind: Kind,
    /// Of a tool or a prompt. A resource's URI is as private as an argument.
    name: Option<String>,
    trace_id: Option<String>,
}

impl Observation {
    pub fn start(call: &Call, traceparent: Option<&str>) -> Self {
        let is_logged = tracing::enabled!(Level::INFO) && call.kind() != Kind::Resource;
        Self {
            started: Instant::now(),
            kind: call.kind(),
            name: is_logged.then(|| without_secrets(call.name(), MAX_NAME_CHARS)),
            trace_id: traceparent.and_then(trace::id_in).map(str::to_owned),
        }
    }

    pub fn finish(self, gate: &Gate, verdict: &Verdict) {
        let (outcome, record, rule) = match verdict {
            Verdict::Go(permit) => ("allowed", Some(permit.record()), None),
            Verdict::Wait(_) => ("held", None, None),
            Verdict::Stop(it) if it.record.is_none() => ("undecided", None, None),
            Verdict::Stop(it) => ("refused", it.record, it.rule.as_deref()),
        };
        let (server, seconds) = (gate.server(), self.started.elapsed().as_secs_f64());
        if let Some(metrics) = metrics::proxy() {
            metrics.calls.add(&[("server", server.unwrap_or_default()), ("outcome", outcome)]);
            metrics.decision_seconds.observe(seconds);
        }
        tracing::info!(
            kind = "call",
            agent = gate.caller.as_ref().map(|it| it.agent.as_str()),
            tenant = gate.caller.as_ref().map(|it| it.tenant.as_str()),
            server,
            called = self.kind.word(),
            name = self.name.as_deref(),
            outcome,
            rule,
            record,
            seconds,
            trace_id = self.trace_id.as_deref(),
        );
    }
}
