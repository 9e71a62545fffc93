//! Identifies the caller or approver of a request, and finds the policy that applies.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use firewall_base::error::{self, Context};
use firewall_base::runtime::{lock, off_thread};
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::caller::{Approver, Caller};
use firewall_protocol::certificate::{caller_in, gateway_in};
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{CALLER_HEADER, ON_BEHALF_OF_HEADER, Question};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Status, Streaming};

use super::pending_approvals::Voter;
use super::shared::Kernel;
use crate::certificates::approver_in;

/// How many policies a local kernel keeps parsed.
const KEPT_POLICIES: usize = 8;

/// The policy in force, which a reload replaces.
pub type LivePolicy = watch::Receiver<Arc<Policy>>;

pub enum Authenticator {
    /// The certificate names the caller or approver, and this policy decides.
    Certificate(LivePolicy),
    /// The kernel's own user names caller and policy, having the rights to edit either anyway.
    SameUser(Arc<LocalCallers>),
}

/// What a local kernel remembers between streams, since a hook opens one for each event.
#[derive(Default)]
pub struct LocalCallers {
    /// By their text, the latest first.
    policies: Mutex<VecDeque<(String, Arc<Policy>)>>,
    last_hook: Mutex<Option<Instant>>,
    /// The coding profile, while it is being parsed for a hook that has yet to connect.
    early_profile: Mutex<Option<JoinHandle<error::Result<Policy>>>>,
}

impl Authenticator {
    pub async fn caller(
        &self,
        request: &mut Request<Streaming<Question>>,
        kernel: &Kernel,
    ) -> Result<(Caller, LivePolicy), Status> {
        let local_callers = match self {
            Self::SameUser(local_callers) => local_callers,
            Self::Certificate(policy) => {
                let gateway = request.peer_certs().and_then(|chain| gateway_in(chain.first()?));
                let caller = request.peer_certs().and_then(|chain| caller_in(chain.first()?));
                let caller = on_behalf_of(request, gateway.as_ref())?.or(caller);
                let nameless = || Status::unauthenticated("the certificate names no caller");
                return Ok((caller.ok_or_else(nameless)?, policy.clone()));
            }
        };
        same_user(request)?;
        let header = request.metadata().get(CALLER_HEADER).and_then(|value| value.to_str().ok());
        let caller = header.and_then(Caller::from_uri);
        let caller = caller.ok_or_else(|| Status::invalid_argument("no caller is named"))?;
        let caller = on_behalf_of(request, Some(&caller))?.unwrap_or(caller);
        let first = request.get_mut().message().await?.and_then(|first| first.subject);
        let Some(Subject::LocalPolicy(policy)) = first else {
            return Err(Status::invalid_argument("a local stream must start with its policy"));
        };
        if policy.returns && lock(&local_callers.last_hook).replace(Instant::now()).is_none() {
            // Every call of a hook needs an analyser, which can start while the policy is parsed.
            kernel.analysers.warm_up();
        }
        let policy = local_callers.policy(policy.text).await.map_err(|error| {
            Status::invalid_argument(format!("it cannot load the policy: {error}"))
        })?;
        Ok((caller, watch::channel(policy).1))
    }

    pub fn is_local(&self) -> bool {
        matches!(self, Self::SameUser(_))
    }

    pub fn voter<T>(
        &self,
        request: &Request<T>,
        kernel: &Kernel,
    ) -> Result<(Voter, Option<Arc<Policy>>), Status> {
        let Self::Certificate(policy) = self else {
            same_user(request)?;
            let approver = Approver { name: "local".into(), pool: None };
            return Ok((Voter { approver, key: kernel.public_key }, None));
        };
        let policy = Arc::clone(&policy.borrow());
        match request.peer_certs().and_then(|chain| approver_in(chain.first()?)) {
            None => Err(Status::permission_denied("the certificate names no approver")),
            Some((approver, _)) if policy.has_revoked(&approver.name) => {
                Err(Status::permission_denied("the policy has revoked this approver"))
            }
            Some((approver, key)) => Ok((Voter { approver, key }, Some(policy))),
        }
    }
}

impl LocalCallers {
    /// Parses a hook's usual policy while the kernel opens its store.
    pub fn expecting_a_hook() -> Self {
        let parsing = tokio::task::spawn_blocking(|| Policy::parse(CODING_PROFILE));
        Self { early_profile: Mutex::new(Some(parsing)), ..Self::default() }
    }

    pub fn since_last_hook(&self) -> Option<Duration> {
        lock(&self.last_hook).map(|time| time.elapsed())
    }

    /// The shortest that a policy in recent use asks for.
    pub fn retention(&self) -> Option<Duration> {
        lock(&self.policies).iter().filter_map(|(_, policy)| policy.retention()).min()
    }

    async fn policy(&self, text: String) -> error::Result<Arc<Policy>> {
        let known =
            lock(&self.policies).iter().find(|(it, _)| *it == text).map(|it| Arc::clone(&it.1));
        if let Some(policy) = known.filter(|policy| policy.has_current_files()) {
            return Ok(policy);
        }
        let early = lock(&self.early_profile).take_if(|_| text == CODING_PROFILE);
        let (text, policy) = match early {
            Some(parsing) => (text, parsing.await.context("the policy could not be parsed")??),
            None => off_thread(move || Policy::parse(&text).map(|policy| (text, policy))).await?,
        };
        let policy = Arc::new(policy);
        let mut policies = lock(&self.policies);
        policies.push_front((text, Arc::clone(&policy)));
        policies.truncate(KEPT_POLICIES);
        Ok(policy)
    }
}

/// The client that a gateway has signed in, if the request names one.
fn on_behalf_of<T>(
    request: &Request<T>,
    gateway: Option<&Caller>,
) -> Result<Option<Caller>, Status> {
    let Some(named) = request.metadata().get(ON_BEHALF_OF_HEADER) else { return Ok(None) };
    let is_within =
        |caller: &Caller| gateway.is_some_and(|it| it.environment == caller.environment);
    let caller = named.to_str().ok().and_then(Caller::from_uri).filter(is_within);
    caller.map(Some).ok_or_else(|| {
        Status::permission_denied(
            "only a gateway may speak for other callers, in its own environment",
        )
    })
}

fn same_user<T>(request: &Request<T>) -> Result<(), Status> {
    let peer = request.extensions().get::<UdsConnectInfo>().and_then(|info| info.peer_cred);
    if peer.map(|peer| peer.uid()) != Some(rustix::process::geteuid().as_raw()) {
        return Err(Status::permission_denied("this kernel serves only the user who started it"));
    }
    Ok(())
}
