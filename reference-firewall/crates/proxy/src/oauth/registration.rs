//! The client's identity at an authorization server: one that the user gives, or a new one (RFC 7591).

use firewall_base::error::{Context, Error, Result};
use hyper::Method;
use hyper::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::discovery::{IssuerMetadata, has};
use crate::http::JSON;
use crate::http::fetch::Fetcher;

pub const SECRET_IN_BODY: &str = "client_secret_post";
const SECRET_IN_HEADER: &str = "client_secret_basic";
const NO_SECRET: &str = "none";
const BY_HAND: &str = "register a client there yourself, and give --client-id and --port";

#[derive(Clone, Serialize, Deserialize)]
pub struct Registration {
    pub client_id: String,
    pub client_secret: Option<String>,
    pub token_endpoint_auth_method: Option<String>,
}

impl Registration {
    pub fn given(id: String, secret: Option<String>, issuer: &IssuerMetadata) -> Self {
        let method =
            first_supported(issuer, &[SECRET_IN_HEADER, SECRET_IN_BODY]).map(str::to_owned);
        Self { client_id: id, client_secret: secret, token_endpoint_auth_method: method }
    }

    pub async fn request(
        issuer: &IssuerMetadata,
        redirect: &Url,
        fetcher: Fetcher,
    ) -> Result<Self> {
        let name = &issuer.issuer;
        let endpoint = issuer.registration_endpoint.as_ref().ok_or_else(|| {
            Error::new(format!("{name} does not let clients register themselves")).hint(BY_HAND)
        })?;
        let method = first_supported(issuer, &[NO_SECRET, SECRET_IN_HEADER, SECRET_IN_BODY]);
        let wanted = json!({
            "client_name": "mcpeval-firewall",
            "application_type": "native",
            "redirect_uris": [redirect],
            "grant_types": ["authorization_code", "refresh_token"],
            "response_types": ["code"],
            "token_endpoint_auth_method": method.unwrap_or(NO_SECRET),
        });
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(JSON))]);
        let response =
            fetcher.send(Method::POST, endpoint, headers, wanted.to_string().into()).await?;
        if !response.status().is_success() {
            let error: Value = serde_json::from_slice(response.body()).unwrap_or_default();
            let why =
                ["error_description", "error"].iter().find_map(|key| error.get(key)?.as_str());
            let (status, why) = (response.status().as_u16(), why.unwrap_or("it gave no reason"));
            let cause =
                format!("{name} did not register the client (HTTP status {status}): {why:.200}");
            return Err(Error::new(cause).hint(BY_HAND));
        }
        let mut registered: Self = serde_json::from_slice(response.body())
            .context(format_args!("cannot read the registration from {name}"))?;
        registered.token_endpoint_auth_method =
            registered.token_endpoint_auth_method.or(method.map(str::to_owned));
        let is_public = registered.token_endpoint_auth_method.as_deref() == Some(NO_SECRET);
        registered.client_secret.take_if(|secret| is_public || secret.is_empty());
        Ok(registered)
    }
}

fn first_supported(issuer: &IssuerMetadata, methods: &[&'static str]) -> Option<&'static str> {
    let supported = issuer.token_endpoint_auth_methods_supported.as_ref();
    methods.iter().copied().find(|method| has(supported, method))
}
