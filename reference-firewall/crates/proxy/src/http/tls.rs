//! TLS: the authorities that are trusted for servers, and the listener's own certificate.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use firewall_base::error::{Context, Error, Result};
use firewall_base::text_file::read_text;
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::{TlsAcceptor, TlsConnector};

/// The listener's certificate chain and key, in PEM.
pub struct TlsFiles {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl TlsFiles {
    pub fn read(&self) -> Result<TlsAcceptor> {
        let chain = certificates_in(&self.certificate)?;
        let key =
            PrivateKeyDer::from_pem_slice(read_text(&self.key)?.as_bytes()).map_err(|_| {
                Error::new(format!("{} holds no private key", self.key.display()))
                    .hint("it must be in PEM, with no passphrase")
            })?;
        let doing =
            format!("cannot use {} with {}", self.certificate.display(), self.key.display());
        let builder = ServerConfig::builder_with_provider(provider());
        let builder = builder.with_safe_default_protocol_versions().context(&doing)?;
        let config = builder.with_no_client_auth().with_single_cert(chain, key).context(&doing)?;
        Ok(Arc::new(config).into())
    }
}

/// Trusts the public authorities, the system's, and those that the usual variables name.
pub(super) fn connector() -> Result<TlsConnector> {
    static BUILT: OnceLock<TlsConnector> = OnceLock::new();
    if let Some(connector) = BUILT.get() {
        return Ok(connector.clone());
    }
    let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let named = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    // Node goes on without a file that is missing, so a client that worked may name one.
    let for_node = named("NODE_EXTRA_CA_CERTS").and_then(|path| certificates_in(&path).ok());
    roots.add_parsable_certificates(for_node.unwrap_or_default());
    if let Some(path) = named("SSL_CERT_FILE") {
        roots.add_parsable_certificates(certificates_in(&path)?);
    }
    let builder = ClientConfig::builder_with_provider(provider());
    let builder = builder.with_safe_default_protocol_versions().context("cannot set up TLS")?;
    let config = builder.with_root_certificates(roots).with_no_client_auth();
    Ok(BUILT.get_or_init(|| Arc::new(config).into()).clone())
}

fn certificates_in(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = Vec::from_iter(CertificateDer::pem_slice_iter(read_text(path)?.as_bytes()).flatten());
    if all.is_empty() {
        return Err(Error::new(format!("{} holds no certificate in PEM", path.display())));
    }
    Ok(all)
}

#[expect(deprecated, reason = "ring is the provider that the kernel's link uses too")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
