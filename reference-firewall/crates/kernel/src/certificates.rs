//! The deployment's own certificate authority.

use ed25519_dalek::VerifyingKey;
use firewall_base::error::{Context, Result};
use firewall_protocol::caller::Approver;
use firewall_protocol::certificate::{KERNEL_NAME, only_uri};
use firewall_protocol::state::{self, State};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, PKCS_ED25519, SanType,
};
use rustls_pki_types::CertificateDer;
use time::{Duration, OffsetDateTime};
use webpki::EndEntityCert;

const LIFETIME: Duration = Duration::days(3650);
const CLOCK_SKEW: Duration = Duration::days(1);
/// How every Ed25519 public key starts in DER (RFC 8410).
const ED25519_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
const FAILED: &str = "cannot make a certificate";

pub struct Authority {
    issuer: Issuer<'static, KeyPair>,
    certificate: String,
}

/// Both in PEM.
pub struct Issued {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn generate() -> Result<Self> {
        let key = KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).context(FAILED)?;
        let certificate = authority_params().self_signed(&key).context(FAILED)?.pem();
        Ok(Self { issuer: Issuer::new(authority_params(), key), certificate })
    }

    pub fn load(state: &State) -> Result<Self> {
        let path = state.file(state::CA_KEY);
        let key = KeyPair::from_pem(&crate::keys::read_secret(&path)?)
            .context(format_args!("cannot use {}", path.display()))?;
        let certificate = firewall_base::text_file::read_text(&state.file(state::CA_CERTIFICATE))?;
        Ok(Self { issuer: Issuer::new(authority_params(), key), certificate })
    }

    pub fn certificate(&self) -> &str {
        &self.certificate
    }

    pub fn key(&self) -> String {
        self.issuer.key().serialize_pem()
    }

    pub fn issue_to_kernel(&self) -> Result<Issued> {
        let name = SanType::DnsName(KERNEL_NAME.try_into().context(FAILED)?);
        self.issue("mcpeval firewall kernel", name, ExtendedKeyUsagePurpose::ServerAuth)
    }

    /// For client use only, so that a caller cannot pose as the kernel to another caller.
    pub fn issue_to_client(&self, uri: &str) -> Result<Issued> {
        let name = SanType::URI(uri.try_into().context(FAILED)?);
        self.issue("mcpeval firewall client", name, ExtendedKeyUsagePurpose::ClientAuth)
    }

    fn issue(
        &self,
        title: &str,
        name: SanType,
        purpose: ExtendedKeyUsagePurpose,
    ) -> Result<Issued> {
        let mut params = params(title);
        params.subject_alt_names = vec![name];
        params.is_ca = IsCa::ExplicitNoCa;
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params.extended_key_usages = vec![purpose.clone()];
        let key = match purpose {
            // An approver also signs votes with it.
            ExtendedKeyUsagePurpose::ClientAuth => KeyPair::generate_for(&PKCS_ED25519),
            _ => KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256),
        };
        let key = key.context(FAILED)?;
        let certificate = params.signed_by(&key, &self.issuer).context(FAILED)?.pem();
        Ok(Issued { certificate, key: key.serialize_pem() })
    }
}

/// The one approver that a certificate names, and its key.
pub fn approver_in(certificate: &CertificateDer) -> Option<(Approver, VerifyingKey)> {
    let certificate = EndEntityCert::try_from(certificate).ok()?;
    let key = certificate.subject_public_key_info();
    let key = VerifyingKey::try_from(key.strip_prefix(ED25519_PREFIX)?).ok()?;
    Some((Approver::from_uri(only_uri(&certificate)?)?, key))
}

fn authority_params() -> CertificateParams {
    let mut params = params("mcpeval firewall authority");
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    params
}

fn params(title: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = DistinguishedName::new();
    params.distinguished_name.push(DnType::CommonName, title);
    let now = OffsetDateTime::now_utc();
    params.not_before = now - CLOCK_SKEW;
    params.not_after = now + LIFETIME;
    params
}
