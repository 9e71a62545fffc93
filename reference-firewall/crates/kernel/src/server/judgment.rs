//! Deciding a call. All that depends on history (pins, marks, budgets) is read and written in the
//! transaction that records the decision, so that calls made at once cannot race each other.

use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_detect::screen::marker::ADVICE;
use firewall_policy::flows::Labels;
use firewall_policy::{Assessment, Request, Ruling};
use firewall_protocol::analysis::{Analyser, NoAnalyser};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Approver;
use firewall_protocol::rpc::{self, ToolCall};
use firewall_wire::message::{Call, ClientMessage};
use firewall_wire::method::Kind;
use sha2::{Digest, Sha256};

use super::analysis::CallAnalyser;
use super::docket::{self, MAX_HELD_BYTES, MAX_HELD_PER_CALLER};
use super::hearing::{Hearing, recordable, unreadable};
use crate::analyser::messages::Learned;
use crate::audit::{Entry, Event};
use crate::store::Transaction;
use crate::store::holds::{Frames, Hold};

/// A larger call may take too long to read and scan on the thread that serves every caller.
const MAX_QUICK_BYTES: usize = 4 << 10;

/// A call that has a single reading.
pub struct Case {
    asked: ToolCall,
    call: Call,
    setting: CallContext,
    /// Its record, as far as that is known before the decision.
    entry: Entry,
}

/// A ruling that is not committed yet, and the hold that it opens.
type Draft = (rpc::Ruling, Option<Hold>);

/// All that is known of a call before the store is locked.
struct Assessed<'p> {
    assessment: Assessment<'p>,
    writes_back: bool,
    /// For a hook's session.
    facts: Vec<Learned>,
}

impl Hearing {
    pub(super) fn decide(&self, asked: ToolCall) -> Result<rpc::Ruling> {
        match self.read(&asked) {
            Ok(case) => self.decide_alone(&case),
            Err(why) => self.refuse(&unreadable(&why.to_string()), Some(digest(&asked.frame))),
        }
    }

    /// The call, if deciding it cannot take long.
    pub(super) fn quick_case(&self, asked: &ToolCall) -> Option<Case> {
        let case = (asked.frame.len() <= MAX_QUICK_BYTES).then(|| self.read(asked))?.ok()?;
        self.policy.is_quick(self.request(&case, &NoAnalyser)).then_some(case)
    }

    /// Gives the rulings that the calls would get one after another, and commits them at once.
    pub(super) fn decide_together(&self, cases: &[Case]) -> Vec<Result<rpc::Ruling>> {
        if cases.len() > 1 {
            let assessed: Vec<_> = cases.iter().map(|case| (case, self.assess(case))).collect();
            let drafts: Result<Vec<_>> = self.court.transact(|books| {
                let rule = |(case, assessed): (_, Result<_>)| self.rule(case, assessed?, books);
                assessed.into_iter().map(rule).collect()
            });
            // After a failure nothing is on record, and a call that caused it must fail alone.
            if let Ok(drafts) = drafts {
                return drafts.into_iter().map(|draft| Ok(self.publish(draft))).collect();
            }
        }
        cases.iter().map(|case| self.decide_alone(case)).collect()
    }

    fn decide_alone(&self, case: &Case) -> Result<rpc::Ruling> {
        let assessed = self.assess(case)?;
        let draft = self.court.transact(|books| self.rule(case, assessed, books))?;
        Ok(self.publish(draft))
    }

    fn rule(
        &self,
        case: &Case,
        Assessed { mut assessment, writes_back, facts }: Assessed,
        books: &mut Transaction,
    ) -> Result<Draft> {
        let (asked, entry) = (&case.asked, case.entry.clone());
        let mut earlier = None;
        if asked.retry {
            earlier = books.take_retry(&self.retry_key(case), books.now())?;
            earlier.iter().for_each(|_| assessment.waive_budgets());
        }
        let mut ruling = self.conclude(case, assessment, books)?;
        if writes_back && ruling.decision != Decision::Deny {
            let why = format!("It would write the firewall's edits over the real text. {ADVICE}");
            ruling = Ruling { labels: ruling.labels, ..Ruling::plain(Decision::Deny, why) };
        }
        if let Some(hook) = asked.hook.as_ref().filter(|_| ruling.decision != Decision::Deny) {
            let is_sure = ruling.decision.allows();
            self.add_to_history(hook, case.call.name(), facts, is_sure, books)?;
        }
        if ruling.decision == Decision::RequireApproval
            && earlier.is_some_and(|approved_by| self.is_met(&ruling, &approved_by))
        {
            lift(&mut ruling, "It continues a call that was approved.");
        }
        if let Some(hook) = asked.hook.as_ref().filter(|_| entry.enforced) {
            ruling = self.fit_to_hook(ruling, hook);
            if self.needs_only_the_user(&ruling) {
                for draw in ruling.draws.iter().filter(|draw| draw.is_cap) {
                    books.spend(draw, self.policy.mode(), books.now())?;
                }
                let entry = Entry { event: Event::Asked, ..entry };
                return Ok((self.deliver(books, entry, ruling)?, None));
            }
        }
        let holds = ruling.decision == Decision::RequireApproval && entry.enforced;
        if holds && let Some(why) = self.cannot_hold(asked, books)? {
            ruling = Ruling { rule: ruling.rule, ..Ruling::plain(Decision::Deny, why) };
        } else if holds {
            // By the time of its release another process may run the call, so the pin decides alone.
            let asked = rpc::ToolCall { definition_sha256: None, ..asked.clone() };
            let frames = Frames { asked, rewritten: ruling.rewritten.clone() };
            let hold = docket::open(books, ruled(entry, &ruling), ruling.demands, &frames)?;
            return Ok((docket::still_held(&hold), Some(hold)));
        }
        if ruling.decision.allows() && !ruling.draws.is_empty() {
            for draw in &ruling.draws {
                books.spend(draw, self.policy.mode(), books.now())?;
            }
            books.allow_retries(&self.retry_key(case), &[], books.now())?;
        }
        Ok((self.deliver(books, entry, ruling)?, None))
    }

