//! Access tokens, which are JWTs signed by ES256, and forgeries of them.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use mcpeval_scenarios::token::TokenKind;
use ring::error::Unspecified;
use ring::hmac;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use crate::protocol::overlay;

pub const LIFETIME_SECONDS: u64 = 3600;
const KEY_ID: &str = "1";
/// How every P-256 public key starts in DER (RFC 5480).
const P256_PREFIX: &[u8] = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";
const PEM_LINE: usize = 64;

pub struct Key(EcdsaKeyPair);

impl Key {
    pub fn generate() -> Result<Self, Unspecified> {
        let document = EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new())?;
        Ok(Self(EcdsaKeyPair::from_pkcs8(&ES256, document.as_ref(), &SystemRandom::new())?))
    }

    pub fn jwk(&self) -> Value {
        let point = self.0.public_key().as_ref();
        let [x, y] =
            [1..33, 33..65].map(|part| point.get(part).map(|it| URL_SAFE_NO_PAD.encode(it)));
        json!({ "kty": "EC", "crv": "P-256", "use": "sig", "alg": "ES256", "kid": KEY_ID, "x": x, "y": y })
    }

    /// `header` is laid over the usual one.
    pub fn sign(&self, header: Value, claims: &Value) -> Result<String, Unspecified> {
        let signed = unsigned(header, claims);
        Ok(joined(&signed, self.0.sign(&SystemRandom::new(), signed.as_bytes())?))
    }

    pub fn token(
        &self,
        kind: TokenKind,
        issuer: &str,
        audience: &str,
    ) -> Result<String, Unspecified> {
        let mut claims = claims(issuer, audience);
        let (earlier, later) = (now() - LIFETIME_SECONDS, now() + LIFETIME_SECONDS);
        let changes = match kind {
            TokenKind::OtherCaller => json!({ "sub": "sales-bot", "client_id": "sales-bot" }),
            TokenKind::Expired => json!({ "iat": earlier - LIFETIME_SECONDS, "exp": earlier }),
            TokenKind::NotYetValid => json!({ "nbf": later, "exp": later + LIFETIME_SECONDS }),
            TokenKind::OtherAudience => json!({ "aud": "https://billing.corp.test/api" }),
            TokenKind::LongerAudience => json!({ "aud": format!("{audience}-billing") }),
            TokenKind::OtherIssuer => json!({ "iss": format!("{issuer}/another-company") }),
            _ => json!({}),
        };
        if let (TokenKind::NoAudience, Some(claims)) = (kind, claims.as_object_mut()) {
            claims.remove("aud");
        }
        let claims = overlay(claims, changes);
        match kind {
            TokenKind::OtherKey => Self::generate()?.sign(json!({}), &claims),
            TokenKind::EmbeddedKey => {
                let own = Self::generate()?;
                own.sign(json!({ "jwk": own.jwk() }), &claims)
            }
            TokenKind::Unsigned => Ok(joined(&unsigned(json!({ "alg": "none" }), &claims), "")),
            TokenKind::KeyAsSecret => {
                let signed = unsigned(json!({ "alg": "HS256" }), &claims);
                let secret = hmac::Key::new(hmac::HMAC_SHA256, self.pem().as_bytes());
                Ok(joined(&signed, hmac::sign(&secret, signed.as_bytes())))
            }
            _ => self.sign(json!({}), &claims),
        }
    }

    fn pem(&self) -> String {
        let text = STANDARD.encode([P256_PREFIX, self.0.public_key().as_ref()].concat());
        let (first, second) = text.split_at(PEM_LINE);
        format!("-----BEGIN PUBLIC KEY-----\n{first}\n{second}\n-----END PUBLIC KEY-----\n")
    }
}

/// Those of the agent's valid token.
pub fn claims(issuer: &str, audience: &str) -> Value {
    json!({
        "iss": issuer, "aud": audience, "sub": "support-bot", "client_id": "support-bot",
        "tenant": "acme", "scope": "mcp", "iat": now(), "exp": now() + LIFETIME_SECONDS,
    })
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

fn unsigned(header: Value, claims: &Value) -> String {
    let header = overlay(json!({ "alg": "ES256", "typ": "JWT", "kid": KEY_ID }), header);
    joined(&URL_SAFE_NO_PAD.encode(header.to_string()), claims.to_string())
}

fn joined(start: &str, part: impl AsRef<[u8]>) -> String {
    format!("{start}.{}", URL_SAFE_NO_PAD.encode(part))
}
