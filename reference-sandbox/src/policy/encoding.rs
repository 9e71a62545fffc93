//! A policy as one line of text, for handing it to another process.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ParseError, Policy};

impl Policy {
    /// The policy as text that fits in one argument or variable, for [`Policy::decode`] in the same
    /// version of this crate. It holds no variable's value.
    pub fn encode(&self) -> String {
        // No field can fail to serialise, and `decode` would refuse the empty text.
        serde_json::to_string(self).unwrap_or_default()
    }

    /// Reads what [`Policy::encode`] wrote.
    ///
    /// # Errors
    ///
    /// If the text is anything else.
    pub fn decode(text: &str) -> Result<Self, ParseError> {
        serde_json::from_str(text).map_err(|cause| ParseError(cause.to_string()))
    }
}

/// JSON has no string for a path that is not UTF-8.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum EncodedPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<&PathBuf> for EncodedPath {
    fn from(path: &PathBuf) -> Self {
        let bytes = || Self::Bytes(path.as_os_str().as_bytes().into());
        path.to_str().map_or_else(bytes, |text| Self::Text(text.into()))
    }
}

impl From<EncodedPath> for PathBuf {
    fn from(path: EncodedPath) -> Self {
        match path {
            EncodedPath::Text(text) => text.into(),
            EncodedPath::Bytes(bytes) => OsString::from_vec(bytes).into(),
        }
    }
}

pub mod paths {
    use super::*;

    pub fn serialize<S: Serializer>(paths: &[PathBuf], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(paths.iter().map(EncodedPath::from))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
        Ok(Vec::<EncodedPath>::deserialize(from)?.into_iter().map(Into::into).collect())
    }
}

pub mod optional_path {
    use super::*;

    pub fn serialize<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
        path.as_ref().map(EncodedPath::from).serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<PathBuf>, D::Error> {
        Ok(Option::<EncodedPath>::deserialize(from)?.map(Into::into))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Limit;

    #[test]
    fn a_policy_arrives_as_it_was_sent() {
        let mut policy = Policy {
            profile: "strict".parse().unwrap(),
            workspace: Some(OsString::from_vec(b"/caf\xe9".into()).into()),
            deny: vec!["--a\n\"".into()],
            allow_hosts: ["*.a.test:22", "[2001:db8::1]"].map(|it| it.parse().unwrap()).into(),
            ..Policy::default()
        };
        policy.embedding.start_in = Some("/srv".into());
        for (limit, text) in Limit::ALL.into_iter().zip(["9", "2GiB", "1G", "150%", "7", "1048577"])
        {
            policy.limits.set(limit, text).unwrap();
        }
        assert_eq!(Policy::decode(&policy.encode()), Ok(policy));
        assert!(Policy::decode("{}").is_err());
    }
}
