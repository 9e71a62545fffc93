//! A bundle's config file: where the kernel is, and how each side proves itself.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Context, Result};
use firewall_protocol::caller::Caller;
use firewall_protocol::certificate::{KERNEL_NAME, caller_in, gateway_in};
use firewall_wire::yaml::{self, Node};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity, Uri};

use crate::kernels::Kernels;

pub const DEFAULT_DEADLINE: Duration = Duration::from_secs(2);
const MAX_DEADLINE_MS: u64 = 600_000;
pub const MAX_ADDRESSES: usize = 32;
/// All that the file may hold. Only the proxy reads more than `kernel`.
pub const KEYS: [&str; 29] = [
    "version",
    "kernel",
    "policy",
    "state",
    "agent",
    "tenant",
    "environment",
    "deadline_ms",
    "server",
    "context",
    "command",
    "url",
    "sse",
    "headers",
    "servers",
    "only",
    "isolate",
    "isolation",
    "listen",
    "token_file",
    "no_auth",
    "callers",
    "openid",
    "tls_cert",
    "tls_key",
    "allowed_hosts",
    "allowed_origins",
    "admin",
    "log_format",
];

/// `HOST:PORT`.
#[derive(Clone, Debug)]
pub struct Address(Uri);

pub struct Config {
    pub kernels: Arc<Kernels>,
    pub deadline: Option<Duration>,
    /// In PEM.
    pub key: String,
    /// Whom the certificate names. Only the kernel can tell whether it is genuine.
    pub caller: Option<Caller>,
    /// Whether the certificate is from `init --gateway`.
    pub is_gateway: bool,
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let plain =
            text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:[]".contains(&byte));
        let uri = format!("https://{text}").parse::<Uri>().ok();
        uri.filter(|uri| {
            plain && uri.port_u16().is_some_and(|port| port != 0) && uri.host() != Some("")
        })
        .map(Self)
        .ok_or("expected HOST:PORT, such as 127.0.0.1:7443")
    }
}

impl Address {
    /// Where a kernel listens to be reached here.
    pub fn listening(&self) -> SocketAddr {
        let local = self.0.host() == Some("localhost");
        let ip = if local { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
        self.to_string().parse().unwrap_or((ip, self.0.port_u16().unwrap_or_default()).into())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.authority().map_or("", |authority| authority.as_str()))
    }
}

pub fn parse_deadline(text: &str) -> std::result::Result<Duration, String> {
    let milliseconds =
        text.replace('_', "").parse().ok().filter(|count| (1..=MAX_DEADLINE_MS).contains(count));
    milliseconds
        .map(Duration::from_millis)
        .ok_or_else(|| format!("expected milliseconds, from 1 to {MAX_DEADLINE_MS}"))
}

pub fn deadline(node: &Node) -> Result<Duration> {
    parse_deadline(node.text()?).map_err(|cause| node.error(cause))
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        firewall_base::text_file::read_with(path, Self::parse)
    }

    pub(crate) fn parse(text: &str, folder: &Path) -> Result<Self> {
        let root = yaml::parse(text)?;
        let fields = root.fields(&KEYS)?;
        fields.check_version()?;
        Self::of(fields.require("kernel")?, folder)
    }

    /// Reads the `kernel` section.
    pub fn of(section: &Node, folder: &Path) -> Result<Self> {
        let kernel = section.fields(&["address", "ca", "certificate", "key", "deadline_ms"])?;
        let pem = |key| {
            let node = kernel.require(key)?;
            firewall_base::text_file::read_text(&folder.join(node.text()?))
                .map_err(|error| node.error(error))
        };
        let address = kernel.require("address")?;
        let addresses =
            address.each(|one| one.text()?.parse().map_err(|cause| one.error(cause)))?;
        if !(1..=MAX_ADDRESSES).contains(&addresses.len()) {
            return Err(address.error(format_args!("expected from 1 to {MAX_ADDRESSES} addresses")));
        }

        // No system roots are added: only this deployment's authority is trusted.
        let tls = ClientTlsConfig::new()
            .domain_name(KERNEL_NAME)
            .ca_certificate(Certificate::from_pem(pem("ca")?))
            .identity(Identity::from_pem(pem("certificate")?, pem("key")?));
        let endpoints = addresses.into_iter().map(|Address(uri)| {
            let endpoint = Endpoint::from(uri).tls_config(tls.clone());
            endpoint
                .context("cannot use these certificates and key")
                .map_err(|it| section.error(it))
        });
        let certificate = CertificateDer::from_pem_slice(pem("certificate")?.as_bytes()).ok();
        Ok(Self {
            kernels: Kernels::new(endpoints.collect::<Result<_>>()?).into(),
            key: pem("key")?,
            caller: certificate.as_ref().and_then(caller_in),
            is_gateway: certificate.as_ref().and_then(gateway_in).is_some(),
            deadline: kernel.get("deadline_ms").map(deadline).transpose()?,
        })
    }
}
