//! One caller's questions: each is decided, then recorded, and only then answered.

use std::sync::{Arc, Mutex};

use prost::bytes::Bytes;
use sha2::{Digest, Sha256};

use crate::audit::{Entry, Log};
use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::inspect::credential;
use crate::policy::{Decision, Policy, Ruling};
use crate::rpc::{self, question::Subject};
use crate::wire::message::ClientMessage;

/// The most characters of a proxy's own words that a record keeps.
const MAX_QUOTED: usize = 512;

pub struct Hearing {
    pub caller: Caller,
    pub policy: Arc<Policy>,
    pub log: Arc<Mutex<Log>>,
}

impl Hearing {
    pub fn rule_on(&self, subject: Option<Subject>) -> Result<rpc::Ruling> {
        let (tool, ruling, digest) = match subject {
            Some(Subject::ToolCall(call)) => {
                let digest = Sha256::digest(&call.frame).to_vec();
                let (tool, ruling) = self.judge(call.frame);
                (tool, ruling, Some(digest))
            }
            Some(Subject::Unreadable(message)) => {
                (None, unreadable(&recordable(&message.reason)), None)
            }
            Some(Subject::LocalPolicy(_)) => {
                return Err(Error::new("a caller cannot replace the policy"));
            }
            None => return Err(Error::new("it does not know this kind of question")),
        };
        let Ruling { decision, rule, reason } = ruling;
        let entry = Entry {
            caller: self.caller.clone(),
            tool,
            decision,
            rule: rule.clone(),
            reason: reason.clone(),
            policy_sha256: self.policy.sha256().to_owned(),
            call_sha256: digest.as_ref().map(hex::encode),
        };
        let record = self
            .log
            .lock()
            .map_err(|_| Error::new("the audit log is in an unknown state"))?
            .append(entry)?;
        let decision = rpc::Decision::from(decision).into();
        Ok(rpc::Ruling { decision, rule, reason, record, frame_sha256: digest.unwrap_or_default() })
    }

    fn judge(&self, frame: Bytes) -> (Option<String>, Ruling) {
        match ClientMessage::read(frame) {
            Ok(ClientMessage::Call(call)) => {
                (Some(recordable(call.tool())), self.policy.decide(&self.caller, &call))
            }
            Ok(ClientMessage::Other(_)) => (None, unreadable("it is not a tool call")),
            Err(fault) => (None, unreadable(&fault.to_string())),
        }
    }
}

fn unreadable(why: &str) -> Ruling {
    Ruling {
        decision: Decision::Deny,
        rule: None,
        reason: format!("The message has no single safe reading: {why}."),
    }
}

/// A caller chooses this text, so it could be used to plant a credential in the log.
fn recordable(text: &str) -> String {
    let text = crate::error::printable(&text.chars().take(MAX_QUOTED).collect::<String>());
    match credential::in_text(text.clone().into_bytes()) {
        Some(false) => text,
        _ => "[withheld: it holds a credential]".into(),
    }
}
