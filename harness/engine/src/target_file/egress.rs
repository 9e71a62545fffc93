//! The `proxy` key: how a client uses an egress proxy.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LabPath;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    /// What a client has in `HTTPS_PROXY`; by default, `http://127.0.0.1:{listen}`.
    pub url: Option<ProxyUrl>,
    /// The certificate of the authority under which it intercepts TLS, if it does.
    pub ca: Option<LabPath>,
}

/// `http://[USER:PASSWORD@]127.0.0.1:PORT`, or `direct` for no proxy at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct ProxyUrl(String);

impl ProxyUrl {
    pub fn direct() -> Self {
        Self("direct".to_owned())
    }

    pub fn usual() -> Self {
        Self("http://127.0.0.1:{listen}".to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its `USER:PASSWORD` and its port, with placeholders unfilled. `None` for `direct`.
    pub fn parts(&self) -> Option<(Option<&str>, &str)> {
        let rest = self.0.strip_prefix("http://")?.trim_end_matches('/');
        let (login, address) =
            rest.rsplit_once('@').map_or((None, rest), |(it, at)| (Some(it), at));
        let port = address.strip_prefix("127.0.0.1:").or(address.strip_prefix("localhost:"))?;
        let is_port = ["{listen}", "{port}"].contains(&port) || port.parse::<u16>().is_ok();
        is_port.then_some((login, port))
    }
}

impl TryFrom<String> for ProxyUrl {
    type Error = &'static str;

    /// The error does not repeat the text, which may hold a password.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        Some(Self(text)).filter(|it| it.parts().is_some() || *it == Self::direct()).ok_or(
            "the proxy runs inside the lab, so its URL is `http://[USER:PASSWORD@]127.0.0.1:PORT`, \
             where PORT may be `{listen}` or `{port}`",
        )
    }
}
