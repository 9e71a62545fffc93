//! Who is calling, and who is approving.

use firewall_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

pub const DEFAULT_NAME: &str = "default";
pub const DEFAULT_ENVIRONMENT: &str = "production";
const SCHEME: &str = "mcpeval://caller/";
const GATEWAY_SCHEME: &str = "mcpeval://gateway/";
const APPROVER_SCHEME: &str = "mcpeval://approver/";
const MAX_NAME_BYTES: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caller {
    pub agent: String,
    pub tenant: String,
    pub environment: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approver {
    pub name: String,
    /// Absent for the user of a local kernel, who stands for every pool.
    pub pool: Option<String>,
}

impl Approver {
    pub fn new(name: &str, pool: &str) -> Result<Self> {
        Ok(Self { name: checked_name("approver", name)?, pool: Some(checked_name("pool", pool)?) })
    }

    pub fn to_uri(&self) -> String {
        format!("{APPROVER_SCHEME}{}/{}", self.pool.as_deref().unwrap_or_default(), self.name)
    }

    pub fn from_uri(uri: &str) -> Option<Self> {
        let (pool, name) = uri.strip_prefix(APPROVER_SCHEME)?.split_once('/')?;
        Self::new(name, pool).ok()
    }

    pub fn is_in(&self, pools: &[String]) -> bool {
        self.pool.as_ref().is_none_or(|pool| pools.contains(pool))
    }
}

impl Caller {
    pub fn new(agent: &str, tenant: &str, environment: &str) -> Result<Self> {
        Ok(Self {
            agent: checked_name("agent", agent)?,
            tenant: checked_name("tenant", tenant)?,
            environment: checked_name("environment", environment)?,
        })
    }

    /// The form that a client certificate carries as its subject's alternative name.
    pub fn to_uri(&self) -> String {
        format!("{SCHEME}{}/{}/{}", self.tenant, self.environment, self.agent)
    }

    /// The same for a gateway, which may also speak for any caller in its environment.
    pub fn to_gateway_uri(&self) -> String {
        self.to_uri().replacen(SCHEME, GATEWAY_SCHEME, 1)
    }

    pub fn from_gateway_uri(uri: &str) -> Option<Self> {
        Self::from_uri(&format!("{SCHEME}{}", uri.strip_prefix(GATEWAY_SCHEME)?))
    }

    pub fn from_uri(uri: &str) -> Option<Self> {
        let parts: Vec<&str> = uri.strip_prefix(SCHEME)?.split('/').collect();
        match parts.as_slice() {
            [tenant, environment, agent] => Self::new(agent, tenant, environment).ok(),
            _ => None,
        }
    }
}

pub fn checked_name(what: &str, name: &str) -> Result<String> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-@".contains(&byte);
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(allowed) {
        return Ok(name.to_owned());
    }
    Err(Error::new(format!("`{name}` is not a valid {what} name"))
        .hint(format!("use 1 to {MAX_NAME_BYTES} ASCII letters, digits, `.`, `_`, `-` or `@`")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_spill_into_another_field() {
        let caller = Caller::new("bot", "north", "staging").unwrap();
        assert_eq!(Caller::from_uri(&caller.to_uri()), Some(caller));
        assert!(Caller::new("bot", "north/staging", "production").is_err());
        assert_eq!(Caller::from_uri("mcpeval://caller/a/b/c/d"), None);
    }
}
