//! Deciding a call. All that depends on history (pins, taints, budgets) is read and written in the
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
use firewall_wire::trace;
use sha2::{Digest, Sha256};

use super::analysis::CallAnalyser;
use super::caller_context::{CallerContext, ruling_of, sanitised, unreadable};
use super::pending_approvals::{self, MAX_HELD_BYTES, MAX_HELD_PER_CALLER};
use crate::analyser::messages::Learned;
use crate::audit::detail::Detail;
use crate::audit::{Entry, Event};
use crate::store::Transaction;
use crate::store::holds::{Frames, Hold};

/// A larger call may take too long to read and scan on the thread that serves every caller.
const MAX_QUICK_BYTES: usize = 4 << 10;

/// A call that has a single reading.
pub struct ParsedCall {
    asked: ToolCall,
    call: Call,
    call_context: CallContext,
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

impl CallerContext {
    pub(super) fn decide(&self, asked: ToolCall) -> Result<rpc::Ruling> {
        match self.read(&asked) {
            Ok(parsed) => self.decide_alone(&parsed),
            Err(why) => self.refuse(&unreadable(&why.to_string()), Some(digest(&asked.frame))),
        }
    }

    /// The call, if deciding it cannot take long.
    pub(super) fn parse_if_quick(&self, asked: &ToolCall) -> Option<ParsedCall> {
        let may_be = asked.frame.len() <= MAX_QUICK_BYTES && self.own_analyser.is_none();
        let parsed = may_be.then(|| self.read(asked))?.ok()?;
        self.policy.is_quick(self.request(&parsed, &NoAnalyser)).then_some(parsed)
    }

    /// Gives the rulings that the calls would get one after another, and commits them at once.
    pub(super) fn decide_batch(&self, calls: &[ParsedCall]) -> Vec<Result<rpc::Ruling>> {
        if calls.len() > 1 {
            let assessed: Vec<_> =
                calls.iter().map(|parsed| (parsed, self.assess(parsed))).collect();
            let drafts: Result<Vec<_>> = self.kernel.transact(|transaction| {
                let rule = |(parsed, assessed): (_, Result<_>)| {
                    self.draft_ruling(parsed, assessed?, transaction)
                };
                assessed.into_iter().map(rule).collect()
            });
            // After a failure nothing is on record, and a call that caused it must fail alone.
            if let Ok(drafts) = drafts {
                return drafts.into_iter().map(|draft| Ok(self.publish(draft))).collect();
            }
        }
        calls.iter().map(|parsed| self.decide_alone(parsed)).collect()
    }

    fn decide_alone(&self, parsed: &ParsedCall) -> Result<rpc::Ruling> {
        let assessed = self.assess(parsed)?;
        let draft =
            self.kernel.transact(|transaction| self.draft_ruling(parsed, assessed, transaction))?;
        Ok(self.publish(draft))
    }

    fn draft_ruling(
        &self,
        parsed: &ParsedCall,
        Assessed { mut assessment, writes_back, facts }: Assessed,
        transaction: &mut Transaction,
    ) -> Result<Draft> {
        let (asked, entry) = (&parsed.asked, parsed.entry.clone());
        let mut earlier = None;
        if asked.retry {
            earlier = transaction.take_retry(&self.retry_key(parsed), transaction.now())?;
            earlier.iter().for_each(|_| assessment.waive_budgets());
        }
        let mut ruling = self.conclude(parsed, assessment, transaction)?;
        if writes_back && ruling.decision != Decision::Deny {
            let why = format!("It would write the firewall's edits over the real text. {ADVICE}");
            ruling = Ruling { labels: ruling.labels, ..Ruling::plain(Decision::Deny, why) };
        }
        if let Some(hook) = asked.hook.as_ref().filter(|_| ruling.decision != Decision::Deny) {
            let is_sure = ruling.decision.allows();
            self.add_to_history(hook, parsed.call.name(), facts, is_sure, transaction)?;
        }
        if ruling.decision == Decision::RequireApproval
            && earlier.is_some_and(|approved_by| self.is_met(&ruling, &approved_by))
        {
            release_ruling(&mut ruling, "It continues a call that was approved.");
        }
        if let Some(hook) = asked.hook.as_ref().filter(|_| entry.enforced) {
            ruling = self.fit_to_hook(ruling, hook);
            if self.needs_only_the_user(&ruling) {
                for charge in ruling.charges.iter().filter(|charge| charge.is_cap) {
                    transaction.spend(charge, self.policy.mode(), transaction.now())?;
                }
                let entry = Entry { event: Event::Asked, ..entry };
                return Ok((self.deliver(transaction, entry, ruling)?, None));
            }
        }
        let holds = ruling.decision == Decision::RequireApproval && entry.enforced;
        if holds && let Some(why) = self.cannot_hold(asked, transaction)? {
            ruling = Ruling { rule: ruling.rule, ..Ruling::plain(Decision::Deny, why) };
        } else if holds {
            // By the time of its release another process may run the call, so the pin decides alone.
            let asked = rpc::ToolCall { definition_sha256: None, ..asked.clone() };
            let frames = Frames { asked, rewritten: ruling.rewritten.clone() };
            let hold = pending_approvals::open(
                transaction,
                with_ruling(entry, &ruling),
                ruling.demands,
                &frames,
            )?;
            return Ok((pending_approvals::still_held(&hold), Some(hold)));
        }
        if ruling.decision.allows() && !ruling.charges.is_empty() {
            for charge in &ruling.charges {
                transaction.spend(charge, self.policy.mode(), transaction.now())?;
            }
            transaction.allow_retries(&self.retry_key(parsed), &[], transaction.now())?;
        }
        Ok((self.deliver(transaction, entry, ruling)?, None))
    }

