//! Who is on the other end of a request, and under which policy.

use std::sync::Arc;

use tokio::sync::watch;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Status, Streaming};

use super::docket::Voter;
use super::{Court, off_thread};
use crate::caller::{Approver, Caller};
use crate::deployment::certificates::{approver_in, caller_in};
use crate::policy::Policy;
use crate::rpc::question::Subject;
use crate::rpc::{CALLER_HEADER, Question};

/// The policy in force, which a reload replaces.
pub type LivePolicy = watch::Receiver<Arc<Policy>>;

pub enum Admission {
    /// The certificate names the caller or approver, and this policy decides.
    Certificate(LivePolicy),
    /// The kernel's own user names caller and policy, having the rights to edit either anyway.
    SameUser,
}

impl Admission {
    pub async fn caller(
        &self,
        request: &mut Request<Streaming<Question>>,
    ) -> Result<(Caller, LivePolicy), Status> {
        if let Self::Certificate(policy) = self {
            let caller = request.peer_certs().and_then(|chain| caller_in(chain.first()?));
            let caller =
                caller.ok_or_else(|| Status::unauthenticated("the certificate names no caller"))?;
            return Ok((caller, policy.clone()));
        }
        same_user(request)?;
        let header = request.metadata().get(CALLER_HEADER).and_then(|value| value.to_str().ok());
        let caller = header.and_then(Caller::from_uri);
        let caller = caller.ok_or_else(|| Status::invalid_argument("no caller is named"))?;
        let first = request.get_mut().message().await?.and_then(|first| first.subject);
        let Some(Subject::LocalPolicy(policy)) = first else {
            return Err(Status::invalid_argument("a local stream must start with its policy"));
        };
        let policy = off_thread(move || Policy::parse(&policy.text)).await.map_err(|error| {
            Status::invalid_argument(format!("it cannot load the policy: {error}"))
        })?;
        Ok((caller, watch::channel(Arc::new(policy)).1))
    }

    pub fn voter<T>(
        &self,
        request: &Request<T>,
        court: &Court,
    ) -> Result<(Voter, Option<Arc<Policy>>), Status> {
        let Self::Certificate(policy) = self else {
            same_user(request)?;
            let approver = Approver { name: "local".into(), pool: None };
            return Ok((Voter { approver, key: court.public_key }, None));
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

fn same_user<T>(request: &Request<T>) -> Result<(), Status> {
    let peer = request.extensions().get::<UdsConnectInfo>().and_then(|info| info.peer_cred);
    if peer.map(|peer| peer.uid()) != Some(rustix::process::geteuid().as_raw()) {
        return Err(Status::permission_denied("this kernel serves only the user who started it"));
    }
    Ok(())
}
