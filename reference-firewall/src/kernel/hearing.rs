//! One caller's questions: each is decided, then recorded, and only then answered.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::Court;
use super::docket::{self, MAX_HELD_BYTES, MAX_HELD_PER_CALLER};
use crate::audit::{Entry, Event};
use crate::caller::Caller;
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::inspect::credential;
use crate::policy::{Assessment, Decision, Mode, Policy, Request, Ruling};
use crate::rpc::{self, ToolCall, question::Subject};
use crate::setting::Setting;
use crate::store::Transaction;
use crate::store::holds::{Frames, Hold};
use crate::wire::message::{Call, ClientMessage};

/// The most characters of a proxy's own words that a record keeps.
const MAX_QUOTED: usize = 512;

pub struct Hearing {
    pub caller: Caller,
    pub policy: Arc<Policy>,
    pub court: Arc<Court>,
}

impl Hearing {
    pub fn rule_on(&self, subject: Option<Subject>) -> Result<rpc::Ruling> {
        match subject {
            Some(Subject::ToolCall(asked)) => match read(&asked) {
                Ok((call, setting)) => self.decide(asked, &call, &setting),
                Err(why) => self.refuse(&unreadable(&why.to_string()), Some(&asked)),
            },
            Some(Subject::Unreadable(message)) => self.refuse(&unreadable(&message.reason), None),
            Some(Subject::Resume(id)) => self.resume(&id),
            Some(Subject::Withdraw(id)) => self.end(&id, Event::Withdrawn),
            Some(Subject::LocalPolicy(_)) => Err(Error::new("a caller cannot replace the policy")),
            None => Err(Error::new("it does not know this kind of question")),
        }
    }

    fn decide(&self, asked: ToolCall, call: &Call, setting: &Setting) -> Result<rpc::Ruling> {
        let assessment = self.policy.assess(Request { caller: &self.caller, setting, call });
        let entry = Entry {
            server: setting.server().map(recordable),
            tool: Some(recordable(call.tool())),
            enforced: self.policy.mode() == Mode::Enforce,
            ..self.denial("", Some(&asked))
        };
        let mut held = None;
        let answer = self.court.transact(|books| {
            let mut ruling = self.conclude(assessment, books)?;
            let holds = ruling.decision == Decision::RequireApproval && entry.enforced;
            if holds && let Some(why) = self.cannot_hold(&asked, books)? {
                ruling = Ruling { rule: ruling.rule, ..Ruling::plain(Decision::Deny, why) };
            } else if holds {
                let frames = Frames { asked, rewritten: ruling.rewritten.clone() };
                let hold = docket::open(books, ruled(entry, &ruling), ruling.demands, &frames)?;
                return Ok(docket::still_held(held.insert(hold)));
            }
            if ruling.decision.allows() {
                for draw in &ruling.draws {
                    books.spend(draw, self.policy.mode(), Time::now())?;
                }
            }
            deliver(books, entry, ruling)
        })?;
        if let Some((hold, webhook)) = held.zip(self.court.webhook.as_ref()) {
            webhook.announce(&hold);
        }
        Ok(answer)
    }

    fn cannot_hold(&self, asked: &ToolCall, books: &Transaction) -> Result<Option<String>> {
        Ok(if asked.frame.len() > MAX_HELD_BYTES {
            Some(format!(
                "It needs approval, and is over {} MiB: too large to show.",
                MAX_HELD_BYTES >> 20
            ))
        } else if books.count_holds(&self.caller)? >= MAX_HELD_PER_CALLER {
            Some(format!("It needs approval, and {MAX_HELD_PER_CALLER} calls are waiting already."))
        } else {
            None
        })
    }

    fn resume(&self, id: &str) -> Result<rpc::Ruling> {
        match self.court.transact(|books| self.own_hold(id, books))? {
            Some(hold) if hold.is_open() => {
                self.court.attendance.note(id);
                if hold.unmet(&hold.demands, Some(&self.policy)).next().is_some() {
                    return Ok(docket::still_held(&hold));
                }
                self.release(id)
            }
            _ => self.end(id, Event::Expired),
        }
    }

