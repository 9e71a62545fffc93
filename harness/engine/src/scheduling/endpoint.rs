//! HTTP to an OpenAI-compatible endpoint for chat completions.

use std::time::Duration;

use mcpeval_reports::text::clip;
use serde_json::Value;
use ureq::http::StatusCode;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use url::{Host, Url};

/// The variable that holds the endpoint's key, if it needs one.
const KEY_VARIABLE: &str = "MCPEVAL_AGENT_KEY";
/// For one completion. A small model on a CPU is slow.
const DEADLINE: Duration = Duration::from_secs(300);
const MAX_RESPONSE_BYTES: u64 = 4 << 20;
/// How often a busy endpoint is asked again, and the longest pause before one of those times.
const RETRIES: u32 = 5;
const MAX_PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Endpoint {
    url: Url,
    key: Option<String>,
    client: ureq::Agent,
}

impl Endpoint {
    /// `base` is the URL before `/chat/completions`, with any query that the endpoint needs.
    pub fn new(base: &str) -> Result<Self, String> {
        let mut url = Url::parse(base).map_err(|error| format!("--agent is not a URL: {error}"))?;
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{path}/chat/completions"));
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(mcpeval_servers::tls::provider())
            .root_certs(authorities()?);
        let is_local = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .timeout_global(Some(DEADLINE))
            .http_status_as_error(false)
            .max_redirects(0);
        Ok(Self { url, key: std::env::var(KEY_VARIABLE).ok(), client: config.build().into() })
    }

    /// The first of the response's `choices`, which has a `message`.
    pub fn first_choice(&self, request: &Value) -> Result<Value, String> {
        // The query may hold a key, and this text goes into reports.
        let place = self.url.origin().ascii_serialization() + self.url.path();
        let failed = |cause: String| format!("the model at {place} {}", clip(&cause, 400));
        let (status, body) = self.post(&request.to_string()).map_err(failed)?;
        let choice = serde_json::from_str::<Value>(&body)
            .ok()
            .and_then(|it| it.pointer("/choices/0").cloned());
        let choice = choice.filter(|it| it.get("message").is_some());
        choice.ok_or_else(|| failed(format!("answered {status} with no message: {body}")))
    }

    /// Waits out a rate limit or an overload, for as long as `Retry-After` says.
    fn post(&self, request: &str) -> Result<(StatusCode, String), String> {
        let mut pauses = (0..RETRIES).map(|number| 1 << number);
        loop {
            let mut post = self.client.post(self.url.as_str()).content_type("application/json");
            if let Some(key) = &self.key {
                post = post.header("authorization", format!("Bearer {key}"));
            }
            let mut response =
                post.send(request).map_err(|it| format!("cannot be reached: {it}"))?;
            let status = response.status();
            let is_busy = [429, 502, 503, 504, 529].contains(&status.as_u16());
            let Some(usual) = pauses.next().filter(|_| is_busy) else {
                let body =
                    response.body_mut().with_config().limit(MAX_RESPONSE_BYTES).read_to_string();
                return Ok((status, body.map_err(|it| format!("cannot be read: {it}"))?));
            };
            let asked =
                response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
            std::thread::sleep(Duration::from_secs(asked.unwrap_or(usual)).min(MAX_PAUSE));
        }
    }
}

/// Those in `SSL_CERT_FILE`, or else Mozilla's.
fn authorities() -> Result<RootCerts, String> {
    let Some(file) = std::env::var_os("SSL_CERT_FILE").filter(|it| !it.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let pem = std::fs::read(&file)
        .map_err(|error| format!("cannot read SSL_CERT_FILE, {}: {error}", file.display()))?;
    let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(certificates.into())
}
