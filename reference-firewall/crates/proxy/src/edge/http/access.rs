//! Authentication by bearer token, and checks of the `Host` and `Origin` headers.

use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use firewall_base::clock::Time;
use firewall_base::error::{Error, Result, log_line};
use hyper::header::{AUTHORIZATION, AsHeaderName, HOST, ORIGIN};
use hyper::http::uri::Authority;
use hyper::{HeaderMap, StatusCode};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::sync::watch;
use url::Url;

const MAX_TOKEN_BYTES: usize = 8192;
const SHORT_TOKEN_BYTES: usize = 16;

/// The digest of a bearer token, so that a comparison shows nothing of its length either.
#[derive(Clone, PartialEq, Eq)]
pub struct Token([u8; 32]);

/// A caller's token, as its file last had it. While that file is unusable, nobody has it.
pub struct TokenFile {
    path: PathBuf,
    token: watch::Sender<Option<Token>>,
}

/// When a token stops working.
pub enum Revocation {
    OnReplacement(watch::Receiver<Option<Token>>),
    At(Time),
}

/// Why a client is not let in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    NoToken,
    Invalid(&'static str),
    LacksScope,
    NoKeys,
    Full,
}

/// The names under which the edge may be reached, and the web pages that may use it.
#[derive(Default)]
pub struct SiteAllowlist {
    hosts: Vec<String>,
    origins: Vec<String>,
    address: Option<SocketAddr>,
}

impl Revocation {
    pub async fn happened(&mut self) {
        match self {
            Self::OnReplacement(token) => drop(token.changed().await),
            Self::At(time) => tokio::time::sleep(Duration::from_millis(time.millis_ahead())).await,
        }
    }
}

impl Rejection {
    /// The status, the error code of RFC 6750, and a sentence that quotes nothing of the token.
    pub fn explained(self) -> (StatusCode, Option<&'static str>, String) {
        let unavailable = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, None, why.to_owned());
        match self {
            Self::NoToken => {
                (StatusCode::UNAUTHORIZED, None, "A valid bearer token is needed.".into())
            }
            Self::Invalid(why) => (
                StatusCode::UNAUTHORIZED,
                Some("invalid_token"),
                format!("The token is not valid: {why}."),
            ),
            Self::LacksScope => (
                StatusCode::FORBIDDEN,
                Some("insufficient_scope"),
                "The token lacks a scope.".into(),
            ),
            Self::NoKeys => unavailable("The issuer's keys cannot be fetched now."),
            Self::Full => unavailable("Too many callers are signed in."),
        }
    }
}

impl TokenFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), token: watch::Sender::new(Some(Token::read(path)?)) })
    }

    pub fn admits(&self, presented: Option<&Token>) -> bool {
        self.token.borrow().as_ref().zip(presented).is_some_and(|(token, it)| token.matches(it))
    }

    pub fn has_token_of(&self, other: &Self) -> bool {
        self.admits(other.token.borrow().as_ref())
    }

    pub fn revocation(&self) -> Revocation {
        Revocation::OnReplacement(self.token.subscribe())
    }

    /// Reads each file again. A token that two callers would share lets in neither.
    pub fn reload_all(files: &[&Self]) {
        // A pipe can be read only once.
        let is_pipe = |file: &Self| file.path.metadata().is_ok_and(|it| !it.is_file());
        let read = |file: &&Self| match is_pipe(file) {
            true => file.token.borrow().clone(),
            false => Token::read(&file.path).map_err(|error| error.report()).ok(),
        };
        let tokens: Vec<_> = files.iter().map(read).collect();
        for (file, token) in files.iter().zip(&tokens) {
            let token = token
                .clone()
                .filter(|_| tokens.iter().filter(|other| *other == token).count() == 1);
            let path = file.path.display();
            if token.is_none() {
                log_line(
                    "token",
                    format_args!("{path} has no token of its own, so its caller is shut out"),
                );
            } else if *file.token.borrow() != token {
                log_line("token", format_args!("reloaded {path}"));
            }
            file.token.send_if_modified(|old| std::mem::replace(old, token.clone()) != token);
        }
    }
}

impl Token {
    fn read(path: &Path) -> Result<Self> {
        let text = firewall_base::text_file::read_text(path)?;
        let token = text.trim();
        let is_plain = token.bytes().all(|byte| byte.is_ascii_graphic());
        if !is_plain || !(1..=MAX_TOKEN_BYTES).contains(&token.len()) {
            return Err(Error::new(format!("{} does not hold one token", path.display())).hint(
                "put one word of ASCII in it, such as the output of `openssl rand -hex 32`",
            ));
        }
        if token.len() < SHORT_TOKEN_BYTES {
            log_line("warning", format_args!("the token in {} is easy to guess", path.display()));
        }
        Ok(Self(Sha256::digest(token).into()))
    }

    pub fn presented(headers: &HeaderMap) -> Option<Self> {
        Some(Self(Sha256::digest(bearer(headers)?).into()))
    }

    fn matches(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl SiteAllowlist {
    pub fn allow_host(&mut self, host: &str) -> Result<()> {
        let name = host_in(host).ok_or_else(|| {
            Error::new(format!("`{host}` is not a host name")).hint("write it like mcp.example.com")
        })?;
        self.hosts.push(name);
        Ok(())
    }

    pub fn allow_origin(&mut self, origin: &str) -> Result<()> {
        let parsed = Url::parse(origin).ok().filter(Url::has_host).ok_or_else(|| {
            Error::new(format!("`{origin}` is not an origin"))
                .hint("write it like https://example.com")
        })?;
        self.origins.push(parsed[..url::Position::BeforePath].to_ascii_lowercase());
        Ok(())
    }

    pub fn served_at(self, address: SocketAddr) -> Self {
        Self { address: Some(address), ..self }
    }

    /// A page whose name is rebound to this address still sends its own name as the host.
    pub fn knows_host(&self, headers: &HeaderMap, target: Option<&Authority>) -> bool {
        let knows = |authority: &str| {
            let Some(name) = host_in(authority) else { return false };
            let is_bound = address_in(&name)
                .zip(self.address)
                .is_some_and(|(named, bound)| bound.ip().is_unspecified() || bound.ip() == named);
            is_loopback(&name) || is_bound || self.hosts.contains(&name)
        };
        single(headers, HOST).is_some_and(knows) && target.is_none_or(|it| knows(it.as_str()))
    }

    /// Only browsers send an origin. Another port of this machine is another site.
    pub fn trusts_origin(&self, headers: &HeaderMap) -> bool {
        let is_own = |origin: &str| {
            Url::parse(origin).is_ok_and(|url| {
                matches!(url.scheme(), "http" | "https")
                    && url.host_str().is_some_and(is_loopback)
                    && url.port_or_known_default() == self.address.map(|address| address.port())
            })
        };
        !headers.contains_key(ORIGIN)
            || single(headers, ORIGIN)
                .is_some_and(|it| is_own(it) || self.origins.contains(&it.to_ascii_lowercase()))
    }
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = single(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// A header's value, unless it is missing, repeated or not text.
pub fn single(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok()
}

fn host_in(authority: &str) -> Option<String> {
    let parsed = authority.parse::<Authority>().ok().filter(|_| !authority.contains('@'))?;
    Some(parsed.host().to_ascii_lowercase())
}

fn address_in(host: &str) -> Option<IpAddr> {
    host.trim_start_matches('[').trim_end_matches(']').parse().ok()
}

fn is_loopback(host: &str) -> bool {
    host == "localhost" || address_in(host).is_some_and(|address| address.is_loopback())
}