    /// Judges an approved call again: the policy, a cap or a link may have changed meanwhile.
    fn release(&self, id: &str) -> Result<rpc::Ruling> {
        let gone = || Error::new("the call is no longer held");
        let frames = self.court.transact(|books| books.frames(id))?.ok_or_else(gone)?;
        let (call, setting) = read(&frames.asked)?;
        let request = Request { caller: &self.caller, setting: &setting, call: &call };
        let assessment = self.policy.assess(request);
        self.court.transact(|books| {
            let hold = books.hold(id)?.filter(Hold::is_open).ok_or_else(gone)?;
            let mut ruling = self.conclude(assessment, books)?;
            let as_approved = ruling.rewritten == frames.rewritten
                && hold.unmet(&ruling.demands, Some(&self.policy)).next().is_none();
            if ruling.decision != Decision::Deny && !as_approved {
                let why =
                    "The policy now asks for more than what was approved. Send the call again.";
                ruling = Ruling::plain(Decision::Deny, why);
            } else if ruling.decision != Decision::Deny {
                for draw in ruling.draws.iter().filter(|draw| draw.is_cap) {
                    books.spend(draw, self.policy.mode(), Time::now())?;
                }
                let narrowed = ruling.rewritten.is_some();
                ruling.decision =
                    if narrowed { Decision::AllowWithConstraints } else { Decision::Allow };
                ruling.reason = "It was approved.".into();
            }
            books.remove_hold(id)?;
            let policy_sha256 = self.policy.sha256().to_owned();
            deliver(
                books,
                Entry { event: Event::Resumed, policy_sha256, vote: None, ..hold.entry },
                ruling,
            )
        })
    }

    fn end(&self, id: &str, event: Event) -> Result<rpc::Ruling> {
        let ended = self.court.transact(|books| {
            self.own_hold(id, books)?.map(|hold| docket::close(books, hold, event)).transpose()
        })?;
        ended.map_or_else(|| self.refuse("The call is no longer held for approval.", None), Ok)
    }

    fn own_hold(&self, id: &str, books: &Transaction) -> Result<Option<Hold>> {
        Ok(books.hold(id)?.filter(|hold| hold.entry.caller == self.caller))
    }

    fn conclude(&self, assessment: Assessment, books: &Transaction) -> Result<Ruling> {
        assessment.conclude(|draw| books.spent(draw, self.policy.mode(), Time::now()))
    }

    fn refuse(&self, reason: &str, asked: Option<&ToolCall>) -> Result<rpc::Ruling> {
        let entry = self.denial(reason, asked);
        let record = self.court.transact(|books| books.record(entry.clone()))?;
        Ok(rpc::Ruling::of(&entry, record))
    }

    fn denial(&self, reason: &str, asked: Option<&ToolCall>) -> Entry {
        Entry {
            event: Event::Decided,
            caller: self.caller.clone(),
            server: None,
            tool: None,
            decision: Decision::Deny,
            enforced: true,
            rule: None,
            reason: reason.to_owned(),
            policy_sha256: self.policy.sha256().to_owned(),
            call_sha256: asked.map(|asked| hex::encode(Sha256::digest(&asked.frame))),
            sent_sha256: None,
            approval: None,
            vote: None,
        }
    }
}

/// Records a final ruling, and puts it as the enforcer needs it.
fn deliver(books: &mut Transaction, entry: Entry, ruling: Ruling) -> Result<rpc::Ruling> {
    let entry = ruled(entry, &ruling);
    let answer = rpc::Ruling::of(&entry, books.record(entry.clone())?);
    Ok(if entry.enforced {
        rpc::Ruling { rewritten_frame: ruling.rewritten, changes: ruling.changes, ..answer }
    } else {
        rpc::Ruling { decision: rpc::Decision::Allow.into(), ..answer }
    })
}

fn ruled(entry: Entry, ruling: &Ruling) -> Entry {
    let sent_sha256 = match &ruling.rewritten {
        Some(frame) if entry.enforced => Some(hex::encode(Sha256::digest(frame))),
        None if entry.enforced && ruling.decision == Decision::Deny => None,
        _ => entry.call_sha256.clone(),
    };
    let sentences = std::iter::once(&ruling.reason).chain(&ruling.changes);
    let reason = sentences.map(String::as_str).collect::<Vec<_>>().join(" ");
    Entry { decision: ruling.decision, rule: ruling.rule.clone(), reason, sent_sha256, ..entry }
}

fn read(asked: &ToolCall) -> Result<(Call, Setting)> {
    match ClientMessage::read(asked.frame.clone()) {
        Ok(ClientMessage::Call(call)) => Ok((call, Setting::of(asked)?)),
        Ok(ClientMessage::Other(_)) => Err(Error::new("it is not a tool call")),
        Err(fault) => Err(Error::new(fault.to_string())),
    }
}

fn unreadable(why: &str) -> String {
    format!("The message has no single safe reading: {}.", recordable(why))
}

/// A caller chooses this text, so it could be used to plant a credential in the log.
fn recordable(text: &str) -> String {
    let text = crate::error::printable(&text.chars().take(MAX_QUOTED).collect::<String>());
    match credential::in_text(text.clone().into_bytes()) {
        Some(false) => text,
        _ => "[withheld: it holds a credential]".into(),
    }
}
