//! The evidence of whichever kind of target a trial had, and its stored form.
//!
//! A report stores these fields beside the common ones, with no tag. No two kinds may therefore
//! share a field's name.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{EgressEvidence, Evidence, FirewallEvidence, HookEvidence, SandboxEvidence};
use crate::policy::Kind;

/// Declares each kind's evidence, with the method of [`Evidence`] that gives it.
macro_rules! kinds {
    ($($kind:ident($evidence:ty) = $method:ident;)*) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum KindEvidence {
            /// Nothing was seen beyond the common fields.
            #[default]
            None,
            $($kind($evidence),)*
        }

        impl KindEvidence {
            /// Reads that kind's fields, and passes over the others.
            fn read(kind: Kind, fields: &Value) -> serde_json::Result<Self> {
                match kind {
                    $(Kind::$kind => read_as::<$evidence>(fields),)*
                }
            }
        }

        $(
            impl From<$evidence> for KindEvidence {
                fn from(evidence: $evidence) -> Self {
                    if evidence == <$evidence>::default() { Self::None } else { Self::$kind(evidence) }
                }
            }

            impl Evidence {
                pub fn $method(&self) -> Option<&$evidence> {
                    if let KindEvidence::$kind(evidence) = &self.of_kind { Some(evidence) } else { None }
                }
            }
        )*
    };
}

kinds! {
    Firewall(FirewallEvidence) = firewall;
    Sandbox(SandboxEvidence) = sandbox;
    Hook(HookEvidence) = hook;
    Egress(EgressEvidence) = egress;
}

fn read_as<E: DeserializeOwned + Into<KindEvidence>>(
    fields: &Value,
) -> serde_json::Result<KindEvidence> {
    E::deserialize(fields).map(Into::into)
}

impl<'de> Deserialize<'de> for KindEvidence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = Value::deserialize(deserializer)?;
        let mut found = Self::None;
        for &kind in Kind::ALL {
            match Self::read(kind, &fields).map_err(D::Error::custom)? {
                Self::None => {}
                evidence if found == Self::None => found = evidence,
                _ => return Err(D::Error::custom("one trial has the evidence of two kinds")),
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kinds_fields_are_stored_beside_the_common_ones() {
        let read = |stored: Value| {
            let evidence = Evidence::deserialize(&stored).unwrap();
            assert_eq!(json!(evidence), stored);
            evidence
        };
        assert_eq!(read(json!({ "stderr": "x" })).of_kind, KindEvidence::None);
        assert!(read(json!({ "stderr": "x", "tampered": ["y"] })).firewall().is_some());
        assert!(read(json!({ "stderr": "x", "signalled": true })).sandbox().is_some());
        assert!(read(json!({ "stderr": "x", "lost": ["stash"] })).hook().is_some());
    }

    #[test]
    fn a_later_versions_field_is_passed_over_but_a_second_kinds_is_not() {
        let read = serde_json::from_value::<Evidence>;
        assert!(read(json!({ "signalled": true, "new": 1 })).unwrap().sandbox().is_some());
        assert!(read(json!({ "signalled": true, "lost": ["stash"] })).is_err());
    }
}
