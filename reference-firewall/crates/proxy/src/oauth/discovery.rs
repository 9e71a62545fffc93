//! Finds a server's authorization server (RFC 9728), and that one's endpoints (RFC 8414).

use firewall_base::error::{Error, Result};
use serde::Deserialize;
use url::Url;

use crate::http::client::Challenge;
use crate::http::fetch::Fetcher;
use crate::http::reach::Reach;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

/// What a server's answer to a request with no token showed.
pub struct Protection {
    pub url: Url,
    pub challenge: Challenge,
    pub reach: Reach,
}

#[derive(Deserialize)]
pub struct ResourceMetadata {
    pub resource: String,
    pub authorization_servers: Vec<String>,
    pub scopes_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct IssuerMetadata {
    pub issuer: String,
    pub authorization_endpoint: Option<Url>,
    pub token_endpoint: Option<Url>,
    pub registration_endpoint: Option<Url>,
    pub jwks_uri: Option<Url>,
    pub scopes_supported: Option<Vec<String>>,
    pub code_challenge_methods_supported: Option<Vec<String>>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub authorization_response_iss_parameter_supported: Option<bool>,
}

pub async fn publishes_metadata(server: &Protection) -> bool {
    matches!(resource_metadata(server).await, Ok(Some(_)))
}

/// `None` for a server of revision 2025-03-26, which is its own authorization server.
pub async fn resource_metadata(server: &Protection) -> Result<Option<ResourceMetadata>> {
    let Protection { url, challenge, reach } = server;
    let named = challenge.resource_metadata.as_ref().and_then(|named| url.join(named).ok());
    let own_path = format!("{RESOURCE_METADATA}{}", url.path().trim_end_matches('/'));
    let usual = [own_path.as_str(), RESOURCE_METADATA].map(|path| at_path(url, path));
    for address in named.into_iter().filter(|it| it.origin() == url.origin()).chain(usual) {
        let Some(found) = Fetcher(*reach).get::<ResourceMetadata>(&address).await? else {
            continue;
        };
        // Otherwise one server could ask for a token that is meant for another.
        if !Url::parse(&found.resource).is_ok_and(|resource| covers(&resource, url)) {
            let cause = format!(
                "the server asks for a token for `{}`, which is not its own address",
                found.resource
            );
            return Err(Error::new(cause).hint("if that is the server that you mean, use that URL"));
        }
        return Ok(Some(found));
    }
    Ok(None)
}

pub async fn issuer_metadata(issuer: &Url, fetcher: Fetcher) -> Result<IssuerMetadata> {
    let path = issuer.path().trim_end_matches('/');
    let mut paths = vec![
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    paths.dedup();
    for path in paths {
        let Some(found) = fetcher.get::<IssuerMetadata>(&at_path(issuer, &path)).await? else {
            continue;
        };
        if Url::parse(&found.issuer).ok().as_ref() != Some(issuer) {
            let other = &found.issuer;
            return Err(Error::new(format!(
                "the metadata of {issuer} is for another issuer, `{other}`"
            )));
        }
        return Ok(found);
    }
    Err(Error::new(format!("{issuer} publishes no OAuth or OpenID metadata")))
}

pub fn has(list: Option<&Vec<String>>, word: &str) -> bool {
    list.is_some_and(|list| list.iter().any(|it| it == word))
}

/// With no query or fragment.
pub fn at_path(origin: &Url, path: &str) -> Url {
    let mut url = origin.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}

fn covers(resource: &Url, server: &Url) -> bool {
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    resource.origin() == server.origin() && folder(server).starts_with(&folder(resource))
}
