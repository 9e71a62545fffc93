//! The certificate authority that is made for one run, and the authorities that the host trusts.
//!
//! Its key is made in the proxy's process, and never leaves it.

use std::path::PathBuf;
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose,
};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ClientConfig, RootCertStore, ServerConfig};

use crate::error::{Context, Result};
use crate::policy::{HostName, LOCALHOST};

const HTTP_1: &[u8] = b"http/1.1";

pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    /// Its own certificate, and then those that the host trusts.
    pub trusted: Vec<CertificateDer<'static>>,
    /// For the proxy's connections to servers.
    pub client: Arc<ClientConfig>,
}

impl Authority {
    /// `bundles` hold authorities that the user trusts, besides the system's.
    pub fn new(bundles: &[PathBuf]) -> Result<Self> {
        const MAKE: &str = "make a certificate authority";
        let mut trusted = rustls_native_certs::load_native_certs().certs;
        let added = bundles.iter().flat_map(CertificateDer::pem_file_iter).flatten().flatten();
        trusted.extend(added);
        trusted.sort_by(|a, b| a.as_ref().cmp(b));
        trusted.dedup();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let client = ClientConfig::builder_with_provider(provider());
        let client = client.with_safe_default_protocol_versions().context("set up TLS")?;
        let mut client = client.with_root_certificates(roots).with_no_client_auth();
        client.alpn_protocols = vec![HTTP_1.into()];

        let mut own = CertificateParams::default();
        own.distinguished_name = named("mcpeval-sandbox, for one run");
        own.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let key = KeyPair::generate().context(MAKE)?;
        trusted.insert(0, own.self_signed(&key).context(MAKE)?.der().clone());
        Ok(Self { issuer: Issuer::new(own, key), trusted, client: Arc::new(client) })
    }

    /// What the proxy answers with in that host's place.
    pub fn server(&self, host: &HostName) -> Result<Arc<ServerConfig>> {
        const ISSUE: &str = "issue a certificate";
        let mut names = vec![bare(host)];
        names.extend(host.is_loopback().then(|| LOCALHOST.to_owned()));
        let mut leaf = CertificateParams::new(names).context(ISSUE)?;
        leaf.distinguished_name = named("mcpeval-sandbox");
        leaf.use_authority_key_identifier_extension = true;
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate().context(ISSUE)?;
        let chain = vec![leaf.signed_by(&key, &self.issuer).context(ISSUE)?.der().clone()];
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let server = ServerConfig::builder_with_provider(provider());
        let server = server.with_safe_default_protocol_versions().context(ISSUE)?;
        let mut server =
            server.with_no_client_auth().with_single_cert(chain, key.into()).context(ISSUE)?;
        server.alpn_protocols = vec![HTTP_1.into()];
        Ok(Arc::new(server))
    }
}

/// As certificates spell it.
pub fn bare(host: &HostName) -> String {
    host.to_string().trim_matches(['[', ']']).to_owned()
}

fn named(text: &str) -> DistinguishedName {
    let mut name = DistinguishedName::new();
    name.push(DnType::CommonName, text);
    name
}

#[allow(deprecated, reason = "ring is the one provider that the project builds")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
