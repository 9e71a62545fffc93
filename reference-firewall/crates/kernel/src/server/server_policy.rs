//! Answers a proxy's questions about a server: its policy, its requests, and incidents to record.

use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_detect::screen::Action;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::rpc::{self, Incident, ServerRequest, ToolCall};
use firewall_wire::method::ClientFeature;

use super::caller_context::{CallerContext, sanitised};
use crate::audit::{Entry, Event};

impl CallerContext {
    pub(super) fn server_policy_message(&self, about: &ToolCall) -> Result<rpc::Terms> {
        let call_context = CallContext::of(about)?;
        let server_policy = self.policy.server_policy(&call_context);
        let action = |action| {
            i32::from(match action {
                Action::Block => rpc::Action::Block,
                Action::Redact => rpc::Action::Redact,
                Action::Mark => rpc::Action::Mark,
                Action::Allow => rpc::Action::Allow,
            })
        };
        Ok(rpc::Terms {
            shadow: !self.is_enforced(),
            instructions: action(server_policy.output.instructions),
            hidden: action(server_policy.output.hidden),
            credentials: action(server_policy.output.credentials),
            credentials_in_answers: server_policy.requests.credentials,
            credentials_in_requests: !self.policy.forbids_credentials(&self.caller, &call_context),
            other_context: server_policy.requests.other_context,
            requests_per_minute: server_policy.requests.per_minute,
        })
    }

    pub(super) fn decide_server_request(&self, mut request: ServerRequest) -> Result<rpc::Ruling> {
        let call_context = CallContext::of(&request.from.take().unwrap_or_default())?;
        let feature = ClientFeature::from_method(&request.method)
            .ok_or_else(|| Error::new("it does not know this kind of request"))?;
        let (decision, why) =
            match self.policy.objection(&self.caller, &call_context, feature, &request) {
                Some(why) => (Decision::Deny, why),
                None => (Decision::Allow, "Nothing restricts it.".into()),
            };
        let entry = Entry {
            server: call_context.server().map(sanitised),
            decision,
            ..self.entry(Event::Requested, &format!("The server asked for {feature}. {why}"))
        };
        self.record(entry)
    }

    pub(super) fn note(&self, incident: Incident) -> Result<rpc::Ruling> {
        self.record(Entry {
            server: incident.server.as_deref().map(sanitised),
            tool: incident.tool.as_deref().map(sanitised),
            decision: if incident.stopped {
                Decision::Deny
            } else {
                Decision::AllowWithConstraints
            },
            enforced: !incident.shadow,
            ..self.entry(Event::Screened, &sanitised(&incident.reason))
        })
    }
}
