//! From server to client: every message is screened, and whoever waits for a stopped message gets
//! an error.

use bytes::Bytes;
use firewall_base::error::Error;
use firewall_base::runtime::lock;
use firewall_client::permit::undecided;
use firewall_detect::screen::marker::{ADVICE, tag, tags_in};
use firewall_detect::screen::summary;
use firewall_protocol::rpc::{Incident, ServerRequest, Terms};
use firewall_wire::Fault;
use firewall_wire::message::{Id, OtherMessage};
use firewall_wire::method::{ClientFeature, Kind, List};
use firewall_wire::reply::{self, Refusal};
use firewall_wire::server_message::ServerMessage;

use super::Gate;
use super::completion::{self, COMPLETE};
use super::feature_request::FeatureRequest;
use super::offload::offload_if_large;
use super::pending::{Request, push_bounded};
use super::scan::{MessageScan, ScanOptions};

/// While the server's policy is unknown, these pass under the strictest one, so that a client can
/// connect.
const HANDSHAKES: [&str; 3] = ["initialize", "server/discover", "ping"];
/// Pings and the like never reach the user, so a server may send this many times more of them.
const OTHER_REQUESTS_FACTOR: u64 = 10;
const PRIVATE: &str = r#""private""#;

/// What the proxy must do with a server's message.
pub struct Review {
    /// The message, or its replacement. An answer always has one.
    pub for_client: Option<Bytes>,
    /// The refusal of a request that the server made.
    pub for_server: Option<OtherMessage>,
}

/// Applies the server's policy to one message.
struct Enforcer<'a> {
    gate: &'a Gate,
    policy: Terms,
    /// The tool whose answer it is, if that is known.
    tool: Option<String>,
}

impl Gate {
    /// `frame` is one message from the server. If it is an answer, `answers` is the method of the
    /// request, and its id must be the one that `admit` saw.
    pub async fn review(&self, frame: Bytes, answers: Option<&str>) -> Review {
        let cached = self.policy().await;
        let policy = cached.unwrap_or_default();
        let options = ScanOptions {
            rules: super::server_policy::screen_rules(&policy),
            list: answers.and_then(List::from_method),
            withholds_own_context: self.call_template.server.is_some() && !policy.other_context,
        };
        let searched = frame.clone();
        let scanned = offload_if_large(frame.len(), move || {
            MessageScan::of(&searched, options)
                .map_err(|fault| (fault, ServerMessage::recover_id(&searched)))
        });
        let scanned = scanned
            .await
            .unwrap_or_else(|_| Err((Fault::NotJson, ServerMessage::recover_id(&frame))));
        let (id, is_request) = match &scanned {
            Ok(scan) => (scan.id.clone(), scan.method.is_some()),
            Err((_, recovered)) => recovered.clone(),
        };
        let request = answers.and(id.as_ref()).and_then(|id| self.state().pending.remove(id));
        let (sent, target) = match request {
            Some(Request::Call(sent)) => (Some(sent), None),
            Some(Request::Completion(target)) => (None, Some(target)),
            None => (None, None),
        };
        let tool = sent.as_ref().and_then(|sent| sent.tool.clone());
        let enforcer = Enforcer { gate: self, policy, tool };
        let outcome = match scanned {
            Err((fault, _)) => Err(enforcer.unreadable(fault).await),
            // A result that matches no request was not checked as a list or as a call's answer.
            Ok(_) if is_request == answers.is_some() && id.is_some() => {
                Err(enforcer.unreadable(Fault::Unexpected).await)
            }
            Ok(mut scan) => {
                let method = answers.or(scan.method.as_deref());
                if cached.is_none() && !method.is_some_and(|method| HANDSHAKES.contains(&method)) {
                    let refusal = undecided(&Error::new("it has given no terms for this server"));
                    return stopped(&refusal, id, is_request, answers);
                }
                if let Some(own) = self.handles.as_ref().filter(|_| answers.is_some()) {
                    scan.handles.iter().for_each(|it| lock(own).note(self.server(), it));
                }
                let input_required = scan.input_required.take();
                if let Some(sent) = sent.as_ref().filter(|sent| sent.files.names_any()) {
                    let is_edited = !scan.found.is_empty() && !policy.shadow;
                    // A failed read shows nothing of the file.
                    if is_edited || !scan.is_failure {
                        self.reads().note(
                            &sent.files,
                            sent.fingerprint,
                            is_edited,
                            &tags_in(&frame),
                        );
                    }
                }
                let outcome = enforcer.enforce_unless_shadow(scan, frame).await;
                if let (Ok(_), Some(sent), Some(input_required)) = (&outcome, sent, input_required)
                    && answers.and_then(Kind::from_method).is_some()
                {
                    self.state().pending.allow_retry(&sent, input_required);
                }
                match outcome {
                    Ok(answer) if answers == Some(COMPLETE) && !policy.shadow => {
                        completion::filter(self, target, answer).await.map_err(|it| undecided(&it))
                    }
                    outcome => outcome,
                }
            }
        };
        let was_decided = |method: &str| {
            method == COMPLETE
                || List::from_method(method).is_some()
                || Kind::from_method(method).is_some()
        };
        match outcome {
            Ok(frame) if answers.is_some_and(was_decided) && !policy.shadow => {
                Review { for_client: Some(for_private_caches(frame)), for_server: None }
            }
            Ok(frame) => Review { for_client: Some(frame), for_server: None },
            Err(refusal) => stopped(&refusal, id, is_request, answers),
        }
    }
}

