//! The cryptography of all TLS in the harness.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, ring};

#[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
pub fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}
