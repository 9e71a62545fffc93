//! One authenticated caller. Each of its questions is decided, then recorded, and only then answered.

use std::sync::Arc;

use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_detect::inspect::credential;
use firewall_policy::{Mode, Policy};
use firewall_protocol::caller::{Caller, DEFAULT_NAME};
use firewall_protocol::rpc;
use firewall_protocol::rpc::answer::Outcome;
use firewall_protocol::rpc::question::Subject;

use super::shared::Kernel;
use crate::analyser::OwnAnalyser;
use crate::audit::{Entry, Event};

/// The most characters of a proxy's own words that a record keeps.
const MAX_QUOTED: usize = 512;
const NOBODY: &str = "-";

#[derive(Clone)]
pub struct CallerContext {
    pub caller: Caller,
    pub policy: Arc<Policy>,
    pub kernel: Arc<Kernel>,
    /// The kernel serves only its own user.
    pub is_local: bool,
    /// In place of the kernel's.
    pub own_analyser: Option<Arc<OwnAnalyser>>,
}

impl CallerContext {
    pub fn answer(&self, subject: Option<Subject>) -> Result<Outcome> {
        let ruling = match subject {
            Some(Subject::ToolCall(asked)) => self.decide(asked),
            Some(Subject::Unreadable(message)) => self.refuse(&unreadable(&message.reason), None),
            Some(Subject::Resume(id)) => self.resume(&id),
            Some(Subject::Withdraw(id)) => self.end(&id, Event::Withdrawn),
            Some(Subject::ServerRequest(request)) => self.decide_server_request(request),
            Some(Subject::Incident(incident)) => self.note(incident),
            Some(Subject::FailedSignIn(why)) => self.note_failed_sign_in(&why),
            Some(Subject::Probe(_)) => return self.kernel.probe().map(|()| Outcome::Ready(true)),
            Some(Subject::Terms(about)) => {
                return self.server_policy_message(&about).map(Outcome::Terms);
            }
            Some(Subject::Listing(listing)) => {
                return self.filter(listing).map(Outcome::Visibility);
            }
            Some(Subject::ToolOutput(output)) => {
                return self.screen(output).map(Outcome::Screening);
            }
            Some(Subject::LocalPolicy(_)) => Err(Error::new("a caller cannot replace the policy")),
            Some(Subject::Analysis(_)) => Err(Error::new("no analysis was asked for")),
            None => Err(Error::new("it does not know this kind of question")),
        };
        ruling.map(Outcome::Ruling)
    }

    pub(super) fn is_enforced(&self) -> bool {
        self.policy.mode() == Mode::Enforce
    }

    /// A denial under this policy, to be filled in.
    pub(super) fn entry(&self, event: Event, reason: &str) -> Entry {
        Entry {
            enforced: self.is_enforced(),
            policy_sha256: self.policy.sha256().to_owned(),
            ..Entry::new(event, self.caller.clone(), Decision::Deny, reason)
        }
    }

    /// Refuses in shadow mode too.
    pub(super) fn refuse(&self, reason: &str, call_sha256: Option<String>) -> Result<rpc::Ruling> {
        let entry = self.entry(Event::Decided, reason);
        self.record(Entry { enforced: true, call_sha256, ..entry })
    }

    /// The record names no caller, since nobody proved to be one.
    fn note_failed_sign_in(&self, why: &str) -> Result<rpc::Ruling> {
        let Caller { agent, environment, .. } = &self.caller;
        let reason = format!("{} The proxy of `{agent}` reported it.", sanitised(why));
        let caller = Caller::new(NOBODY, DEFAULT_NAME, environment)?;
        self.record(Entry { caller, enforced: true, ..self.entry(Event::SignInFailed, &reason) })
    }

    pub(super) fn record(&self, entry: Entry) -> Result<rpc::Ruling> {
        let record = self.kernel.transact(|transaction| transaction.record(entry.clone()))?;
        Ok(ruling_of(&entry, record))
    }
}

/// The ruling that says what this record says.
pub fn ruling_of(entry: &Entry, record: u64) -> rpc::Ruling {
    let digest = entry.call_sha256.as_ref().and_then(|digest| hex::decode(digest).ok());
    rpc::Ruling {
        decision: rpc::Decision::from(entry.decision).into(),
        rule: entry.rule.clone(),
        reason: entry.reason.clone(),
        record,
        frame_sha256: digest.unwrap_or_default(),
        ..rpc::Ruling::default()
    }
}

pub fn unreadable(why: &str) -> String {
    format!("The message has no single safe reading: {}.", sanitised(why))
}

/// A caller or server chooses this text, so it could be used to plant a credential in the log.
pub fn sanitised(text: &str) -> String {
    // Cutting first could leave most of a credential, and no shape to know it by.
    let searched: String = text.chars().take(2 * MAX_QUOTED).collect();
    match credential::in_text(searched.into_bytes()) {
        Some(false) => {
            firewall_base::error::printable(&text.chars().take(MAX_QUOTED).collect::<String>())
        }
        _ => "[withheld: it holds a credential]".into(),
    }
}
