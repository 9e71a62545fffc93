//! Who a request comes from: the holder of a listed token, or a client that an issuer has signed in.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use firewall_telemetry::metrics;
use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, WWW_AUTHENTICATE};

use super::access::{Rejection, Revocation, Token, TokenFile, bearer};
use super::openid::{OpenId, OpenIdSettings, SignedIn};
use super::sessions::Sessions;
use super::{Response, denial};
use crate::gate::IncidentLimiter;
use crate::http::body::LargeBodySlots;
use crate::principal::Principal;
use crate::upstream::Server;

/// Each has a connection to the kernel. Beyond it one with no session in use makes room.
const MAX_SIGNED_IN: usize = 1024;

/// One identity, with all that belongs to it.
pub(super) struct Account {
    pub sessions: Arc<Sessions>,
    pub large_body_slots: LargeBodySlots,
}

pub struct Accounts {
    kind: Kind,
    /// Tells the kernel of failed sign-ins.
    reporter: Arc<Principal>,
    failures: Mutex<IncidentLimiter>,
}

enum Kind {
    /// A token is absent only if authentication is turned off.
    Listed(Vec<(Option<TokenFile>, Arc<Account>)>),
    OpenId(Box<Directory>),
}

struct Directory {
    openid: OpenId,
    servers: Vec<Arc<Server>>,
    /// By caller and subject.
    signed_in: Mutex<HashMap<(String, String), Arc<Account>>>,
}

impl Account {
    fn new(principal: Arc<Principal>, servers: &[Arc<Server>]) -> Arc<Self> {
        let sessions = Arc::new(Sessions::new(principal, servers.to_vec()));
        Arc::new(Self { sessions, large_body_slots: LargeBodySlots::default() })
    }
}

impl Accounts {
    /// `None` if there is no caller.
    pub fn listed(
        callers: Vec<(Option<TokenFile>, Arc<Principal>)>,
        servers: &[Arc<Server>],
    ) -> Option<Self> {
        let reporter = Arc::clone(&callers.first()?.1);
        if callers.len() > 1 {
            callers.iter().for_each(|(_, it)| it.keep_apart());
        }
        let accounts = callers.into_iter().map(|(token, it)| (token, Account::new(it, servers)));
        Some(Self { kind: Kind::Listed(accounts.collect()), reporter, failures: Mutex::default() })
    }

    pub fn by_openid(
        settings: OpenIdSettings,
        gateway: Arc<Principal>,
        servers: &[Arc<Server>],
    ) -> Self {
        let (openid, servers) = (OpenId::new(settings), servers.to_vec());
        let directory = Directory { openid, servers, signed_in: Mutex::default() };
        Self { kind: Kind::OpenId(directory.into()), reporter: gateway, failures: Mutex::default() }
    }

    /// False while an issuer's keys are not known.
    pub fn can_sign_in(&self) -> bool {
        self.openid().is_none_or(OpenId::has_keys)
    }

    pub(super) fn openid(&self) -> Option<&OpenId> {
        match &self.kind {
            Kind::OpenId(directory) => Some(&directory.openid),
            Kind::Listed(_) => None,
        }
    }

    pub(super) fn all(&self) -> Vec<Arc<Account>> {
        match &self.kind {
            Kind::Listed(listed) => listed.iter().map(|(_, it)| Arc::clone(it)).collect(),
            Kind::OpenId(directory) => lock(&directory.signed_in).values().cloned().collect(),
        }
    }

    pub(super) fn reload_tokens(&self) {
        if let Kind::Listed(listed) = &self.kind {
            TokenFile::reload_all(&Vec::from_iter(listed.iter().filter_map(|(it, _)| it.as_ref())));
        }
    }

    /// The account, and what ends the streams that this request opens.
    pub(super) async fn sign_in(
        &self,
        headers: &HeaderMap,
    ) -> Result<(Arc<Account>, Option<Revocation>), Rejection> {
        let unusable = match headers.contains_key(AUTHORIZATION) {
            true => Rejection::Invalid("it is not a known bearer token"),
            false => Rejection::NoToken,
        };
        match &self.kind {
            Kind::Listed(listed) => {
                let presented = Token::presented(headers);
                let fitting = listed.iter().filter(|(token, _)| {
                    token.as_ref().is_none_or(|file| file.admits(presented.as_ref()))
                });
                // Every token is compared, so that the time does not tell which one fitted.
                let (token, account) = fitting.fold(None, |_, it| Some(it)).ok_or(unusable)?;
                Ok((Arc::clone(account), token.as_ref().map(TokenFile::revocation)))
            }
            Kind::OpenId(directory) => {
                let token = bearer(headers).ok_or(unusable)?;
                let signed_in = directory.openid.sign_in(token, &self.reporter.caller).await?;
                let revocation = Revocation::At(signed_in.expires);
                Ok((directory.account(signed_in, &self.reporter)?, Some(revocation)))
            }
        }
    }

    /// Records the failure, and tells the client how to do better.
    pub(super) async fn turn_away(&self, rejection: Rejection, peer: IpAddr) -> Response {
        let (status, error, why) = rejection.explained();
        // A client that has no token yet is only asking where to get one.
        if rejection != Rejection::NoToken {
            self.report(format!("A client at {peer} could not sign in. {why}")).await;
        }
        let mut parameters = Vec::from_iter(error.map(|error| format!("error=\"{error}\"")));
        parameters.extend(self.openid().into_iter().flat_map(OpenId::directions));
        let challenge = format!("Bearer {}", parameters.join(", ")).trim_end().parse().ok();
        let mut response = denial(status, &why);
        let challenge = challenge.filter(|_| status.is_client_error());
        response.headers_mut().extend(challenge.map(|it| (WWW_AUTHENTICATE, it)));
        response
    }

    async fn report(&self, mut sentence: String) {
        if let Some(metrics) = metrics::proxy() {
            metrics.failed_sign_ins.inc();
        }
        let Some(skipped) = lock(&self.failures).admit() else { return };
        if skipped > 0 {
            sentence += &format!(" Before it, {skipped} failures went unrecorded.");
        }
        log_line("sign-in", &sentence);
        self.reporter.link.report_failed_sign_in(sentence).await;
    }
}

impl Directory {
    fn account(&self, signed_in: SignedIn, gateway: &Principal) -> Result<Arc<Account>, Rejection> {
        let (key, mut all) =
            ((signed_in.caller.to_uri(), signed_in.subject), lock(&self.signed_in));
        if !all.contains_key(&key) && all.len() >= MAX_SIGNED_IN {
            // A request that is being read has no session yet, but holds its account.
            let unused = all.iter().filter(|(_, account)| Arc::strong_count(account) == 1);
            let idle = unused.filter_map(|(key, it)| Some((it.sessions.idle_for()?, key)));
            let longest = idle.max().map(|(_, key)| key.clone());
            longest.and_then(|key| all.remove(&key)).ok_or(Rejection::Full)?.sessions.end_all();
        }
        let open = || {
            let principal = gateway.on_behalf_of(signed_in.caller);
            principal.keep_apart();
            Account::new(principal, &self.servers)
        };
        Ok(Arc::clone(all.entry(key).or_insert_with(open)))
    }
}
