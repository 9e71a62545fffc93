//! What the fuzz targets need. It exists only under `cargo fuzz`, and is no part of the API.

pub use hyper::header;
pub use prost::bytes::Bytes;

use crate::caller::Caller;
pub use crate::enforcer::examination::{Brief, Examination};
pub use crate::enforcer::page::Page;
pub use crate::gateway::lists::List as Merged;
pub use crate::gateway::namespace::Namespace;
pub use crate::policy::Policy;
use crate::policy::Request;
pub use crate::proxy::channel::Naming;
pub use crate::screen::{Action, Rules, Screened, message as screen};
use crate::setting::Setting;
pub use crate::wire::*;

/// The frame that the policy would send in place of this call, if it would change it.
pub fn rewritten(policy: &Policy, call: &message::Call) -> Option<Bytes> {
    let caller = Caller::new("agent", "tenant", "environment").ok()?;
    let setting = Setting::new(None, &Default::default()).ok()?;
    let assessment = policy.assess(Request { caller: &caller, setting: &setting, call });
    assessment.conclude(&Default::default(), |_| Ok(Default::default())).ok()?.rewritten
}
