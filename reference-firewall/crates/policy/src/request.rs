//! What a policy is asked about: one call, or anything that a server offers.

use firewall_protocol::analysis::Analyser;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::message::Call;
use firewall_wire::method::Kind;

/// All that a rule can look at.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub caller: &'a Caller,
    pub call_context: &'a CallContext,
    pub call: &'a Call,
    pub analyser: &'a dyn Analyser,
}

/// Something that a server offers to a caller.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub caller: &'a Caller,
    pub call_context: &'a CallContext,
    pub kind: Kind,
    pub name: &'a str,
    /// The name is a URI template, and stands for many resources. Or it is [`UNKNOWN`].
    pub is_template: bool,
}

/// As a template, it stands for every tool, prompt or resource that a server might have.
pub const UNKNOWN: &str = "{unknown}";

/// The names in a request that say who calls, and which server.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Named {
    Server,
    Agent,
    Tenant,
    Environment,
}

impl<'a> Request<'a> {
    pub(crate) fn offer(self) -> Offer<'a> {
        let Self { caller, call_context, call, .. } = self;
        Offer { caller, call_context, kind: call.kind(), name: call.name(), is_template: false }
    }
}

impl Named {
    pub const ALL: [Self; 4] = [Self::Server, Self::Agent, Self::Tenant, Self::Environment];

    pub fn of<'a>(self, caller: &'a Caller, call_context: &'a CallContext) -> Option<&'a str> {
        match self {
            Self::Server => call_context.server(),
            Self::Agent => Some(&caller.agent),
            Self::Tenant => Some(&caller.tenant),
            Self::Environment => Some(&caller.environment),
        }
    }
}
