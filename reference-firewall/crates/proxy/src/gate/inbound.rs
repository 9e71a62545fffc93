//! From server to client: nothing passes unread, and whoever waits on a stopped message is told.

use bytes::Bytes;
use firewall_base::error::Error;
use firewall_client::permit::undecided;
use firewall_detect::screen::marker::{ADVICE, tag, tags_in};
use firewall_detect::screen::summary;
use firewall_protocol::rpc::{Incident, ServerRequest, Terms};
use firewall_wire::Fault;
use firewall_wire::message::{Id, Ungoverned};
use firewall_wire::method::{Kind, List, Service};
use firewall_wire::reply::{self, Refusal};
use firewall_wire::served::Served;

use super::Gate;
use super::completion::{self, COMPLETE};
use super::examination::{Brief, Examination};
use super::exchanges::{Request, remember};
use super::offload::offload_if_large;
use super::solicitation::Solicitation;

/// These pass under the strictest terms when none are known, so that a client can connect.
const HANDSHAKES: [&str; 3] = ["initialize", "server/discover", "ping"];
/// Pings and the like trouble nobody, so a server may send this many times more of them.
const OTHER_REQUESTS_FACTOR: u64 = 10;

/// What the proxy must do with a server's message.
pub struct Review {
    /// The message, or its replacement. An answer always has one.
    pub for_client: Option<Bytes>,
    /// The refusal of a request that the server made.
    pub for_server: Option<Ungoverned>,
}

/// One message's way through the gate.
struct Passage<'a> {
    gate: &'a Gate,
    terms: Terms,
    /// The tool whose answer it is, if that is known.
    tool: Option<String>,
}

impl Gate {
    /// `frame` is one message from the server. If it is an answer, `answers` is the method of the
    /// request, and its id must be the one that `admit` saw.
    pub async fn review(&self, frame: Bytes, answers: Option<&str>) -> Review {
        let known = self.terms().await;
        let terms = known.unwrap_or_default();
        let brief = Brief {
            rules: super::terms::screen_rules(&terms),
            list: answers.and_then(List::asked_by),
            withholds_own_context: self.blank.server.is_some() && !terms.other_context,
        };
        let searched = frame.clone();
        let examined = offload_if_large(frame.len(), move || {
            Examination::of(&searched, brief).map_err(|fault| (fault, Served::salvage(&searched)))
        });
        let examined =
            examined.await.unwrap_or_else(|_| Err((Fault::NotJson, Served::salvage(&frame))));
        let (id, is_request) = match &examined {
            Ok(examination) => (examination.id.clone(), examination.method.is_some()),
            Err((_, salvaged)) => salvaged.clone(),
        };
        let request = answers.and(id.as_ref()).and_then(|id| self.memory().exchanges.settle(id));
        let (sent, subject) = match request {
            Some(Request::Call(sent)) => (Some(sent), None),
            Some(Request::Completion(subject)) => (None, Some(subject)),
            None => (None, None),
        };
        let tool = sent.as_ref().and_then(|sent| sent.tool.clone());
        let passage = Passage { gate: self, terms, tool };
        let outcome = match examined {
            Err((fault, _)) => Err(passage.unreadable(fault).await),
            // A result for nobody's request was read as no list and as no call's answer.
            Ok(_) if is_request == answers.is_some() && id.is_some() => {
                Err(passage.unreadable(Fault::Unexpected).await)
            }
            Ok(mut examination) => {
                let method = answers.or(examination.method.as_deref());
                if known.is_none() && !method.is_some_and(|method| HANDSHAKES.contains(&method)) {
                    let refusal = undecided(&Error::new("it has given no terms for this server"));
                    return stopped(&refusal, id, is_request, answers);
                }
                let invitation = examination.invitation.take();
                if let Some(sent) = sent.as_ref().filter(|sent| sent.files.names_any()) {
                    let is_edited = !examination.found.is_empty() && !terms.shadow;
                    // A failed read shows nothing of the file.
                    if is_edited || !examination.is_failure {
                        self.reads().note(&sent.files, sent.essence, is_edited, &tags_in(&frame));
                    }
                }
                let outcome = passage.judge(examination, frame).await;
                if let (Ok(_), Some(sent), Some(invitation)) = (&outcome, sent, invitation)
                    && answers.and_then(Kind::called_by).is_some()
                {
                    self.memory().exchanges.invite(&sent, invitation);
                }
                match outcome {
                    Ok(answer) if answers == Some(COMPLETE) && !terms.shadow => {
                        completion::filter(self, subject, answer).await.map_err(|it| undecided(&it))
                    }
                    outcome => outcome,
                }
            }
        };
        match outcome {
            Ok(frame) => Review { for_client: Some(frame), for_server: None },
            Err(refusal) => stopped(&refusal, id, is_request, answers),
        }
    }
}

