//! Asks a service by OPA's Data API: a POST of `{"input": …}`, answered with `{"result": …}`.

use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::Result;
use firewall_wire::edit::{Members, quoted};
use firewall_wire::json::Json;
use firewall_wire::yaml::Node;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use url::{Host, Url};

use super::{Failure, Files};
use crate::request::Request;

const KEYS: [&str; 4] = ["opa", "token_file", "ca", "timeout_ms"];
/// Half of the time that a proxy waits for a decision by default.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_TIMEOUT_MS: i128 = 60_000;
const MAX_ANSWER_BYTES: u64 = 1 << 20;

pub struct Opa {
    url: Url,
    token: Option<String>,
    agent: ureq::Agent,
}

impl Opa {
    pub(super) fn load(node: &Node, files: &mut Files) -> Result<Self> {
        let fields = node.fields(&KEYS)?;
        let url = address(fields.require("opa")?)?;
        let token = fields.get("token_file").map(|node| files.read(node)).transpose()?;
        #[expect(deprecated, reason = "ring is the provider that the kernel's link uses too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        if let Some(node) = fields.get("ca") {
            tls = tls.root_certs(
                authorities(&files.read(node)?)
                    .ok_or_else(|| node.error("this file holds no certificate in PEM"))?,
            );
        }
        let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None);
        let timeout = fields.read("timeout_ms", timeout)?.unwrap_or(DEFAULT_TIMEOUT);
        let agent = config.max_redirects(0).timeout_global(Some(timeout)).build().new_agent();
        Ok(Self { url, token: token.map(|text| text.trim().to_owned()), agent })
    }

    pub fn allows(&self, request: Request) -> std::result::Result<bool, Failure> {
        let mut post = self.agent.post(self.url.as_str()).content_type("application/json");
        if let Some(token) = &self.token {
            post = post.header("authorization", format!("Bearer {token}"));
        }
        let mut response =
            post.send(format!(r#"{{"input":{}}}"#, input(request))).map_err(failure)?;
        if response.status() != 200 {
            return Err("did not answer with HTTP status 200");
        }
        let body = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_string();
        let answer = Json::parse(&body.map_err(failure)?).map_err(|_| "did not answer in JSON")?;
        let result = member(&answer, "result");
        match result.map(|result| member(result, "allow").unwrap_or(result)) {
            Some(Json::Bool(allows)) => Ok(*allows),
            Some(_) => Err("gave a result that is neither true nor false"),
            None => Err("gave no result; its rule may have no default, or another path"),
        }
    }
}

/// Its names are those of a constraint's variables.
fn input(Request { caller, call_context, call, .. }: Request) -> Members<'static> {
    let mut input = Members::default();
    input.set("agent", quoted(&caller.agent));
    input.set("tenant", quoted(&caller.tenant));
    input.set("environment", quoted(&caller.environment));
    call_context.server().into_iter().for_each(|server| input.set("server", quoted(server)));
    input.set("context", call_context.values().to_string());
    input.set(call.kind().word(), quoted(call.name()));
    input.set("args", call.arguments().to_string());
    input
}

fn member<'a>(json: &'a Json, key: &str) -> Option<&'a Json> {
    let Json::Object(members) = json else { return None };
    members.get(key)
}

fn failure(error: ureq::Error) -> Failure {
    match error {
        ureq::Error::StatusCode(_) => "did not answer with HTTP status 200",
        ureq::Error::Timeout(_) => "did not answer in time",
        ureq::Error::BodyExceedsLimit(_) => "gave an answer of over 1 MiB",
        _ => "cannot be reached, or is not authentic",
    }
}

/// Over plain HTTP, anyone on the way could read a call's arguments and forge the answer.
fn address(node: &Node) -> Result<Url> {
    let is_safe = |url: &Url| match (url.scheme(), url.host()) {
        ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    };
    Url::parse(node.text()?).ok().filter(is_safe).ok_or_else(|| {
        node.error("expected an HTTPS URL, or an HTTP one on loopback")
            .hint("write it like http://127.0.0.1:8181/v1/data/mcp/allow")
    })
}

fn authorities(pem: &str) -> Option<RootCerts> {
    let all = Vec::from_iter(parse_pem(pem.as_bytes()).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    }));
    (!all.is_empty()).then(|| RootCerts::new_with_certs(&all))
}

fn timeout(node: &Node) -> Result<Duration> {
    let count = node.number()?.to_i128().filter(|count| (1..=MAX_TIMEOUT_MS).contains(count));
    let count = count.and_then(|count| count.try_into().ok());
    count.map(Duration::from_millis).ok_or_else(|| {
        node.error(format_args!("expected milliseconds, from 1 to {MAX_TIMEOUT_MS}"))
    })
}
