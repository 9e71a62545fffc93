//! The names in a deployment's certificates.

use rustls_pki_types::CertificateDer;
use webpki::EndEntityCert;

use crate::caller::Caller;

/// The name in the kernel's certificate. The authority signs only one such certificate, so it
/// identifies the kernel at whatever address it is reached.
pub const KERNEL_NAME: &str = "kernel.mcpeval.invalid";

/// The one caller that a certificate names. TLS has already checked who signed it.
pub fn caller_in(certificate: &CertificateDer) -> Option<Caller> {
    Caller::from_uri(only_uri(&EndEntityCert::try_from(certificate).ok()?)?)
        .or_else(|| gateway_in(certificate))
}

/// The caller, if the certificate is a gateway's.
pub fn gateway_in(certificate: &CertificateDer) -> Option<Caller> {
    Caller::from_gateway_uri(only_uri(&EndEntityCert::try_from(certificate).ok()?)?)
}

/// A certificate's URI name, unless it has none or several.
pub fn only_uri<'a>(certificate: &'a EndEntityCert) -> Option<&'a str> {
    let mut names = certificate.valid_uri_names();
    names.next().filter(|_| names.next().is_none())
}
