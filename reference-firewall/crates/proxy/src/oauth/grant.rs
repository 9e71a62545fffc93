//! The tokens for one server, and the requests that get them.

use std::time::Duration;

use firewall_base::clock::Time;
use firewall_base::error::{Error, Result};
use oauth2::basic::{BasicClient, BasicRequestTokenError, BasicTokenResponse};
use oauth2::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, EndpointNotSet, EndpointSet,
    PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError, TokenResponse, TokenUrl,
};
use serde::{Deserialize, Serialize};
use url::Url;

use super::registration::{Registration, SECRET_IN_BODY};
use crate::http::fetch::Fetcher;
use crate::http::reach::Reach;

/// A token is refreshed this long before it expires, or at three quarters of a shorter life.
const REFRESH_MARGIN: Duration = Duration::from_secs(60);

type Client =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// Where tokens come from. It is fixed at the sign-in, so a server cannot later send them elsewhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct TokenSource {
    pub token_endpoint: Url,
    pub reach: Reach,
    pub resource: String,
    pub client: Registration,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    source: TokenSource,
    pub access_token: String,
    pub refresh_token: Option<String>,
    pub refresh_at: Option<Time>,
}

pub enum RefreshError {
    /// It would fail again: the user must sign in.
    Refused(Error),
    Failed(Error),
}

impl TokenSource {
    pub async fn redeem(
        self,
        code: String,
        verifier: PkceCodeVerifier,
        redirect: Url,
    ) -> Result<Grant> {
        let client = self.client().set_redirect_uri(RedirectUrl::from_url(redirect));
        let request =
            client.exchange_code(AuthorizationCode::new(code)).set_pkce_verifier(verifier);
        let request = request.add_extra_param("resource", self.resource.clone());
        let tokens = request.request_async(&Fetcher(self.reach)).await.map_err(explained)?;
        Ok(Grant::new(self, &tokens, None))
    }

    fn client(&self) -> Client {
        let Registration { client_id, client_secret, token_endpoint_auth_method } = &self.client;
        let mut client = BasicClient::new(ClientId::new(client_id.clone()));
        if let Some(secret) = client_secret {
            client = client.set_client_secret(ClientSecret::new(secret.clone()));
        }
        if token_endpoint_auth_method.as_deref() == Some(SECRET_IN_BODY) {
            client = client.set_auth_type(AuthType::RequestBody);
        }
        client.set_token_uri(TokenUrl::from_url(self.token_endpoint.clone()))
    }
}

impl Grant {
    fn new(source: TokenSource, tokens: &BasicTokenResponse, earlier: Option<String>) -> Self {
        let usable_for = |life: Duration| life - REFRESH_MARGIN.min(life / 4);
        Self {
            source,
            access_token: tokens.access_token().secret().clone(),
            refresh_token: tokens.refresh_token().map(|it| it.secret().clone()).or(earlier),
            refresh_at: tokens.expires_in().map(|life| Time::now().plus(usable_for(life))),
        }
    }

    pub fn is_due(&self) -> bool {
        self.refresh_token.is_some() && self.refresh_at.is_some_and(|time| time <= Time::now())
    }

    pub async fn refreshed(&self, token: String) -> std::result::Result<Self, RefreshError> {
        let (client, secret) = (self.source.client(), RefreshToken::new(token.clone()));
        let request = client.exchange_refresh_token(&secret);
        let request = request.add_extra_param("resource", self.source.resource.clone());
        match request.request_async(&Fetcher(self.source.reach)).await {
            Ok(tokens) => Ok(Self::new(self.source.clone(), &tokens, Some(token))),
            Err(RequestTokenError::ServerResponse(it))
                if it.error().as_ref() == "invalid_grant" =>
            {
                Err(RefreshError::Refused(explained(RequestTokenError::ServerResponse(it))))
            }
            Err(error) => Err(RefreshError::Failed(explained(error))),
        }
    }
}

/// It quotes no body that could not be read, since that may hold a token.
fn explained(error: BasicRequestTokenError<Error>) -> Error {
    match error {
        RequestTokenError::Request(error) => error,
        RequestTokenError::ServerResponse(refusal) => {
            Error::new(format!("the authorization server refused: {:.200}", refusal.to_string()))
        }
        _ => Error::new("the authorization server's answer is not a token in JSON"),
    }
}
