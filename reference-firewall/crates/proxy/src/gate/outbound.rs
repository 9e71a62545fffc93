//! From client to server: calls are decided, and no other message carries a credential out.

use firewall_client::permit::Verdict;
use firewall_detect::inspect::credential;
use firewall_protocol::rpc::{Incident, ToolCall};
use firewall_wire::Fault;
use firewall_wire::edit::{Members, quoted};
use firewall_wire::json::Json;
use firewall_wire::message::{Call, ClientMessage, INPUT_RESPONSES, Role, Ungoverned};
use firewall_wire::method::SUBSCRIBE;
use firewall_wire::reply::Refusal;
use firewall_wire::served::Served;

use super::completion::{COMPLETE, Subject};
use super::exchanges::{Request, Sent};
use super::offload::offload_if_large;
use super::{Fate, Gate};

/// What a credential would leave in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Carrier {
    Answer,
    Request,
}

impl Gate {
    pub(super) async fn admit_call(&self, call: Call) -> Fate {
        if let Some(responses) = call.param(INPUT_RESPONSES).cloned()
            && let Some(refusal) = self.leak(responses, call.text().len(), Carrier::Answer).await
        {
            return Fate::refused(call.id(), &refusal);
        }
        let sent = Sent::of(&call);
        let retry = self.memory().exchanges.take_invitation(&call, &sent);
        let progress_token = call.progress_token();
        let writes_back = self.reads().would_write_back(&call, &sent.files);
        let definition_sha256 = self.memory().definitions.only(call.name());
        let (id, frame) = call.into_parts();
        let verdict = self
            .link
            .decide(ToolCall { frame, retry, writes_back, definition_sha256, ..self.blank.clone() })
            .await;
        if !matches!(verdict, Verdict::Stop(_)) {
            // Terms that are fetched now are there for the result, even if the kernel is not.
            self.terms().await;
            self.memory().exchanges.expect(&id, Some(Request::Call(sent)));
        }
        match verdict {
            Verdict::Go(permit) => Fate::Dispatch(id, permit),
            Verdict::Wait(held) => Fate::Hold { id, progress_token, held },
            Verdict::Stop(refusal) => Fate::refused(&id, &refusal),
        }
    }

    pub(super) async fn admit_other(&self, message: Ungoverned) -> Result<Fate, Fault> {
        let subscriptions = message.subscriptions()?;
        let is_answer = message.method().is_none() || message.has_input_responses();
        let carrier = if is_answer { Carrier::Answer } else { Carrier::Request };
        let mut refusal = self.leak(self.own_words(&message), message.frame().len(), carrier).await;
        for uri in subscriptions {
            if refusal.is_none() {
                refusal = self.subscription_refusal(&message, uri).await?;
            }
        }
        let Some(refusal) = refusal else {
            if let Role::Request(id) | Role::Subscription(id) = message.role() {
                let subject = (message.method() == Some(COMPLETE)).then(|| Subject::of(&message));
                self.memory().exchanges.expect(id, subject.flatten().map(Request::Completion));
            }
            return Ok(Fate::Pass(message));
        };
        let stand_in = match (message.role(), Served::salvage(message.frame()).0) {
            (Role::Request(id) | Role::Subscription(id), _) => {
                return Ok(Fate::refused(id, &refusal));
            }
            // Dropping it would let a held call run although its caller has given up.
            (Role::Cancellation(_), _) => bare_cancellation(&message),
            (Role::Notice, id) => id.map(|id| refusal.to_server(&id)),
        };
        let is_clean =
            |message: &Ungoverned| credential::in_text(message.frame().into()) == Some(false);
        Ok(stand_in.filter(is_clean).map_or(Fate::Refuse(None), Fate::Pass))
    }

    /// Each resource of a `subscriptions/listen` is decided as a `resources/subscribe` would be.
    async fn subscription_refusal(
        &self,
        listen: &Ungoverned,
        uri: &str,
    ) -> Result<Option<Refusal>, Fault> {
        let mut params = Members::default();
        params.set("uri", quoted(uri));
        if let Some(meta) = listen.param("_meta")? {
            params.set("_meta", meta.to_string());
        }
        let (_, frame) = Call::by_method(SUBSCRIBE, &params.to_string())?.into_parts();
        Ok(match self.link.decide(ToolCall { frame, ..self.blank.clone() }).await {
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

    /// The message, less a cursor that the server gave: that may be signed, like a token.
    fn own_words(&self, message: &Ungoverned) -> Json {
        let mut words = message.message().clone();
        if let Ok(Some(Json::String(cursor))) = message.param("cursor")
            && self.memory().exchanges.has_issued_cursor(cursor)
        {
            words.remove_param("cursor");
        }
        words
    }

    /// The refusal, if this holds a credential that may not leave.
    async fn leak(&self, value: Json, bytes: usize, carrier: Carrier) -> Option<Refusal> {
        if let Ok(Some(false)) = offload_if_large(bytes, move || credential::in_json(&value)).await
        {
            return None;
        }
        let terms = self.terms().await.unwrap_or_default();
        let what = match carrier {
            Carrier::Answer if !(terms.credentials_in_answers && terms.credentials_in_requests) => {
                "An answer to the server's request"
            }
            Carrier::Request if !terms.credentials_in_requests => "A message for the server",
            _ => return None,
        };
        let reason = format!("{what} holds a credential, which must not be sent.");
        let incident =
            Incident { reason, stopped: true, shadow: terms.shadow, ..Incident::default() };
        Some(self.record(incident).await).filter(|_| !terms.shadow)
    }
}

fn bare_cancellation(message: &Ungoverned) -> Option<Ungoverned> {
    let (method, id) = (message.method()?, message.param("requestId").ok()??);
    let frame = format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{{"requestId":{id}}}}}"#);
    match ClientMessage::read(frame.into()) {
        Ok(ClientMessage::Other(bare)) => Some(bare),
        _ => None,
    }
}