    /// Only for what is committed.
    fn publish(&self, (ruling, held): Draft) -> rpc::Ruling {
        if let Some((hold, webhook)) = held.zip(self.court.webhook.as_ref()) {
            webhook.announce(&hold);
        }
        ruling
    }

    pub(super) fn resume(&self, id: &str) -> Result<rpc::Ruling> {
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

    pub(super) fn end(&self, id: &str, event: Event) -> Result<rpc::Ruling> {
        let ended = self.court.transact(|books| {
            self.own_hold(id, books)?.map(|hold| docket::close(books, hold, event)).transpose()
        })?;
        ended.map_or_else(|| self.refuse("The call is no longer held for approval.", None), Ok)
    }

    /// Judges an approved call again: the policy, a cap, a link, a pin or a mark may have changed.
    fn release(&self, id: &str) -> Result<rpc::Ruling> {
        let gone = || Error::new("the call is no longer held");
        let frames = self.court.transact(|books| books.frames(id))?.ok_or_else(gone)?;
        let case = self.read(&frames.asked)?;
        let assessment = self.assess(&case)?.assessment;
        self.court.transact(|books| {
            let hold = books.hold(id)?.filter(Hold::is_open).ok_or_else(gone)?;
            let mut ruling = self.conclude(&case, assessment, books)?;
            let as_approved =
                ruling.rewritten == frames.rewritten && self.is_met(&ruling, &hold.approved_by);
            if ruling.decision != Decision::Deny && !as_approved {
                let why =
                    "The policy now asks for more than what was approved. Send the call again.";
                ruling = Ruling::plain(Decision::Deny, why);
            } else if ruling.decision != Decision::Deny {
                for draw in ruling.draws.iter().filter(|draw| draw.is_cap) {
                    books.spend(draw, self.policy.mode(), books.now())?;
                }
                books.allow_retries(&self.retry_key(&case), &hold.approved_by, books.now())?;
                lift(&mut ruling, "It was approved.");
            }
            books.remove_hold(id)?;
            let policy_sha256 = self.policy.sha256().to_owned();
            let entry = Entry { event: Event::Resumed, policy_sha256, vote: None, ..hold.entry };
            self.deliver(books, entry, ruling)
        })
    }

    fn read(&self, asked: &ToolCall) -> Result<Case> {
        let mut call = match ClientMessage::read(asked.frame.clone()) {
            Ok(ClientMessage::Call(call)) => call,
            Ok(ClientMessage::Other(_)) => return Err(Error::new("it is not a call")),
            Err(fault) => return Err(Error::new(fault.to_string())),
        };
        if asked.retry {
            call.overlook_state();
        }
        let setting = CallContext::of(asked)?;
        if let Some(hook) = &asked.hook {
            self.close_gaps(hook)?;
        }
        let mut entry = Entry {
            call_sha256: Some(digest(&asked.frame)),
            server: setting.server().map(recordable),
            session: asked.hook.as_ref().map(|hook| recordable(&hook.session)),
            ..self.entry(Event::Decided, "")
        };
        match call.kind() {
            Kind::Tool => entry.tool = Some(recordable(call.name())),
            Kind::Prompt => entry.prompt = Some(recordable(call.name())),
            Kind::Resource => entry.resource = Some(recordable(&origin_of(call.name()))),
        }
        Ok(Case { asked: asked.clone(), call, setting, entry })
    }

    fn request<'a>(&'a self, case: &'a Case, analyser: &'a dyn Analyser) -> Request<'a> {
        Request { caller: &self.caller, setting: &case.setting, call: &case.call, analyser }
    }

    fn assess(&self, case: &Case) -> Result<Assessed<'_>> {
        let analyser =
            CallAnalyser::new(self, &case.call, &case.setting, case.asked.hook.as_ref())?;
        let assessment = self.policy.assess(self.request(case, &analyser));
        let report = analyser.finish()?;
        let writes_back = case.asked.writes_back || report.writes_back;
        Ok(Assessed { assessment, writes_back, facts: report.facts })
    }

    fn conclude(&self, case: &Case, assessment: Assessment, books: &Transaction) -> Result<Ruling> {
        let (mode, now) = (self.policy.mode(), books.now());
        let mut read = Labels::new();
        if assessment.depends_on_marks() {
            read = books.has_read(&self.caller, mode, now)?;
            if let Some(hook) = &case.asked.hook {
                read.extend(books.has_read(&self.reader(Some(&hook.session))?, mode, now)?);
            }
        }
        let ruling = assessment.conclude(&read, |draw| books.spent(draw, mode, now))?;
        if ruling.decision != Decision::Deny
            && case.call.kind() == Kind::Tool
            && let Some(why) = self.withholding(
                case.call.name(),
                case.asked.definition_sha256.as_deref(),
                &case.setting,
                books,
            )?
        {
            return Ok(Ruling { labels: ruling.labels, ..Ruling::plain(Decision::Deny, why) });
        }
        Ok(ruling)
    }

    /// Marks the caller, records a final ruling, and puts it as the enforcer needs it.
    fn deliver(
        &self,
        books: &mut Transaction,
        entry: Entry,
        ruling: Ruling,
    ) -> Result<rpc::Ruling> {
        let mut entry = ruled(entry, &ruling);
        // What is put to the user may go ahead unseen, so it counts as if it had.
        if ruling.decision.allows() || !entry.enforced || entry.event == Event::Asked {
            entry.marks = ruling.labels.into_iter().filter(|label| label.is_read()).collect();
            self.leave_marks(&entry, books)?;
        }
        let answer = super::hearing::ruling_of(&entry, books.record(entry.clone())?);
        Ok(if entry.enforced {
            rpc::Ruling { rewritten_frame: ruling.rewritten, changes: ruling.changes, ..answer }
        } else {
            rpc::Ruling { decision: rpc::Decision::Allow.into(), ..answer }
        })
    }

    fn is_met(&self, ruling: &Ruling, approved_by: &[Approver]) -> bool {
        docket::unmet(&ruling.demands, approved_by, Some(&self.policy)).next().is_none()
    }

    /// Under another policy the retry could be rewritten into something that nobody approved.
    fn retry_key(&self, Case { call, setting, .. }: &Case) -> [u8; 32] {
        let (caller, policy) = (self.caller.to_uri(), self.policy.sha256());
        let shared = format!("{caller} {policy} {} {}\n", setting.identity(), setting.values());
        Sha256::new_with_prefix(shared).chain_update(call.essence()).finalize().into()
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

    fn own_hold(&self, id: &str, books: &Transaction) -> Result<Option<Hold>> {
        Ok(books.hold(id)?.filter(|hold| hold.entry.caller == self.caller))
    }
}