impl Passage<'_> {
    /// What the client gets. In shadow mode that is always the original.
    async fn judge(&self, examination: Examination, original: Bytes) -> Result<Bytes, Refusal> {
        let judged = self.enforce(examination, &original).await;
        if self.terms.shadow { Ok(original) } else { judged }
    }

    async fn enforce(&self, examination: Examination, original: &Bytes) -> Result<Bytes, Refusal> {
        let Examination { id, method, frame, page, found, removed, .. } = examination;
        if id.is_some() && method.is_some_and(|method| Service::asked_by(&method).is_none()) {
            let limit = u64::from(self.terms.requests_per_minute.max(1)) * OTHER_REQUESTS_FACTOR;
            if !self.gate.memory().other_requests.take(limit) {
                return Err(self.flood().await);
            }
        }
        let mut held = summary(&found);
        let Some(frame) = frame else {
            return Err(self
                .record(format!("The server's message held {}.", held.join("; ")), true)
                .await);
        };
        for solicitation in examination.solicitations {
            self.consider(solicitation).await?;
        }
        let is_last = examination.next_cursor.is_none();
        if let Some(cursor) = examination.next_cursor {
            self.gate.memory().exchanges.note_cursor(&cursor);
        }
        held.extend(removed.iter().map(|what| (*what).to_owned()));
        if let Some(rejected) = page.as_ref().map(|page| page.rejected).filter(|&count| count > 0) {
            held.push(format!("list entries that are unreadable or failed screening ({rejected})"));
        }
        if !held.is_empty() {
            self.record(
                format!("The server's message was changed. It held {}.", held.join("; ")),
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
        if is_whole && held.is_empty() {
            return Ok(original.clone());
        }
        match offload_if_large(original.len(), move || page.put_into(&frame)).await {
            Ok(Ok(frame)) => Ok(frame),
            Ok(Err(fault)) => Err(self.unreadable(fault).await),
            Err(error) => Err(undecided(&error)),
        }
    }

    async fn consider(&self, solicitation: Solicitation) -> Result<(), Refusal> {
        let Gate { link, blank, .. } = self.gate;
        let repeatable = solicitation.repeatable.map(|digest| (digest, link.epoch()));
        if repeatable.is_some_and(|seen| self.gate.memory().allowed.contains(&seen)) {
            return Ok(());
        }
        if !self.gate.memory().solicitations.take(self.terms.requests_per_minute.into()) {
            return Err(self.flood().await);
        }
        link.permit(ServerRequest { from: Some(blank.clone()), ..solicitation.request }).await?;
        if let Some(seen) = repeatable {
            remember(&mut self.gate.memory().allowed, seen);
        }
        Ok(())
    }

    async fn flood(&self) -> Refusal {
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
        let (tool, shadow) = (self.tool.clone(), self.terms.shadow);
        self.gate.record(Incident { reason, tool, stopped, shadow, server: None }).await
    }
}

fn stopped(refusal: &Refusal, id: Option<Id>, is_request: bool, answers: Option<&str>) -> Review {
    let Some(method) = answers else {
        let for_server = id.filter(|_| is_request).map(|id| refusal.to_server(&id));
        return Review { for_client: None, for_server };
    };
    let for_client = Some(refusal.in_place_of_answer(id.as_ref(), method).into());
    Review { for_client, for_server: None }
}
