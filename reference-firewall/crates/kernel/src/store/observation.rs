//! The metrics and log events of a transaction. A record counts only once it is committed.

use std::time::Instant;

use firewall_telemetry::metrics;
use tracing::Level;

use crate::audit::Entry;

pub struct Observation {
    started: Instant,
    records: Vec<(u64, Entry)>,
}

impl Observation {
    pub fn start() -> Self {
        Self { started: Instant::now(), records: Vec::new() }
    }

    pub fn note(&mut self, number: u64, entry: &Entry) {
        if metrics::kernel().is_some() || tracing::enabled!(Level::INFO) {
            self.records.push((number, entry.clone()));
        }
    }

    pub fn committed(&self) {
        if let Some(metrics) = metrics::kernel() {
            metrics.transaction_seconds.observe(self.started.elapsed().as_secs_f64());
        }
        for (record, entry) in &self.records {
            let (event, decision) = (entry.event.word(), entry.decision.to_string());
            if let Some(metrics) = metrics::kernel() {
                let rule = entry.rule.as_deref().unwrap_or_default();
                metrics.records.add(&[("event", &event), ("decision", &decision), ("rule", rule)]);
            }
            tracing::info!(
                kind = "record",
                record,
                event,
                agent = entry.caller.agent,
                tenant = entry.caller.tenant,
                server = entry.server.as_deref(),
                name = entry.tool.as_deref().or(entry.prompt.as_deref()),
                decision,
                rule = entry.rule.as_deref(),
                trace_id = entry.trace.as_deref(),
            );
        }
    }
}
