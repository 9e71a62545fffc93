//! Decides what a server may ask of the client: sampling, elicitation and roots.

use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::ServerRequest;
use firewall_wire::message::is_callable;
use firewall_wire::method::{ClientFeature, Kind};

use super::Policy;
use crate::request::Offer;
use crate::server_policy::ServerPolicy;

impl Policy {
    pub fn server_policy(&self, call_context: &CallContext) -> &ServerPolicy {
        self.server_policy.of(call_context.server())
    }

    /// Why a server may not ask this of the client. It never quotes the request.
    pub fn objection(
        &self,
        caller: &Caller,
        call_context: &CallContext,
        feature: ClientFeature,
        request: &ServerRequest,
    ) -> Option<String> {
        let allowed = &self.server_policy(call_context).requests;
        let offered = match feature {
            ClientFeature::Sampling => allowed.sampling,
            ClientFeature::Elicitation => allowed.elicitation,
            ClientFeature::Roots => allowed.roots,
        };
        let is_forbidden = |name: &String| {
            let offer = Offer { caller, call_context, kind: Kind::Tool, name, is_template: false };
            !(is_callable(Kind::Tool, name) && self.may_allow(offer))
        };
        let (key, what) = if !offered {
            return Some(format!("`requests.{feature}` denies it."));
        } else if request.other_context && !allowed.other_context {
            ("other_context", "asks for context from other servers")
        } else if !allowed.forbidden_tools && request.tools.iter().any(is_forbidden) {
            ("forbidden_tools", "offers the model a tool that the caller may not use")
        } else if request.secret_form && !allowed.secret_forms {
            ("secret_forms", "asks for a password, token or key in a form")
        } else if request.url.as_ref().is_some_and(|url| !allowed.lets_open(url)) {
            ("urls", "sends the user to an address that is not allowed, or has two readings")
        } else {
            return None;
        };
        Some(format!("It {what} (`requests.{key}`)."))
    }
}
