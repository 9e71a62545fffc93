//! Ed25519 keys in PEM, as OpenSSL writes them.

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

/// The DER of RFC 8410 up to the key's own 32 bytes, which for Ed25519 never varies.
const PRIVATE: PemFormat = PemFormat {
    label: "PRIVATE KEY",
    prefix: b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20",
};
const PUBLIC: PemFormat =
    PemFormat { label: "PUBLIC KEY", prefix: b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00" };

pub struct PrivateKey(SigningKey);

#[derive(Debug)]
pub struct PublicKey(VerifyingKey);

struct PemFormat {
    label: &'static str,
    prefix: &'static [u8],
}

impl PrivateKey {
    pub fn from_random(bytes: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(bytes))
    }

    pub fn parse(pem: &str) -> Result<Self, &'static str> {
        PRIVATE.read(pem).map(|bytes| Self::from_random(&bytes)).ok_or(
            "not an unencrypted Ed25519 private key in PEM; `openssl genpkey -algorithm ed25519` \
             makes one",
        )
    }

    pub fn pem(&self) -> String {
        PRIVATE.write(self.0.as_bytes())
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    pub(super) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl PublicKey {
    pub fn parse(pem: &str) -> Result<Self, &'static str> {
        let key = PUBLIC.read(pem).and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
        key.map(Self).ok_or(
            "not an Ed25519 public key in PEM; `openssl pkey -pubout` gets one from a private key",
        )
    }

    pub fn pem(&self) -> String {
        PUBLIC.write(self.0.as_bytes())
    }

    /// The SHA-256 of its DER.
    pub fn fingerprint(&self) -> String {
        crate::sha256([PUBLIC.prefix, self.0.as_bytes()].concat())
    }

    pub(super) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).and_then(|it| self.0.verify_strict(message, &it)).is_ok()
    }
}

impl PemFormat {
    fn read(&self, pem: &str) -> Option<[u8; 32]> {
        let (_, rest) = pem.split_once(&format!("-----BEGIN {}-----", self.label))?;
        let (body, _) = rest.split_once("-----END")?;
        let der = BASE64_STANDARD.decode(String::from_iter(body.split_whitespace())).ok()?;
        der.strip_prefix(self.prefix)?.try_into().ok()
    }

    fn write(&self, key: &[u8; 32]) -> String {
        let (label, body) = (self.label, BASE64_STANDARD.encode([self.prefix, key].concat()));
        format!("-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")
    }
}
