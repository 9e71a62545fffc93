//! Identifies the caller or approver of a request, and finds the policy that applies.

use std::sync::Arc;

use firewall_policy::Policy;
use firewall_protocol::caller::{Approver, Caller};
use firewall_protocol::certificate::{caller_in, gateway_in};
use firewall_protocol::rpc::ON_BEHALF_OF_HEADER;
use tokio::net::unix::UCred;
use tokio::sync::watch;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Status};

use super::pending_approvals::Voter;
use super::shared::Kernel;
use crate::certificates::approver_in;

pub const OTHER_USER: &str = "this kernel serves only the user who started it";

/// The policy in force, which a reload replaces.
pub type LivePolicy = watch::Receiver<Arc<Policy>>;

pub enum Authenticator {
    /// The certificate names the caller or approver, and this policy decides.
    Certificate(LivePolicy),
    /// The kernel's own user approves.
    SameUser,
}

impl Authenticator {
    pub fn caller<T>(&self, request: &Request<T>) -> Result<(Caller, LivePolicy), Status> {
        let Self::Certificate(policy) = self else {
            return Err(Status::unimplemented("this socket is for approvers"));
        };
        let gateway = request.peer_certs().and_then(|chain| gateway_in(chain.first()?));
        let caller = request.peer_certs().and_then(|chain| caller_in(chain.first()?));
        let caller = on_behalf_of(request, gateway.as_ref())?.or(caller);
        let nameless = || Status::unauthenticated("the certificate names no caller");
        Ok((caller.ok_or_else(nameless)?, policy.clone()))
    }

    pub fn voter<T>(
        &self,
        request: &Request<T>,
        kernel: &Kernel,
    ) -> Result<(Voter, Option<Arc<Policy>>), Status> {
        let Self::Certificate(policy) = self else {
            let socket = request.extensions().get::<UdsConnectInfo>();
            if !is_same_user(socket.and_then(|it| it.peer_cred)) {
                return Err(Status::permission_denied(OTHER_USER));
            }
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

pub fn is_same_user(peer: Option<UCred>) -> bool {
    peer.is_some_and(|peer| peer.uid() == rustix::process::geteuid().as_raw())
}