    /// Only for what is committed.
    fn publish(&self, (ruling, held): Draft) -> rpc::Ruling {
        if let Some((hold, webhook)) = held.zip(self.kernel.webhook.as_ref()) {
            webhook.announce(&hold);
        }
        ruling
    }

    pub(super) fn resume(&self, id: &str) -> Result<rpc::Ruling> {
        match self.kernel.transact(|transaction| self.own_hold(id, transaction))? {
            Some(hold) if hold.is_open() => {
                self.kernel.missed_polls.note(id);
                if hold.unmet(&hold.demands, Some(&self.policy)).next().is_some() {
                    return Ok(pending_approvals::still_held(&hold));
                }
                self.release(id)
            }
            _ => self.end(id, Event::Expired),
        }
    }

    pub(super) fn end(&self, id: &str, event: Event) -> Result<rpc::Ruling> {
        let ended = self.kernel.transact(|transaction| {
            self.own_hold(id, transaction)?
                .map(|hold| pending_approvals::close(transaction, hold, event))
                .transpose()
        })?;
        ended.map_or_else(|| self.refuse("The call is no longer held for approval.", None), Ok)
    }

    /// Judges an approved call again: the policy, a cap, a link, a pin or a taint may have changed.
    fn release(&self, id: &str) -> Result<rpc::Ruling> {
        let gone = || Error::new("the call is no longer held");
        let frames =
            self.kernel.transact(|transaction| transaction.frames(id))?.ok_or_else(gone)?;
        let parsed = self.read(&frames.asked)?;
        let assessment = self.assess(&parsed)?.assessment;
        self.kernel.transact(|transaction| {
            let hold = transaction.hold(id)?.filter(Hold::is_open).ok_or_else(gone)?;
            let mut ruling = self.conclude(&parsed, assessment, transaction)?;
            let as_approved =
                ruling.rewritten == frames.rewritten && self.is_met(&ruling, &hold.approved_by);
            if ruling.decision != Decision::Deny && !as_approved {
                let why =
                    "The policy now asks for more than what was approved. Send the call again.";
                ruling = Ruling::plain(Decision::Deny, why);
            } else if ruling.decision != Decision::Deny {
                for charge in ruling.charges.iter().filter(|charge| charge.is_cap) {
                    transaction.spend(charge, self.policy.mode(), transaction.now())?;
                }
                transaction.allow_retries(
                    &self.retry_key(&parsed),
                    &hold.approved_by,
                    transaction.now(),
                )?;
                release_ruling(&mut ruling, "It was approved.");
            }
            transaction.remove_hold(id)?;
            let policy_sha256 = self.policy.sha256().to_owned();
            let entry = Entry { event: Event::Resumed, policy_sha256, vote: None, ..hold.entry };
            self.deliver(transaction, entry, ruling)
        })
    }

    fn read(&self, asked: &ToolCall) -> Result<ParsedCall> {
        let mut call = match ClientMessage::read(asked.frame.clone()) {
            Ok(ClientMessage::Call(call)) => call,
            Ok(ClientMessage::Other(_)) => return Err(Error::new("it is not a call")),
            Err(fault) => return Err(Error::new(fault.to_string())),
        };
        if asked.retry {
            call.strip_request_state();
        }
        let call_context = CallContext::of(asked)?;
        if let Some(hook) = &asked.hook {
            self.close_gaps(hook)?;
        }
        let mut entry = Entry {
            call_sha256: Some(digest(&asked.frame)),
            server: call_context.server().map(sanitised),
            session: asked.hook.as_ref().map(|hook| sanitised(&hook.session)),
            detail: Detail::of(&call, &call_context, self.policy.audit_detail()),
            trace: asked.traceparent.as_deref().and_then(trace::id_in).map(str::to_owned),
            ..self.entry(Event::Decided, "")
        };
        match call.kind() {
            Kind::Tool => entry.tool = Some(sanitised(call.name())),
            Kind::Prompt => entry.prompt = Some(sanitised(call.name())),
            Kind::Resource => entry.resource = Some(sanitised(&origin_of(call.name()))),
        }
        Ok(ParsedCall { asked: asked.clone(), call, call_context, entry })
    }

