//! The `openid` section of a proxy's config.

use firewall_base::error::Result;
use firewall_wire::yaml::Node;
use url::Url;

use crate::http::reach::is_confidential;

const KEYS: [&str; 6] = ["issuer", "resource", "audience", "scopes", "agent_claim", "tenant_claim"];

pub struct OpenIdSettings {
    pub(super) issuer: Url,
    pub resource: Url,
    /// The issuer and the resource as they were written, since clients compare them as text.
    pub(super) written: [String; 2],
    pub(super) audiences: Vec<String>,
    pub(super) scopes: Vec<String>,
    pub(super) agent_claim: String,
    pub(super) tenant_claim: Option<String>,
}

impl OpenIdSettings {
    pub fn load(node: &Node) -> Result<Self> {
        let fields = node.fields(&KEYS)?;
        let owned = |node: &Node| node.text().map(str::to_owned);
        let (issuer, resource) = (fields.require("issuer")?, fields.require("resource")?);
        let audiences = fields.read("audience", |node| node.each(owned))?;
        Ok(Self {
            issuer: address(issuer, "https://login.example.com")?,
            resource: address(resource, "https://mcp.example.com/mcp")?,
            written: [owned(issuer)?, owned(resource)?],
            audiences: audiences.unwrap_or(vec![owned(resource)?]),
            scopes: fields.list("scopes", scopes)?.concat(),
            agent_claim: fields.read("agent_claim", owned)?.unwrap_or_else(|| "sub".into()),
            tenant_claim: fields.read("tenant_claim", owned)?,
        })
    }
}

fn address(node: &Node, example: &str) -> Result<Url> {
    let is_plain =
        |url: &Url| url.query().or(url.fragment()).is_none() && url.username().is_empty();
    Url::parse(node.text()?).ok().filter(|url| is_confidential(url) && is_plain(url)).ok_or_else(
        || {
            node.error("expected an HTTPS URL with no query, or an HTTP one on loopback")
                .hint(format!("write it like {example}"))
        },
    )
}

/// OAuth itself separates scopes by spaces.
fn scopes(node: &Node) -> Result<Vec<String>> {
    let text = node.text()?;
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte)) {
        return Err(node.error("a scope is printable ASCII, with no quote or backslash"));
    }
    Ok(text.split_whitespace().map(str::to_owned).collect())
}