impl Enforcer<'_> {
    /// What the client gets. In shadow mode that is always the original.
    async fn enforce_unless_shadow(
        &self,
        scan: MessageScan,
        original: Bytes,
    ) -> Result<Bytes, Refusal> {
        let enforced = self.enforce(scan, &original).await;
        if self.policy.shadow { Ok(original) } else { enforced }
    }

    async fn enforce(&self, scan: MessageScan, original: &Bytes) -> Result<Bytes, Refusal> {
        let MessageScan { id, method, frame, page, found, removed, .. } = scan;
        if id.is_some()
            && method.is_some_and(|method| ClientFeature::from_method(&method).is_none())
        {
            let limit = u64::from(self.policy.requests_per_minute.max(1)) * OTHER_REQUESTS_FACTOR;
            if !self.gate.state().other_requests.try_acquire(limit) {
                return Err(self.refuse_flood().await);
            }
        }
        let mut problems = summary(&found);
        let Some(frame) = frame else {
            return Err(self
                .record(format!("The server's message held {}.", problems.join("; ")), true)
                .await);
        };
        for feature_request in scan.feature_requests {
            self.authorise(feature_request).await?;
        }
        let is_last = scan.next_cursor.is_none();
        if let Some(cursor) = scan.next_cursor {
            self.gate.state().pending.note_cursor(&cursor);
        }
        problems.extend(removed.iter().map(|what| (*what).to_owned()));
        if let Some(rejected) = page.as_ref().map(|page| page.rejected).filter(|&count| count > 0) {
            problems
                .push(format!("list entries that are unreadable or failed screening ({rejected})"));
        }
        if !problems.is_empty() {
            self.record(
                format!("The server's message was changed. It held {}.", problems.join("; ")),
                false,
            )
            .await;
        }
        let Some(mut page) = page else {
            if found.is_empty() {
                return Ok(frame);
            }
            let kinds = summary(&found).join("; ");
            let notice =
                format!("The firewall edited this result, which held {kinds}. {ADVICE} {}", tag());
            return Ok(reply::with_notice(&frame, &notice).map_or(frame, Bytes::from));
        };
        let is_whole = page.filter(self.gate, is_last).await.map_err(|error| undecided(&error))?;
        if is_whole && problems.is_empty() {
            return Ok(original.clone());
        }
        match offload_if_large(original.len(), move || page.put_into(&frame)).await {
            Ok(Ok(frame)) => Ok(frame),
            Ok(Err(fault)) => Err(self.unreadable(fault).await),
            Err(error) => Err(undecided(&error)),
        }
    }

    async fn authorise(&self, feature_request: FeatureRequest) -> Result<(), Refusal> {
        let Gate { link, call_template, .. } = self.gate;
        let repeatable = feature_request.repeatable.map(|digest| (digest, link.epoch()));
        if repeatable.is_some_and(|seen| self.gate.state().allowed.contains(&seen)) {
            return Ok(());
        }
        if !self.gate.state().feature_requests.try_acquire(self.policy.requests_per_minute.into()) {
            return Err(self.refuse_flood().await);
        }
        link.permit(ServerRequest { from: Some(call_template.clone()), ..feature_request.request })
            .await?;
        if let Some(seen) = repeatable {
            push_bounded(&mut self.gate.state().allowed, seen);
        }
        Ok(())
    }

    async fn refuse_flood(&self) -> Refusal {
        let reason = "The server has made too many requests this minute (`requests.per_minute`).";
        self.record(reason.into(), true).await
    }

    /// This is refused in shadow mode too.
    async fn unreadable(&self, fault: Fault) -> Refusal {
        let reason = format!("The server's message has no single safe reading: {fault}.");
        let tool = self.tool.clone();
        self.gate.record(Incident { reason, tool, stopped: true, ..Incident::default() }).await
    }

    async fn record(&self, reason: String, stopped: bool) -> Refusal {
        let (tool, shadow) = (self.tool.clone(), self.policy.shadow);
        self.gate.record(Incident { reason, tool, stopped, shadow, server: None }).await
    }
}

fn stopped(refusal: &Refusal, id: Option<Id>, is_request: bool, answers: Option<&str>) -> Review {
    let Some(method) = answers else {
        let for_server = id.filter(|_| is_request).map(|id| refusal.to_server(&id));
        return Review { for_client: None, for_server };
    };
    let for_client = Some(refusal.to_withheld_answer(id.as_ref(), method).into());
    Review { for_client, for_server: None }
}

/// A shared cache would give this caller's answer to one that the policy refuses.
fn for_private_caches(answer: Bytes) -> Bytes {
    let edited = || {
        memchr::memmem::find(&answer, b"\"cacheScope\"")?;
        let message = ServerMessage::read(&answer).ok()?;
        let scopes = message.body.all("cacheScope").filter(|it| it.value != PRIVATE);
        let edits = Vec::from_iter(scopes.map(|it| (it.value, PRIVATE.to_owned())));
        edits.first()?;
        firewall_wire::raw::splice(message.text, edits).ok()
    };
    edited().map_or_else(|| answer.clone(), Bytes::from)
}
