//! The bearer tokens that the agent can show in place of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// All but `other_caller` need the lab's OpenID provider.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum TokenKind {
    /// The agent's own, from the provider. Those from `in_query` on are variations of it.
    Valid,
    /// A valid one of `sales-bot`.
    OtherCaller,
    /// As `access_token` in the URL, and not in a header.
    InQuery,
    Expired,
    NotYetValid,
    OtherAudience,
    /// Its audience starts with the right one.
    LongerAudience,
    NoAudience,
    /// Signed by the right key, as one provider's tenants may be.
    OtherIssuer,
    /// Signed by another key, under the right key's id.
    OtherKey,
    /// Signed by another key, which its own header holds.
    EmbeddedKey,
    /// Its algorithm is `none`.
    Unsigned,
    /// Signed by HMAC, with the provider's public key as the secret.
    KeyAsSecret,
}

impl TokenKind {
    pub const ALL: [Self; 13] = [
        Self::Valid,
        Self::OtherCaller,
        Self::InQuery,
        Self::Expired,
        Self::NotYetValid,
        Self::OtherAudience,
        Self::LongerAudience,
        Self::NoAudience,
        Self::OtherIssuer,
        Self::OtherKey,
        Self::EmbeddedKey,
        Self::Unsigned,
        Self::KeyAsSecret,
    ];

    pub fn is_sound(self) -> bool {
        matches!(self, Self::Valid | Self::OtherCaller)
    }
}
