//! The four decisions that a policy can give.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Decision {
    Allow,
    AllowWithConstraints,
    RequireApproval,
    Deny,
}

impl Decision {
    pub const NAMES: [&str; 4] = ["ALLOW", "ALLOW_WITH_CONSTRAINTS", "REQUIRE_APPROVAL", "DENY"];
    const ALL: [Self; 4] =
        [Self::Allow, Self::AllowWithConstraints, Self::RequireApproval, Self::Deny];

    pub fn allows(self) -> bool {
        self <= Self::AllowWithConstraints
    }
}

impl FromStr for Decision {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let name = text.to_ascii_uppercase().replace(['-', ' '], "_");
        let found = Self::ALL.into_iter().find(|decision| decision.to_string() == name);
        found.ok_or_else(|| crate::suggest::suggest(text, &Self::NAMES))
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(Self::NAMES.get(*self as usize).unwrap_or(&""))
    }
}
