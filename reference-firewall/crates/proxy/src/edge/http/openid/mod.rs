//! Signs clients in by access tokens from an OpenID provider, as an OAuth resource server.

mod keys;
mod settings;
mod signatures;

use std::sync::Arc;

use firewall_base::clock::Time;
use firewall_protocol::caller::{Caller, checked_name};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Validation, decode, decode_header};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use self::keys::IssuerKeys;
pub use self::settings::OpenIdSettings;
use super::access::Rejection;
use crate::oauth::discovery::{RESOURCE_METADATA, at_path};

/// How far the issuer's clock may be ahead, in seconds. A token is never taken after it expires.
const CLOCK_SKEW: u64 = 60;
const MAX_KEPT_CHARS: usize = 40;
const DIGEST_DIGITS: usize = 20;

type Claims = Map<String, Value>;

pub struct OpenId {
    settings: OpenIdSettings,
    keys: Arc<IssuerKeys>,
}

/// Whom a valid token is for.
pub struct SignedIn {
    pub caller: Caller,
    /// Several users may be one caller, and still must not reach each other's sessions.
    pub subject: String,
    pub expires: Time,
}

impl OpenId {
    pub fn new(settings: OpenIdSettings) -> Self {
        signatures::install();
        Self { keys: IssuerKeys::follow(settings.issuer.clone()), settings }
    }

    pub fn has_keys(&self) -> bool {
        self.keys.current().is_some()
    }

    /// The protected-resource metadata (RFC 9728), if this is a path of it.
    pub fn metadata_at(&self, path: &str) -> Option<Value> {
        let rest = path.strip_prefix(RESOURCE_METADATA)?;
        ["", super::PATH, self.resource_path()].contains(&rest).then_some(())?;
        let OpenIdSettings { written: [issuer, resource], scopes, .. } = &self.settings;
        let mut metadata = json!({
            "resource": resource,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        let scopes = (!scopes.is_empty()).then(|| ("scopes_supported".into(), json!(scopes)));
        metadata.as_object_mut()?.extend(scopes);
        Some(metadata)
    }

    /// The parameters of `WWW-Authenticate` that say how to get a token.
    pub fn directions(&self) -> Vec<String> {
        let OpenIdSettings { resource, scopes, .. } = &self.settings;
        let metadata = at_path(resource, &format!("{RESOURCE_METADATA}{}", self.resource_path()));
        let scope = (!scopes.is_empty()).then(|| format!("scope=\"{}\"", scopes.join(" ")));
        [format!("resource_metadata=\"{metadata}\"")].into_iter().chain(scope).collect()
    }

    /// `gateway` gives the environment, and the tenant unless a claim does.
    pub async fn sign_in(&self, token: &str, gateway: &Caller) -> Result<SignedIn, Rejection> {
        let claims = self.verified_claims(token).await?;
        // Such a token is good only with a proof, which is not checked here.
        if claims.contains_key("cnf") {
            return Err(Rejection::Invalid("it is not a bearer token"));
        }
        let granted = granted_scopes(&claims);
        if !self.settings.scopes.iter().all(|scope| granted.contains(&scope.as_str())) {
            return Err(Rejection::LacksScope);
        }
        let text = |claim: &str| claims.get(claim)?.as_str().filter(|text| !text.is_empty());
        let name = |claim: &str| {
            // Some providers let a user type any address into their profile.
            let is_unproven = claim == "email"
                && claims.get("email_verified").is_some_and(|it| *it != true && *it != "true");
            let name = text(claim).filter(|_| !is_unproven).map(name_for);
            name.ok_or(Rejection::Invalid("it lacks a claim that names the caller"))
        };
        let tenant = self.settings.tenant_claim.as_deref().map(name).transpose()?;
        let caller = Caller {
            agent: name(&self.settings.agent_claim)?,
            tenant: tenant.unwrap_or_else(|| gateway.tenant.clone()),
            environment: gateway.environment.clone(),
        };
        let seconds = claims.get("exp").and_then(Value::as_f64).unwrap_or_default();
        let subject = text("sub").unwrap_or_default().to_owned();
        Ok(SignedIn { caller, subject, expires: Time((seconds * 1000.0) as i64) })
    }

    async fn verified_claims(&self, token: &str) -> Result<Claims, Rejection> {
        let header =
            decode_header(token).map_err(|_| Rejection::Invalid("it is not a signed JWT"))?;
        let id = header.kid.as_deref();
        let set = self.keys.including(id).await.ok_or(Rejection::NoKeys)?;
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp"]);
        validation.set_issuer(&[&set.issuer]);
        validation.set_audience(&self.settings.audiences);
        validation.validate_nbf = true;
        (validation.leeway, validation.reject_tokens_expiring_in_less_than) =
            (CLOCK_SKEW, CLOCK_SKEW + 1);
        for key in set.named(id) {
            let why = match decode(token, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(token.claims),
                Err(ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm) => continue,
                Err(ErrorKind::ExpiredSignature) => "it has expired",
                Err(ErrorKind::ImmatureSignature) => "it is not valid yet",
                Err(ErrorKind::InvalidIssuer) => "it is from another issuer",
                Err(ErrorKind::InvalidAudience) => "it is for another audience",
                Err(ErrorKind::MissingRequiredClaim(_)) => {
                    "it lacks an issuer, an audience or an expiry"
                }
                Err(_) => "it is malformed",
            };
            return Err(Rejection::Invalid(why));
        }
        Err(Rejection::Invalid("none of the issuer's keys signed it"))
    }

    fn resource_path(&self) -> &str {
        self.settings.resource.path().trim_end_matches('/')
    }
}

/// `scope` is the standard claim. Entra and Okta use `scp`, as a string or a list.
fn granted_scopes(claims: &Claims) -> Vec<&str> {
    let claim = claims.get("scope").or(claims.get("scp"));
    let texts = claim
        .into_iter()
        .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    texts.filter_map(Value::as_str).flat_map(str::split_whitespace).collect()
}

/// A claim as a caller's name. One such as `auth0|7` is respelt and given its digest. So is one that
/// looks respelt, so that no two claims get one name.
fn name_for(claim: &str) -> String {
    let is_digest = |it: &str| it.len() == DIGEST_DIGITS && hex::decode(it).is_ok();
    let looks_respelt = claim.rsplit_once("--").is_some_and(|(_, end)| is_digest(end));
    checked_name("", claim).ok().filter(|_| !looks_respelt).unwrap_or_else(|| {
        let plain = claim.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
        format!("{plain:.MAX_KEPT_CHARS$}--{:.DIGEST_DIGITS$}", hex::encode(Sha256::digest(claim)))
    })
}
