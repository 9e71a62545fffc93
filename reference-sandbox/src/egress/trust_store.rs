//! Writes trusted certificates in the two forms that programs read.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rustls::pki_types::CertificateDer;
use sha1::{Digest, Sha1};

/// The bytes on one line of PEM.
const PEM_LINE: usize = 48;

pub fn pem(certificates: &[CertificateDer<'_>]) -> Vec<u8> {
    let block = |certificate: &CertificateDer<'_>| {
        let lines = certificate.chunks(PEM_LINE).map(|line| STANDARD.encode(line) + "\n");
        let lines = String::from_iter(lines);
        format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n").into_bytes()
    };
    certificates.iter().flat_map(block).collect()
}

/// Java's JKS, version 2, under its usual password.
pub fn java_key_store(certificates: &[CertificateDer<'_>]) -> Vec<u8> {
    const MAGIC: u32 = 0xfeed_feed;
    const TRUSTED_CERTIFICATE: u32 = 2;
    let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
    let mut store = [MAGIC, 2, certificates.len() as u32].map(u32::to_be_bytes).concat();
    for (index, certificate) in certificates.iter().enumerate() {
        store.extend(TRUSTED_CERTIFICATE.to_be_bytes());
        store.extend(text(&index.to_string()));
        store.extend(0_u64.to_be_bytes());
        store.extend(text("X.509"));
        store.extend((certificate.len() as u32).to_be_bytes());
        store.extend(certificate.iter());
    }
    let password = Vec::from_iter("changeit".encode_utf16().flat_map(u16::to_be_bytes));
    let digest = Sha1::digest([&password, b"Mighty Aphrodite".as_slice(), &store].concat());
    [store, digest.to_vec()].concat()
}