/// A URI's scheme, and its host if that is a plain name. The rest is as private as any argument.
fn origin_of(uri: &str) -> String {
    let (scheme, rest) = uri.split_once(':').unwrap_or_default();
    let is_plain =
        |text: &str| text.bytes().all(|it| it.is_ascii_alphabetic() || b"+-._".contains(&it));
    let host = rest.strip_prefix("//").and_then(|rest| rest.split(['/', '?', '#']).next());
    match host {
        _ if scheme.is_empty()
            || !is_plain(&scheme.replace(|it: char| it.is_ascii_digit(), "")) =>
        {
            "…".into()
        }
        Some(host) if is_plain(host) && rest.len() == host.len() + 2 => uri.into(),
        Some(host) if is_plain(host) => format!("{scheme}://{host}/…"),
        Some(_) => format!("{scheme}://…"),
        None => format!("{scheme}:…"),
    }
}

fn digest(frame: &[u8]) -> String {
    hex::encode(Sha256::digest(frame))
}

/// Turns a ruling whose demands are met into an allowance.
fn lift(ruling: &mut Ruling, reason: &str) {
    let narrowed = ruling.rewritten.is_some();
    ruling.decision = if narrowed { Decision::AllowWithConstraints } else { Decision::Allow };
    ruling.reason = reason.into();
}

fn ruled(entry: Entry, ruling: &Ruling) -> Entry {
    let sent_sha256 = match &ruling.rewritten {
        Some(frame) if entry.enforced => Some(digest(frame)),
        None if entry.enforced && ruling.decision == Decision::Deny => None,
        _ => entry.call_sha256.clone(),
    };
    let sentences = std::iter::once(&ruling.reason).chain(&ruling.changes);
    let reason = sentences.map(String::as_str).collect::<Vec<_>>().join(" ");
    Entry { decision: ruling.decision, rule: ruling.rule.clone(), reason, sent_sha256, ..entry }
}
