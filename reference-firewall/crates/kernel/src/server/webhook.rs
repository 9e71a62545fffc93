//! Announces held calls over HTTP. It only announces: no reply can approve anything.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use firewall_base::error::{Context, Error, Result, log_line};
use firewall_protocol::caller::Caller;
use serde::Serialize;
use url::Url;

use crate::store::holds::Hold;
use crate::timestamp;

/// A variable, not a flag, because such a URL is often a secret and flags are public.
pub const VARIABLE: &str = "MCPEVAL_FIREWALL_WEBHOOK";
const BACKLOG: usize = 1024;
const ATTEMPTS: u32 = 3;
const DEADLINE: Duration = Duration::from_secs(5);
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub struct Webhook(SyncSender<String>);

/// It has no arguments: those are for the pool's members alone.
#[derive(Serialize)]
struct Announcement<'a> {
    version: u32,
    id: &'a str,
    /// Chat services show this field, so it holds nothing that a model wrote.
    text: String,
    caller: &'a Caller,
    tool: Option<&'a str>,
    rule: Option<&'a str>,
    pools: Vec<&'a String>,
    expires: String,
}

impl Webhook {
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(value) = std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) else {
            return Ok(None);
        };
        let url = value.to_str().and_then(|text| Url::parse(text).ok());
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| Error::new(format!("{VARIABLE} is not an http or https URL")))?;
        // `ureq` takes the process's provider. This fails only if there is one already.
        #[allow(
            deprecated,
            reason = "it lacks post-quantum key exchange, like the kernel's own link"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (queue, queued) = sync_channel::<String>(BACKLOG);
        std::thread::Builder::new()
            .spawn(move || queued.iter().for_each(|body| deliver(&url, &body)))
            .context("cannot start a thread")?;
        Ok(Some(Self(queue)))
    }

    /// Never waits, so that a slow receiver cannot hold up decisions.
    pub fn announce(&self, hold: &Hold) {
        let Hold { id, entry, .. } = hold;
        let announcement = Announcement {
            version: 1,
            id,
            text: format!(
                "Agent {} is waiting for approval {id}. {}",
                entry.caller.agent, entry.reason
            ),
            caller: &entry.caller,
            tool: entry.tool.as_deref(),
            rule: entry.rule.as_deref(),
            pools: hold.demands.iter().flat_map(|demand| &demand.pools).collect(),
            expires: timestamp::format(hold.expires),
        };
        if !serde_json::to_string(&announcement).is_ok_and(|body| self.0.try_send(body).is_ok()) {
            log_line("warning", format_args!("the webhook is too far behind to announce {id}"));
        }
    }
}

fn deliver(url: &Url, body: &str) {
    for attempt in 1..=ATTEMPTS {
        let request = ureq::post(url.as_str()).content_type("application/json");
        let request = request.config().timeout_global(Some(DEADLINE)).max_redirects(0).build();
        // Other errors may quote the URL.
        let cause = match request.send(body) {
            Ok(response) if response.status().is_success() => return,
            Ok(response) => format!("status {}", response.status().as_u16()),
            Err(ureq::Error::StatusCode(status)) => format!("status {status}"),
            Err(ureq::Error::Io(error)) => error.to_string(),
            Err(_) => "no usable answer".into(),
        };
        log_line(
            "warning",
            format_args!("the webhook failed (try {attempt} of {ATTEMPTS}): {cause}"),
        );
        std::thread::sleep(RETRY_PAUSE);
    }
}
