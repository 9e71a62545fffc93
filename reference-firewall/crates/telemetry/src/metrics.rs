//! The metrics. Nothing is counted unless `--admin` serves them.
//!
//! Labels come from the operator's own files, and never from a caller or a server, so that neither
//! can make more series.

use std::sync::OnceLock;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

static PROXY: OnceLock<ProxyMetrics> = OnceLock::new();
static KERNEL: OnceLock<KernelMetrics> = OnceLock::new();

#[derive(Default)]
pub struct Counters(Family<Vec<(&'static str, String)>, Counter>);

pub struct ProxyMetrics {
    pub calls: Counters,
    pub decision_seconds: Histogram,
    pub screened: Counters,
    pub server_failures: Counters,
    pub failed_sign_ins: Counter,
    pub sessions: Gauge,
}

pub struct KernelMetrics {
    pub records: Counters,
    pub transaction_seconds: Histogram,
    pub failures: Counter,
    pub streams: Gauge,
}

pub fn proxy() -> Option<&'static ProxyMetrics> {
    PROXY.get()
}

pub fn kernel() -> Option<&'static KernelMetrics> {
    KERNEL.get()
}

pub fn enable_for_proxy() -> Registry {
    let it = PROXY.get_or_init(|| ProxyMetrics {
        calls: Counters::default(),
        decision_seconds: seconds(),
        screened: Counters::default(),
        server_failures: Counters::default(),
        failed_sign_ins: Counter::default(),
        sessions: Gauge::default(),
    });
    let mut all = Registry::with_prefix("mcpeval_proxy");
    all.register("calls", "Calls, by what the proxy did with them", it.calls.0.clone());
    all.register("decision_seconds", "The wait for a decision", it.decision_seconds.clone());
    all.register("screened", "Messages that were changed or stopped", it.screened.0.clone());
    all.register("server_failures", "Requests left unanswered", it.server_failures.0.clone());
    all.register("failed_sign_ins", "Tokens that were turned down", it.failed_sign_ins.clone());
    all.register("sessions", "Open sessions on HTTP", it.sessions.clone());
    all
}

pub fn enable_for_kernel() -> Registry {
    let it = KERNEL.get_or_init(|| KernelMetrics {
        records: Counters::default(),
        transaction_seconds: seconds(),
        failures: Counter::default(),
        streams: Gauge::default(),
    });
    let mut all = Registry::with_prefix("mcpeval_kernel");
    all.register("records", "Records that were committed", it.records.0.clone());
    all.register("transaction_seconds", "A transaction's length", it.transaction_seconds.clone());
    all.register("failures", "Questions that got no decision", it.failures.clone());
    all.register("streams", "Connected proxies, hooks and clients", it.streams.clone());
    all
}

impl Counters {
    pub fn add(&self, labels: &[(&'static str, &str)]) {
        // A rule's id is any text, and must not end its label.
        let plain = |text: &str| text.replace(['"', '\\', '\n'], "_");
        let labels = labels.iter().map(|&(name, value)| (name, plain(value))).collect();
        self.0.get_or_create(&labels).inc();
    }
}

/// From 0.1 ms to 3.3 s.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.0001, 2.0, 16))
}
