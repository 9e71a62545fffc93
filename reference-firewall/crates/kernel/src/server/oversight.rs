//! Questions about a server: the terms on which it is heard, its requests, and what it has sent.

use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_detect::screen::Action;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::rpc::{self, Incident, ServerRequest, ToolCall};
use firewall_wire::method::Service;

use super::hearing::{Hearing, recordable};
use crate::audit::{Entry, Event};

impl Hearing {
    pub(super) fn terms(&self, about: &ToolCall) -> Result<rpc::Terms> {
        let setting = CallContext::of(about)?;
        let terms = self.policy.terms(&setting);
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
            instructions: action(terms.output.instructions),
            hidden: action(terms.output.hidden),
            credentials: action(terms.output.credentials),
            credentials_in_answers: terms.requests.credentials,
            credentials_in_requests: !self.policy.forbids_credentials(&self.caller, &setting),
            other_context: terms.requests.other_context,
            requests_per_minute: terms.requests.per_minute,
        })
    }

    pub(super) fn rule_on_request(&self, mut request: ServerRequest) -> Result<rpc::Ruling> {
        let setting = CallContext::of(&request.from.take().unwrap_or_default())?;
        let service = Service::asked_by(&request.method)
            .ok_or_else(|| Error::new("it does not know this kind of request"))?;
        let (decision, why) = match self.policy.objection(&self.caller, &setting, service, &request)
        {
            Some(why) => (Decision::Deny, why),
            None => (Decision::Allow, "Nothing restricts it.".into()),
        };
        let entry = Entry {
            server: setting.server().map(recordable),
            decision,
            ..self.entry(Event::Requested, &format!("The server asked for {service}. {why}"))
        };
        self.put_on_record(entry)
    }

    pub(super) fn note(&self, incident: Incident) -> Result<rpc::Ruling> {
        self.put_on_record(Entry {
            server: incident.server.as_deref().map(recordable),
            tool: incident.tool.as_deref().map(recordable),
            decision: if incident.stopped {
                Decision::Deny
            } else {
                Decision::AllowWithConstraints
            },
            enforced: !incident.shadow,
            ..self.entry(Event::Screened, &recordable(&incident.reason))
        })
    }
}
