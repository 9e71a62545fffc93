//! The authorization code flow, with PKCE.

use firewall_base::error::{Error, Result};
use oauth2::basic::BasicClient;
use oauth2::{
    AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
};
use url::Url;

use super::callback::{Callback, Parameters};
use super::discovery::{self, IssuerMetadata, Protection, ResourceMetadata, at_path, has};
use super::grant::TokenSource;
use super::logins::Login;
use super::registration::Registration;
use crate::http::fetch::Fetcher;
use crate::http::reach::{Reach, is_confidential};

/// The scope for which an OpenID provider gives a refresh token.
const OFFLINE: &str = "offline_access";

pub struct SignInOptions {
    /// The user vouches for this authorization server, wherever it is.
    pub issuer: Option<Url>,
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// In addition to those that the server asks for.
    pub scopes: Vec<String>,
    pub port: u16,
}

/// A sign-in that waits for its user.
pub struct SignIn {
    /// The page that the user must open.
    pub page: Url,
    issuer: IssuerMetadata,
    source: TokenSource,
    callback: Callback,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
}

impl SignIn {
    pub async fn begin(server: &Protection, options: SignInOptions) -> Result<Self> {
        if !is_confidential(&server.url) {
            let cause = "the server's URL is plain HTTP, so its token would travel in clear";
            return Err(Error::new(cause).hint("use its https:// URL"));
        }
        let metadata = discovery::resource_metadata(server).await?;
        let reach =
            server.reach.max(options.issuer.as_ref().map_or(Reach::Public, |_| Reach::Loopback));
        let address = options.issuer.map_or_else(|| issuer_of(server, metadata.as_ref()), Ok)?;
        let issuer =
            discovery::issuer_metadata(&address, Fetcher(reach)).await.map_err(|error| {
                error.or_hint(
                    "if you know the authorization server, and trust it, name it with --issuer",
                )
            })?;
        let (page, token_endpoint) = endpoints(&issuer, reach)?;
        let callback = Callback::listen(options.port).await?;
        let client = match options.client_id {
            Some(id) => Registration::given(id, options.client_secret, &issuer),
            None => Registration::request(&issuer, &callback.url, Fetcher(reach)).await?,
        };
        let mut scopes = asked_scopes(server, metadata.as_ref());
        scopes.extend(options.scopes);
        // Alone, it would take the place of the scopes that are given by default.
        if has(issuer.scopes_supported.as_ref(), OFFLINE) && !scopes.is_empty() {
            scopes.push(OFFLINE.into());
        }
        scopes.sort();
        scopes.dedup();
        let own_address = || at_path(&server.url, server.url.path()).into();
        let resource: String = metadata.map_or_else(own_address, |it| it.resource);
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let authorizer = BasicClient::new(ClientId::new(client.client_id.clone()))
            .set_auth_uri(AuthUrl::from_url(page))
            .set_redirect_uri(RedirectUrl::from_url(callback.url.clone()));
        let mut request =
            authorizer.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
        if has(Some(&scopes), OFFLINE) {
            request = request.add_extra_param("prompt", "consent");
        }
        let request = request.add_extra_param("resource", resource.clone());
        let (page, state) = request.add_scopes(scopes.into_iter().map(Scope::new)).url();
        let source = TokenSource { token_endpoint, reach, resource, client };
        Ok(Self { page, issuer, source, callback, state, verifier })
    }

    /// Waits for the user, and saves the tokens. False if they cannot be refreshed, and will expire.
    pub async fn finish(self, login: &Login) -> Result<bool> {
        let code = self.code_in(self.callback.wait(self.state.secret()).await?)?;
        let grant = self.source.redeem(code, self.verifier, self.callback.url).await?;
        login.save(&grant).await?;
        Ok(grant.refresh_token.is_some() || grant.refresh_at.is_none())
    }

    fn code_in(&self, mut answer: Parameters) -> Result<String> {
        let IssuerMetadata { issuer, .. } = &self.issuer;
        // RFC 9207: an honest server's code must not go to the token endpoint of one that poses as it.
        let must_say = self.issuer.authorization_response_iss_parameter_supported == Some(true);
        if answer.get("iss").map_or(must_say, |named| named != issuer) {
            return Err(Error::new(format!("the answer to the sign-in is not from {issuer}")));
        }
        answer.remove("code").ok_or_else(|| {
            let why = answer.get("error_description").or(answer.get("error"));
            let why = why.map_or("it gave no code", String::as_str);
            Error::new(format!("{issuer} refused the sign-in: {why:.200}"))
        })
    }
}

fn issuer_of(server: &Protection, metadata: Option<&ResourceMetadata>) -> Result<Url> {
    let Some(metadata) = metadata else { return Ok(at_path(&server.url, "/")) };
    let named = metadata.authorization_servers.first().and_then(|it| Url::parse(it).ok());
    named
        .ok_or_else(|| Error::new("the server names no authorization server").hint("give --issuer"))
}

/// The page for the user, and the token endpoint.
fn endpoints(issuer: &IssuerMetadata, reach: Reach) -> Result<(Url, Url)> {
    let name = &issuer.issuer;
    if !has(issuer.code_challenge_methods_supported.as_ref(), "S256") {
        return Err(Error::new(format!(
            "{name} does not offer PKCE with S256, which MCP requires"
        )));
    }
    let usable = |url: &Option<Url>, what: &str| {
        let url = url.clone().filter(|it| is_confidential(it) && Reach::written_in(it) <= reach);
        url.ok_or_else(|| Error::new(format!("the {what} endpoint of {name} is missing, not HTTPS, or on a more private network than the server")))
    };
    Ok((
        usable(&issuer.authorization_endpoint, "authorization")?,
        usable(&issuer.token_endpoint, "token")?,
    ))
}

fn asked_scopes(server: &Protection, metadata: Option<&ResourceMetadata>) -> Vec<String> {
    match &server.challenge.scope {
        Some(scope) => scope.split_whitespace().map(str::to_owned).collect(),
        None => metadata.and_then(|it| it.scopes_supported.clone()).unwrap_or_default(),
    }
}
