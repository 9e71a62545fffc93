//! The values of `--secret`, `--allow-request` and `--publish`.

use std::fmt;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::hosts::parse_port;
use super::{HostPattern, ParseError, VariableName};

/// `NAME@HOST[:PORT]`: a variable whose real value goes only to that host.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Secret {
    pub(crate) name: VariableName,
    pub(crate) host: HostPattern,
}

/// `[METHOD,… ]HOST[:PORT]/PATH`: requests that a host may get. A final `*` stands for any rest.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct RequestPattern {
    /// Empty for any.
    methods: Vec<String>,
    pub(crate) host: HostPattern,
    path: String,
}

/// `[HOST_PORT:]PORT`: a port of the command's that the host's loopback can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublishedPort {
    pub(crate) outside: u16,
    pub(crate) inside: u16,
}

impl Secret {
    /// The variable's name.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }
}

impl RequestPattern {
    /// `path` is as the request has it, without its query.
    pub(crate) fn allows(&self, method: &str, path: &str) -> bool {
        let is_method = self.methods.is_empty() || self.methods.iter().any(|it| it == method);
        is_method
            && match self.path.strip_suffix('*') {
                Some("/") => true,
                Some(start) => path.starts_with(start) && !may_climb(path),
                None => path == self.path,
            }
    }
}

/// Whether some server would read a step upwards in it, perhaps after decoding it twice.
fn may_climb(path: &str) -> bool {
    let once = percent_decode_str(path).decode_utf8_lossy();
    let twice = percent_decode_str(&once).decode_utf8_lossy();
    twice.split(['/', '\\']).any(|segment| segment.trim_start().starts_with(".."))
}

impl FromStr for Secret {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (name, host) =
            text.split_once('@').ok_or("expected NAME@HOST, as in API_KEY@api.example.test")?;
        Ok(Self { name: name.to_owned().try_into()?, host: host.parse()? })
    }
}

impl FromStr for RequestPattern {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const FORM: &str = "expected METHODS HOST/PATH, as in 'GET,HEAD api.example.test/v1/*'";
        let (methods, rest) = text.trim().rsplit_once(' ').unwrap_or(("", text.trim()));
        let methods = methods.split([',', ' ']).filter(|it| !it.is_empty() && *it != "*");
        let methods = Vec::from_iter(methods.map(str::to_ascii_uppercase));
        let (host, path) = rest.split_at(rest.find('/').ok_or(FORM)?);
        if rest.contains("://") || !methods.concat().bytes().all(|it| it.is_ascii_alphabetic()) {
            return Err(FORM.into());
        }
        if path.strip_suffix('*').unwrap_or(path).contains(['*', '?', '#']) {
            return Err("a path has no query, and a `*` only at its end".into());
        }
        Ok(Self { methods, host: host.parse()?, path: path.into() })
    }
}

impl FromStr for PublishedPort {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let (outside, inside) = text.split_once(':').unwrap_or((text, text));
        Ok(Self { outside: parse_port(outside)?, inside: parse_port(inside)? })
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.name(), self.host)
    }
}

impl fmt::Display for RequestPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = if self.methods.is_empty() { "" } else { " " };
        write!(f, "{}{space}{}{}", self.methods.join(","), self.host, self.path)
    }
}

impl fmt::Display for PublishedPort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.outside, self.inside)
    }
}

macro_rules! written_as_text {
    ($($name:ident),*) => {$(
        impl TryFrom<String> for $name {
            type Error = ParseError;

            fn try_from(text: String) -> Result<Self, ParseError> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    )*};
}

written_as_text!(Secret, RequestPattern, PublishedPort);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_matches_by_method_and_path_and_cannot_climb_out() {
        let pattern: RequestPattern = "get, HEAD a.test/repos/me/*".parse().unwrap();
        assert!(pattern.allows("GET", "/repos/me/a%2Fb") && pattern.allows("HEAD", "/repos/me/"));
        assert!(!pattern.allows("POST", "/repos/me/a"));
        for rest in ["", "x", "/../b", "/%2e%2E/b", "/%252e./b", "/a%2f..%2f..", "/..;/b", "/a\\.."]
        {
            assert!(!pattern.allows("GET", &format!("/repos/me{rest}")), "{rest}");
        }
        for wrong in ["a.test", "https://a.test/", "GET a.test/*/b", "a.test/b?c", "G/T a.test/"] {
            assert!(wrong.parse::<RequestPattern>().is_err(), "{wrong}");
        }
    }
}
