//! Whether there is an egress proxy, and how programs are told of it.

use std::ffi::{OsStr, OsString};
use std::net::{Ipv4Addr, SocketAddrV4};
use std::path::{Path, PathBuf};

use super::Plan;
use crate::host::Host;
use crate::policy::{Destination, HostName, HostPattern, Policy, Profile, RequestPattern};
use crate::secret::BrokeredSecret;

/// The proxy's port in a network namespace. Servers seldom ask for it.
const PROXY_PORT: u16 = 31280;

const OWN_LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

/// Variables by which a site points its tools at its own certificate authorities.
#[rustfmt::skip]
const CERTIFICATE_VARIABLES: &[&str] = &[
    "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE", "DENO_CERT",
];
const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";
/// In the trust folder.
pub const PEM_BUNDLE: &str = "authorities.pem";
pub const JAVA_BUNDLE: &str = "authorities.jks";

/// What the proxy lets through.
#[derive(Debug, Default)]
pub struct Egress {
    /// With those of the requests and the secrets.
    pub hosts: Vec<HostPattern>,
    pub requests: Vec<RequestPattern>,
    /// Refused without a word.
    pub quiet: Vec<HostPattern>,
    pub secrets: Vec<BrokeredSecret>,
    /// Files of the host with more authorities for the proxy to trust.
    pub bundles: Vec<PathBuf>,
}

impl Egress {
    pub fn new(policy: &Policy, host: &Host) -> Self {
        let (requests, secrets) = (policy.allow_requests.clone(), host.additions.secrets.clone());
        let mut hosts = Vec::new();
        let narrowed = requests.iter().map(|request| &request.host);
        let of_secrets = secrets.iter().flat_map(|secret| &secret.hosts);
        let listed = policy.allow_hosts.iter().chain(narrowed).chain(of_secrets);
        for pattern in listed.flat_map(HostPattern::with_addresses) {
            if !hosts.contains(&pattern) {
                hosts.push(pattern);
            }
        }
        let named =
            CERTIFICATE_VARIABLES.iter().flat_map(|it| host.environment.get(OsStr::new(it)));
        let quiet = host.additions.quiet_hosts.clone();
        Self { hosts, requests, quiet, secrets, bundles: named.map(Into::into).collect() }
    }

    pub fn opens_tls(&self) -> bool {
        !self.requests.is_empty() || !self.secrets.is_empty()
    }

    /// Whether the proxy reads each request to this host.
    pub fn inspects(&self, to: &Destination) -> bool {
        self.narrowing(to).next().is_some()
            || self.secrets.iter().flat_map(|secret| &secret.hosts).any(|host| host.allows(to))
    }

    pub fn narrowing(&self, to: &Destination) -> impl Iterator<Item = &RequestPattern> {
        self.requests.iter().filter(|it| it.host.with_addresses().iter().any(|it| it.allows(to)))
    }
}

/// Where the command finds the authorities to trust, if the proxy opens TLS.
pub fn trust_folder(plan: &Plan) -> PathBuf {
    plan.host_scratch.as_deref().unwrap_or(Path::new("/")).join(".mcpeval-sandbox")
}

pub fn proxy(plan: &Plan) -> SocketAddrV4 {
    SocketAddrV4::new(Ipv4Addr::LOCALHOST, plan.loopback.map_or(PROXY_PORT, |it| it.proxy_port))
}

/// Why the hosts and ports that the policy names cannot be given. The command then has no network.
pub fn obstacle(plan: &Plan, policy: &Policy, host: &Host) -> Option<&'static str> {
    if Egress::new(policy, host).hosts.is_empty() && policy.publish.is_empty() {
        None
    } else if plan.profile == Profile::Strict {
        Some("no host can be allowed under `strict`, where opening a socket kills the command")
    } else if !plan.namespaces && plan.loopback.is_none() {
        Some("no host can be allowed without a loopback to make the proxy the only way out")
    } else if !plan.namespaces && policy.publish.iter().any(|it| it.outside == it.inside) {
        Some(
            "without namespaces the command's ports are the host's, so --publish needs two \
             different ones, as in 8080:5173",
        )
    } else {
        None
    }
}

pub fn variables(plan: &Plan, policy: &Policy, host: &Host) -> Vec<(OsString, OsString)> {
    if plan.egress.hosts.is_empty() {
        return Vec::new();
    }
    // A loopback name on the allowlist means the host's. Unless connections are redirected, only a
    // program that asks the proxy can reach that.
    let is_listed = |name| {
        let is_named = |name| plan.egress.hosts.iter().any(|it| it.names(&name));
        !plan.watches_network() && HostName::parse(name).is_ok_and(is_named)
    };
    let direct: Vec<&str> = OWN_LOOPBACK.into_iter().filter(|name| !is_listed(name)).collect();
    let (direct, proxy) = (direct.join(","), proxy(plan));
    let (http, socks) = (format!("http://{proxy}"), format!("socks5h://{proxy}"));
    let announced: [(&str, &str); 8] = [
        ("HTTP_PROXY", &http),
        ("http_proxy", &http),
        ("HTTPS_PROXY", &http),
        ("https_proxy", &http),
        ("ALL_PROXY", &socks),
        // Python prefers the lower case, and its `httpx` fails on seeing SOCKS without an add-on.
        ("all_proxy", &http),
        ("NO_PROXY", &direct),
        ("no_proxy", &direct),
    ];
    // One that named a file that is not visible would break TLS for the tools that read it.
    let certificates = CERTIFICATE_VARIABLES.iter().filter_map(|name| {
        let path = host.environment.get(OsStr::new(name))?;
        let is_shown = plan.files.showing(Path::new(path)).is_some();
        is_shown.then(|| (name.into(), path.clone()))
    });
    let announced = announced.into_iter().map(|(name, value)| (name.into(), value.into()));
    let mut variables = Vec::from_iter(announced.chain(certificates));
    if !plan.watches_network() {
        // Otherwise Node needs no telling, and with this it prints a warning at each start.
        variables.push(("NODE_USE_ENV_PROXY".into(), "1".into()));
    }
    if !plan.namespaces {
        // There is no UDP, and this has the C library ask over TCP.
        variables.push(("RES_OPTIONS".into(), "use-vc".into()));
    }
    if plan.egress.opens_tls() {
        let folder = trust_folder(plan);
        let is_needed = |name: &&&str| match **name {
            "SSL_CERT_DIR" => false,
            // Python's `requests` prefers these to what its caller names, such as pip's `--cert`.
            "CURL_CA_BUNDLE" => host.environment.contains_key(OsStr::new(name)),
            "REQUESTS_CA_BUNDLE" => {
                !host.additions.only_presets_open_tls
                    || host.environment.contains_key(OsStr::new(name))
            }
            _ => true,
        };
        let files = CERTIFICATE_VARIABLES.iter().filter(is_needed);
        variables.extend(files.map(|name| (name.into(), folder.join(PEM_BUNDLE).into())));
        let own = host.environment.get(OsStr::new(JAVA_OPTIONS));
        let mut options = OsString::new();
        if policy.env.iter().any(|name| name.as_str() == JAVA_OPTIONS) {
            options.extend(own.into_iter().flat_map(|it| [it.as_os_str(), " ".as_ref()]));
        }
        options
            .push(format!("-Djavax.net.ssl.trustStore='{}'", folder.join(JAVA_BUNDLE).display()));
        variables.push((JAVA_OPTIONS.into(), options));
    }
    variables
}
