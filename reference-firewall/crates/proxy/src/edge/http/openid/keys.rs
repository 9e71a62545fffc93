//! The issuer's public keys. Only the configured issuer says where they are, and never a token.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use firewall_base::error::{Error, Result, log_line};
use firewall_base::runtime::lock;
use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde::Deserialize;
use url::Url;

use crate::http::fetch::Fetcher;
use crate::http::reach::Reach;
use crate::oauth::discovery::issuer_metadata;

/// A key that the issuer has withdrawn stops working after this time.
const REFRESH_INTERVAL: Duration = Duration::from_secs(300);
/// While the issuer cannot be reached, its last keys are used for this long.
const MAX_AGE: Duration = Duration::from_secs(3600);
/// Anyone can send a token that names an unknown key, so the issuer is asked no more often.
const FETCH_PAUSE: Duration = Duration::from_secs(5);
const MAX_KEYS: usize = 64;

pub struct IssuerKeys {
    address: Url,
    known: Mutex<Option<Arc<KeySet>>>,
    /// Held during a fetch. It has the end of the last.
    last_fetch: tokio::sync::Mutex<Option<Instant>>,
}

pub struct KeySet {
    /// As the issuer itself spells it, and so its tokens.
    pub issuer: String,
    keys: Vec<(Option<String>, DecodingKey)>,
    fetched: Instant,
}

#[derive(Deserialize)]
struct Published {
    keys: Vec<serde_json::Value>,
}

impl IssuerKeys {
    /// Keeps them up to date in the background, for as long as the process runs.
    pub fn follow(address: Url) -> Arc<Self> {
        let keys =
            Arc::new(Self { address, known: Mutex::default(), last_fetch: Default::default() });
        let followed = Arc::clone(&keys);
        tokio::spawn(async move {
            loop {
                followed.refresh().await;
                let pause = followed.current().map_or(FETCH_PAUSE, |_| REFRESH_INTERVAL);
                tokio::time::sleep(pause).await;
            }
        });
        keys
    }

    pub fn current(&self) -> Option<Arc<KeySet>> {
        lock(&self.known).clone().filter(|set| set.fetched.elapsed() < MAX_AGE)
    }

    /// Fetches them again first if this key is not among them, as after a rotation.
    pub async fn including(self: &Arc<Self>, id: Option<&str>) -> Option<Arc<KeySet>> {
        if self.current().is_none_or(|set| set.named(id).next().is_none()) {
            // In a task of its own, so that a client cannot skip the pause by leaving.
            let keys = Arc::clone(self);
            let _ = tokio::spawn(async move { keys.refresh().await }).await;
        }
        self.current()
    }

    async fn refresh(&self) {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.is_some_and(|time| time.elapsed() < FETCH_PAUSE) {
            return;
        }
        match self.fetch().await {
            Ok(set) => *lock(&self.known) = Some(Arc::new(set)),
            Err(error) => {
                log_line("warning", format_args!("cannot get the issuer's keys: {error}"))
            }
        }
        *last_fetch = Some(Instant::now());
    }

    async fn fetch(&self) -> Result<KeySet> {
        let fetcher = Fetcher(Reach::Loopback);
        let metadata = issuer_metadata(&self.address, fetcher).await?;
        let lacking = || Error::new(format!("{} publishes no keys", self.address));
        let published: Option<Published> =
            fetcher.get(&metadata.jwks_uri.ok_or_else(lacking)?).await?;
        // One key of a kind that is not known must not take the others with it.
        let usable = |key| {
            let key: Jwk = serde_json::from_value(key).ok()?;
            key.common
                .public_key_use
                .as_ref()
                .is_none_or(|it| *it == PublicKeyUse::Signature)
                .then_some(())?;
            Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
        };
        let keys = published.ok_or_else(lacking)?.keys.into_iter().filter_map(usable);
        Ok(KeySet {
            issuer: metadata.issuer,
            keys: keys.take(MAX_KEYS).collect(),
            fetched: Instant::now(),
        })
    }
}

impl KeySet {
    pub fn named(&self, id: Option<&str>) -> impl Iterator<Item = &DecodingKey> {
        let fitting = self.keys.iter().filter(move |(own, _)| id.is_none() || own.as_deref() == id);
        fitting.map(|(_, key)| key)
    }
}
