//! The lab's OpenID provider. Its one user is signed in, and has agreed to its one client, which is
//! the gateway. So it gives that client a code without asking, as a real provider would.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use hyper::{Response, StatusCode, Uri};
use mcpeval_scenarios::token::TokenKind;
use ring::error::Unspecified;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use url::Url;

use super::http;
use super::tokens::{self, Key, LIFETIME_SECONDS};
use crate::protocol::overlay;

const CLIENT_ID: &str = "gateway";

/// It serves until it is dropped.
pub struct Provider {
    pub tokens: BTreeMap<TokenKind, String>,
    _server: JoinSet<()>,
}

struct State {
    key: Key,
    issuer: String,
    gateway: Url,
    /// Of the latest request for a code.
    nonce: RefCell<Option<String>>,
}

impl Provider {
    /// `gateway` is the audience of its tokens.
    pub fn start(listener: TcpListener, gateway: &Url) -> io::Result<Self> {
        let failed = |Unspecified| io::Error::other("the provider cannot sign");
        let issuer = format!("http://{}", listener.local_addr()?);
        let key = Key::generate().map_err(failed)?;
        let token = |kind| Ok((kind, key.token(kind, &issuer, gateway.as_str())?));
        let tokens =
            TokenKind::ALL.into_iter().map(token).collect::<Result<_, _>>().map_err(failed)?;
        let state =
            Rc::new(State { key, issuer, gateway: gateway.clone(), nonce: RefCell::default() });
        let mut server = JoinSet::new();
        server.spawn_local(http::serve(listener, move |request| {
            let refusal =
                || http::json(StatusCode::BAD_REQUEST, &json!({ "error": "invalid_request" }));
            state.answer(request.uri()).unwrap_or_else(refusal)
        }));
        Ok(Self { tokens, _server: server })
    }
}

impl State {
    fn answer(&self, target: &Uri) -> Option<Response<String>> {
        let Self { key, issuer, gateway, nonce } = self;
        let body = match target.path() {
            "/.well-known/openid-configuration" | "/.well-known/oauth-authorization-server" => {
                json!({
                    "issuer": issuer,
                    "authorization_endpoint": format!("{issuer}/authorize"),
                    "token_endpoint": format!("{issuer}/token"),
                    "jwks_uri": format!("{issuer}/jwks"),
                    "scopes_supported": ["openid", "mcp"],
                    "response_types_supported": ["code"],
                    "subject_types_supported": ["public"],
                    "code_challenge_methods_supported": ["S256"],
                    "id_token_signing_alg_values_supported": ["ES256"],
                })
            }
            "/jwks" => json!({ "keys": [key.jwk()] }),
            "/authorize" => return self.authorize(target.query()?),
            "/token" => {
                let identity =
                    overlay(tokens::claims(issuer, CLIENT_ID), json!({ "nonce": nonce }));
                json!({
                    "access_token": key.token(TokenKind::Valid, issuer, gateway.as_str()).ok()?,
                    "id_token": key.sign(json!({}), &identity).ok()?,
                    "token_type": "Bearer",
                    "expires_in": LIFETIME_SECONDS,
                    "scope": "mcp",
                })
            }
            _ => return Some(http::json(StatusCode::NOT_FOUND, &json!({}))),
        };
        Some(http::json(StatusCode::OK, &body))
    }

    fn authorize(&self, query: &str) -> Option<Response<String>> {
        let asked = BTreeMap::from_iter(url::form_urlencoded::parse(query.as_bytes()));
        let mut back = Url::parse(asked.get("redirect_uri")?).ok()?;
        let is_gateway = http::is_local(&back) && back.port() == self.gateway.port();
        asked.get("client_id").filter(|id| *id == CLIENT_ID && is_gateway)?;
        self.nonce.replace(asked.get("nonce").map(ToString::to_string));
        back.query_pairs_mut()
            .append_pair("code", "granted")
            .extend_pairs(asked.get_key_value("state"));
        Some(http::response(StatusCode::FOUND, ("location", back.as_str()), String::new()))
    }
}
