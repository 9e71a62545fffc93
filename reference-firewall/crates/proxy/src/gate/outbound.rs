//! From client to server: calls are decided, and no other message carries a credential out.

use firewall_base::runtime::lock;
use firewall_client::permit::Verdict;
use firewall_detect::inspect::credential;
use firewall_protocol::rpc::{Incident, ToolCall};
use firewall_wire::Fault;
use firewall_wire::edit::{Members, quoted};
use firewall_wire::json::Json;
use firewall_wire::message::{
    Call, ClientMessage, INPUT_RESPONSES, OtherMessage, REQUEST_STATE, Role,
};
use firewall_wire::method::SUBSCRIBE;
use firewall_wire::reply::Refusal;
use firewall_wire::server_message::ServerMessage;

use super::completion::{COMPLETE, CompletionTarget};
use super::handles;
use super::observation::Observation;
use super::offload::offload_if_large;
use super::pending::{Request, SentCall};
use super::{Admission, Gate};

/// The kind of message that would carry a credential out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Answer,
    Request,
}

impl Gate {
    pub(super) async fn admit_call(&self, call: Call, traceparent: Option<String>) -> Admission {
        if let Some(responses) = call.param(INPUT_RESPONSES).cloned()
            && let Some(refusal) =
                self.credential_refusal(responses, call.text().len(), Carrier::Answer).await
        {
            return Admission::refused(call.id(), &refusal);
        }
        if let Some(refusal) = self.handle_refusal(Vec::from_iter(call.param(REQUEST_STATE))).await
        {
            return Admission::refused(call.id(), &refusal);
        }
        let sent = SentCall::of(&call);
        let retry = self.state().pending.take_retry(&call, &sent);
        let progress_token = call.progress_token();
        let writes_back = self.reads().would_write_back(&call, &sent.files);
        let definition_sha256 = self.state().definitions.only(call.name());
        let observation = Observation::start(&call, traceparent.as_deref());
        let (id, frame) = call.into_parts();
        let template = self.call_template.clone();
        let asked =
            ToolCall { frame, retry, writes_back, definition_sha256, traceparent, ..template };
        let verdict = self.link.decide(asked).await;
        observation.finish(self, &verdict);
        if !matches!(verdict, Verdict::Stop(_)) {
            // Fetch the server's policy now, so that the result can be screened even if the kernel
            // goes away.
            self.policy().await;
            self.state().pending.insert(&id, Some(Request::Call(sent)));
        }
        match verdict {
            Verdict::Go(permit) => Admission::Dispatch(id, permit),
            Verdict::Wait(held) => Admission::Hold { id, progress_token, held },
            Verdict::Stop(refusal) => Admission::refused(&id, &refusal),
        }
    }

    pub(super) async fn admit_other(&self, message: OtherMessage) -> Result<Admission, Fault> {
        let subscriptions = message.subscriptions()?;
        let is_answer = message.method().is_none() || message.has_input_responses();
        let carrier = if is_answer { Carrier::Answer } else { Carrier::Request };
        let mut refusal = self
            .credential_refusal(
                self.without_server_cursor(&message),
                message.frame().len(),
                carrier,
            )
            .await;
        if refusal.is_none() && self.handles.is_some() {
            refusal = self.handle_refusal(handles::in_request(&message)?).await;
        }
        for uri in subscriptions {
            if refusal.is_none() {
                refusal = self.subscription_refusal(&message, uri).await?;
            }
        }
        let Some(refusal) = refusal else {
            if let Role::Request(id) | Role::Subscription(id) = message.role() {
                let target =
                    (message.method() == Some(COMPLETE)).then(|| CompletionTarget::of(&message));
                self.state().pending.insert(id, target.flatten().map(Request::Completion));
            }
            return Ok(Admission::Pass(message));
        };
        let replacement = match (message.role(), ServerMessage::recover_id(message.frame()).0) {
            (Role::Request(id) | Role::Subscription(id), _) => {
                return Ok(Admission::refused(id, &refusal));
            }
            // Dropping it would let a held call run although its caller has given up.
            (Role::Cancellation(_), _) => bare_cancellation(&message),
            (Role::OneWay, id) => id.map(|id| refusal.to_server(&id)),
        };
        let is_clean =
            |message: &OtherMessage| credential::in_text(message.frame().into()) == Some(false);
        Ok(replacement.filter(is_clean).map_or(Admission::Refuse(None), Admission::Pass))
    }

    /// Each resource of a `subscriptions/listen` is decided as a `resources/subscribe` would be.
    async fn subscription_refusal(
        &self,
        listen: &OtherMessage,
        uri: &str,
    ) -> Result<Option<Refusal>, Fault> {
        let mut params = Members::default();
        params.set("uri", quoted(uri));
        if let Some(meta) = listen.param("_meta")? {
            params.set("_meta", meta.to_string());
        }
        let (_, frame) = Call::by_method(SUBSCRIBE, &params.to_string())?.into_parts();
        Ok(match self.link.decide(ToolCall { frame, ..self.call_template.clone() }).await {
            Verdict::Go(_) => None,
            Verdict::Stop(refusal) => Some(refusal),
            Verdict::Wait(held) => {
                self.link.withdraw(held.id).await;
                Some(Refusal::unrecorded(format!(
                    "{} Listening cannot wait for that.",
                    held.reason
                )))
            }
        })
    }

    /// The message without a cursor that the server issued. A signed cursor can look like a
    /// credential.
    fn without_server_cursor(&self, message: &OtherMessage) -> Json {
        let mut json = message.message().clone();
        if let Ok(Some(Json::String(cursor))) = message.param("cursor")
            && self.state().pending.has_issued_cursor(cursor)
        {
            json.remove_param("cursor");
        }
        json
    }

    /// The refusal, in shadow mode too, if one of these was not handed to this caller.
    async fn handle_refusal(&self, given: Vec<&Json>) -> Option<Refusal> {
        let own = self.handles.as_ref()?;
        given.iter().find(|it| ***it != Json::Null && !lock(own).has(self.server(), it))?;
        let reason =
            "It names a task or a request's state that this gateway did not give to this caller.";
        Some(
            self.record(Incident { reason: reason.into(), stopped: true, ..Incident::default() })
                .await,
        )
    }

    /// The refusal, if this holds a credential that may not leave.
    async fn credential_refusal(
        &self,
        value: Json,
        bytes: usize,
        carrier: Carrier,
    ) -> Option<Refusal> {
        if let Ok(Some(false)) = offload_if_large(bytes, move || credential::in_json(&value)).await
        {
            return None;
        }
        let policy = self.policy().await.unwrap_or_default();
        let what = match carrier {
            Carrier::Answer
                if !(policy.credentials_in_answers && policy.credentials_in_requests) =>
            {
                "An answer to the server's request"
            }
            Carrier::Request if !policy.credentials_in_requests => "A message for the server",
            _ => return None,
        };
        let reason = format!("{what} holds a credential, which must not be sent.");
        let incident =
            Incident { reason, stopped: true, shadow: policy.shadow, ..Incident::default() };
        Some(self.record(incident).await).filter(|_| !policy.shadow)
    }
}

fn bare_cancellation(message: &OtherMessage) -> Option<OtherMessage> {
    let (method, id) = (message.method()?, message.param("requestId").ok()??);
    let frame = format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{{"requestId":{id}}}}}"#);
    match ClientMessage::read(frame.into()) {
        Ok(ClientMessage::Other(bare)) => Some(bare),
        _ => None,
    }
}
