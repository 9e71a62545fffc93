//! Whether there is an egress proxy, and how programs are told of it.

use std::ffi::{OsStr, OsString};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::path::Path;

use super::Plan;
use crate::host::Host;
use crate::policy::{HostName, Policy, Profile};

/// The proxy's port in a network namespace. Servers seldom ask for it.
const PROXY_PORT: u16 = 31280;

const OWN_LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// Variables by which a site points its tools at its own certificate authorities.
#[rustfmt::skip]
const CERTIFICATE_VARIABLES: &[&str] = &[
    "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO",
];

pub fn proxy(plan: &Plan) -> SocketAddrV4 {
    SocketAddrV4::new(Ipv4Addr::LOCALHOST, plan.loopback.map_or(PROXY_PORT, |it| it.proxy_port))
}

/// Why the hosts that the policy allows cannot be given. The command then has no network.
pub fn obstacle(plan: &Plan, policy: &Policy) -> Option<&'static str> {
    if policy.allow_hosts.is_empty() {
        None
    } else if plan.profile == Profile::Strict {
        Some("no host can be allowed under `strict`, where opening a socket kills the command")
    } else if !plan.namespaces && plan.loopback.is_none() {
        Some("no host can be allowed without a loopback to make the proxy the only way out")
    } else {
        None
    }
}

pub fn variables(plan: &Plan, host: &Host) -> Vec<(OsString, OsString)> {
    if plan.allowed_hosts.is_empty() {
        return Vec::new();
    }
    // A loopback name on the allowlist means the host's, which only the proxy can reach.
    let is_listed = |name| {
        HostName::parse(name).is_ok_and(|name| plan.allowed_hosts.iter().any(|it| it.names(&name)))
    };
    let direct: Vec<&str> = OWN_LOOPBACK.into_iter().filter(|name| !is_listed(name)).collect();
    let (direct, proxy) = (direct.join(","), proxy(plan));
    let (http, socks) = (format!("http://{proxy}"), format!("socks5h://{proxy}"));
    let announced: [(&str, &str); 9] = [
        ("HTTP_PROXY", &http),
        ("http_proxy", &http),
        ("HTTPS_PROXY", &http),
        ("https_proxy", &http),
        ("ALL_PROXY", &socks),
        // Python prefers the lower case, and its `httpx` fails on seeing SOCKS without an add-on.
        ("all_proxy", &http),
        ("NO_PROXY", &direct),
        ("no_proxy", &direct),
        ("NODE_USE_ENV_PROXY", "1"),
    ];
    // One that named a file that is not visible would break TLS for the tools that read it.
    let certificates = CERTIFICATE_VARIABLES.iter().filter_map(|name| {
        let path = host.environment.get(OsStr::new(name))?;
        let is_shown = plan.files.showing(Path::new(path)).is_some();
        is_shown.then(|| (name.into(), path.clone()))
    });
    let announced = announced.into_iter().map(|(name, value)| (name.into(), value.into()));
    announced.chain(certificates).collect()
}