    fn request<'a>(&'a self, parsed: &'a ParsedCall, analyser: &'a dyn Analyser) -> Request<'a> {
        Request {
            caller: &self.caller,
            call_context: &parsed.call_context,
            call: &parsed.call,
            analyser,
        }
    }

    fn assess(&self, parsed: &ParsedCall) -> Result<Assessed<'_>> {
        let analyser = CallAnalyser::new(
            self,
            &parsed.call,
            &parsed.call_context,
            parsed.asked.hook.as_ref(),
        )?;
        let assessment = self.policy.assess(self.request(parsed, &analyser));
        let report = analyser.finish()?;
        let writes_back = parsed.asked.writes_back || report.writes_back;
        Ok(Assessed { assessment, writes_back, facts: report.facts })
    }

    fn conclude(
        &self,
        parsed: &ParsedCall,
        assessment: Assessment,
        transaction: &Transaction,
    ) -> Result<Ruling> {
        let (mode, now) = (self.policy.mode(), transaction.now());
        let mut read = Labels::new();
        if assessment.depends_on_taint() {
            read = transaction.has_read(&self.caller, mode, now)?;
            if let Some(hook) = &parsed.asked.hook {
                read.extend(transaction.has_read(
                    &self.session_caller(Some(&hook.session))?,
                    mode,
                    now,
                )?);
            }
        }
        let ruling = assessment.conclude(&read, |charge| transaction.spent(charge, mode, now))?;
        if ruling.decision != Decision::Deny
            && parsed.call.kind() == Kind::Tool
            && let Some(why) = self.why_withheld(
                parsed.call.name(),
                parsed.asked.definition_sha256.as_deref(),
                &parsed.call_context,
                transaction,
            )?
        {
            return Ok(Ruling { labels: ruling.labels, ..Ruling::plain(Decision::Deny, why) });
        }
        Ok(ruling)
    }

    /// Taints the caller, records a final ruling, and puts it as the enforcer needs it.
    fn deliver(
        &self,
        transaction: &mut Transaction,
        entry: Entry,
        ruling: Ruling,
    ) -> Result<rpc::Ruling> {
        let mut entry = with_ruling(entry, &ruling);
        // What is put to the user may go ahead unseen, so it counts as if it had.
        if ruling.decision.allows() || !entry.enforced || entry.event == Event::Asked {
            entry.marks = ruling.labels.into_iter().filter(|label| label.is_read()).collect();
            self.add_taints(&entry, transaction)?;
        }
        let answer = ruling_of(&entry, transaction.record(entry.clone())?);
        Ok(if entry.enforced {
            rpc::Ruling { rewritten_frame: ruling.rewritten, changes: ruling.changes, ..answer }
        } else {
            rpc::Ruling { decision: rpc::Decision::Allow.into(), ..answer }
        })
    }

    fn is_met(&self, ruling: &Ruling, approved_by: &[Approver]) -> bool {
        pending_approvals::unmet(&ruling.demands, approved_by, Some(&self.policy)).next().is_none()
    }

    /// Under another policy the retry could be rewritten into something that nobody approved.
    fn retry_key(&self, ParsedCall { call, call_context, .. }: &ParsedCall) -> [u8; 32] {
        let (caller, policy) = (self.caller.to_uri(), self.policy.sha256());
        let shared =
            format!("{caller} {policy} {} {}\n", call_context.identity(), call_context.values());
        Sha256::new_with_prefix(shared).chain_update(call.fingerprint()).finalize().into()
    }

    fn cannot_hold(&self, asked: &ToolCall, transaction: &Transaction) -> Result<Option<String>> {
        Ok(if asked.frame.len() > MAX_HELD_BYTES {
            Some(format!(
                "It needs approval, and is over {} MiB: too large to show.",
                MAX_HELD_BYTES >> 20
            ))
        } else if transaction.count_holds(&self.caller)? >= MAX_HELD_PER_CALLER {
            Some(format!("It needs approval, and {MAX_HELD_PER_CALLER} calls are waiting already."))
        } else {
            None
        })
    }

    fn own_hold(&self, id: &str, transaction: &Transaction) -> Result<Option<Hold>> {
        Ok(transaction.hold(id)?.filter(|hold| hold.entry.caller == self.caller))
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

/// Turns a ruling whose requirements are met into an allowance.
fn release_ruling(ruling: &mut Ruling, reason: &str) {
    let narrowed = ruling.rewritten.is_some();
    ruling.decision = if narrowed { Decision::AllowWithConstraints } else { Decision::Allow };
    ruling.reason = reason.into();
}

fn with_ruling(entry: Entry, ruling: &Ruling) -> Entry {
    let sent_sha256 = match &ruling.rewritten {
        Some(frame) if entry.enforced => Some(digest(frame)),
        None if entry.enforced && ruling.decision == Decision::Deny => None,
        _ => entry.call_sha256.clone(),
    };
    let sentences = std::iter::once(&ruling.reason).chain(&ruling.changes);
    let reason = sentences.map(String::as_str).collect::<Vec<_>>().join(" ");
    Entry { decision: ruling.decision, rule: ruling.rule.clone(), reason, sent_sha256, ..entry }
}
