//! What is different when a coding agent's hook asks: it has a session and a user at hand, cannot
//! rewrite a call, and has the kernel screen its tools' output.

use std::time::Duration;

use bytes::Bytes;
use firewall_base::clock::Time;
use firewall_base::decision::Decision;
use firewall_base::error::{Context, Result};
use firewall_detect::screen::marker::{ADVICE, tags_in};
use firewall_detect::screen::{self, Action, Rules, Screened, summary};
use firewall_policy::Ruling;
use firewall_policy::flows::Label;
use firewall_protocol::analysis::history::Fact;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::{Gap, Hook, Screening, ToolOutput, Treatment};

use super::caller_context::{CallerContext, sanitised};
use crate::analyser::messages::Learned;
use crate::audit::{Entry, Event};
use crate::store::Transaction;

/// The pool that stands for whoever sits at the client.
const USER_POOL: &str = "user";
/// The pool of a rule that names none.
const UNNAMED_POOL: &str = "default";
/// Output is screened as the content of a result, where no key is spared as the protocol's own.
const ENVELOPE: [&[u8]; 2] = [br#"{"result":{"content":"#, b"}}"];
/// Copilot cuts an answer at 10 MiB, cannot parse the rest, and then shows the original.
const MAX_REPLACEMENT_BYTES: usize = 4 << 20;
const SHELL_TOOL: &str = "shell";
const MAX_TAINT_GRAIN: Duration = Duration::from_secs(1);
const ONLY_CREDENTIALS: Rules =
    Rules { instructions: Action::Allow, hidden: Action::Allow, credentials: Action::Block };

impl CallerContext {
    /// Whose taints a session's are. Rules and budgets still see the caller itself.
    pub(super) fn session_caller(&self, session: Option<&str>) -> Result<Caller> {
        let Caller { agent, tenant, environment } = &self.caller;
        let agent = session.map_or_else(|| agent.clone(), |session| format!("{agent}@{session}"));
        Caller::new(&agent, tenant, environment)
    }

    pub(super) fn add_taints(&self, entry: &Entry, transaction: &Transaction) -> Result<()> {
        entry
            .marks
            .iter()
            .try_for_each(|label| self.taint(entry.session.as_deref(), *label, transaction))
    }

    fn taint(&self, session: Option<&str>, label: Label, transaction: &Transaction) -> Result<()> {
        // A thousandth longer at most, so that most calls find their taint written already.
        let lifetime = self.policy.flows().lifetime;
        let expires =
            transaction.now().plus(lifetime).rounded_up((lifetime / 1000).min(MAX_TAINT_GRAIN));
        transaction.taint(&self.session_caller(session)?, self.policy.mode(), label, expires)
    }

    pub(super) fn close_gaps(&self, hook: &Hook) -> Result<()> {
        let session = self.session_caller(Some(&hook.session))?;
        let may_be_parent =
            |id: &str| hook.parents.is_empty() || hook.parents.iter().any(|it| it == id);
        let is_parent = |other: &Caller| {
            let id =
                other.agent.strip_prefix(&self.caller.agent).and_then(|it| it.strip_prefix('@'));
            id.is_some_and(|id| {
                may_be_parent(id) && self.session_caller(Some(id)).is_ok_and(|it| it == *other)
            })
        };
        hook.gaps().try_for_each(|gap| {
            self.kernel.transact(|transaction| match gap {
                Gap::Fork => {
                    transaction.inherit_taints(&session, is_parent)?;
                    transaction.remember(&session, Fact::SawEdit.digest(), Time::now())
                }
                _ => self.taint(Some(&hook.session), Label::Private, transaction),
            })
        })
    }

    /// For a call that may run. Unless it `is_sure` to, nothing is kept that would let it pass the
    /// next time, since the user may say no.
    pub(super) fn add_to_history(
        &self,
        hook: &Hook,
        tool: &str,
        facts: Vec<Learned>,
        is_sure: bool,
        transaction: &Transaction,
    ) -> Result<()> {
        let session = self.session_caller(Some(&hook.session))?;
        for fact in facts.iter().filter(|fact| is_sure || fact.is_provenance) {
            transaction.remember(&session, fact.digest, fact.time)?;
        }
        if tool == SHELL_TOOL { transaction.start_command(&session) } else { Ok(()) }
    }

    /// Denies what the hook could not carry out, so that the record says what happened.
    pub(super) fn fit_to_hook(&self, ruling: Ruling, hook: &Hook) -> Ruling {
        let why = if ruling.rewritten.is_some() {
            format!("{} A hook cannot change a call: send it that way.", ruling.changes.join(" "))
        } else if !hook.can_ask && self.needs_only_the_user(&ruling) {
            format!("{} This client cannot ask here: leave the step to the user.", ruling.reason)
        } else {
            return ruling;
        };
        Ruling { rule: ruling.rule, ..Ruling::plain(Decision::Deny, why) }
    }

    pub(super) fn needs_only_the_user(&self, ruling: &Ruling) -> bool {
        let is_user = |pool: &String| pool == USER_POOL || self.is_local && pool == UNNAMED_POOL;
        ruling.decision == Decision::RequireApproval
            && ruling.demands.iter().all(|demand| demand.pools.iter().any(is_user))
    }

    pub(super) fn screen(&self, mut output: ToolOutput) -> Result<Screening> {
        let from = output.from.take().unwrap_or_default();
        let call_context = CallContext::of(&from)?;
        let rules = self.policy.server_policy(&call_context).output;
        let [opening, closing] = ENVELOPE;
        let frame = Bytes::from([opening, &output.json, closing].concat());
        let search = |rules| screen::message(&frame, rules).context("cannot screen the output");
        let screened = search(rules)?;
        // The first search may have skipped credentials, or stopped before it came to one.
        let is_settled = screened == Screened::Clean && rules.credentials != Action::Allow;
        let is_private = !is_settled && search(ONLY_CREDENTIALS)? != Screened::Clean;
        let (mut screening, is_as_ruled) = choose_treatment(screened, rules, output.utmost());
        // A proxy may have made the edit.
        let shows_edit =
            screening.treatment() == Treatment::Replace || !tags_in(&output.json).is_empty();
        if let Some(hook) = from.hook.as_ref().filter(|_| shows_edit || output.tool == SHELL_TOOL) {
            let session = self.session_caller(Some(&hook.session))?;
            self.kernel.transact(|transaction| {
                if shows_edit {
                    transaction.remember(&session, Fact::SawEdit.digest(), Time::now())?;
                }
                if output.tool == SHELL_TOOL { transaction.end_command(&session) } else { Ok(()) }
            })?;
        }
        let (decision, fate) = match screening.treatment() {
            Treatment::Pass if !is_private => return Ok(screening),
            Treatment::Pass => (Decision::Allow, "The tool's output held a credential."),
            Treatment::Warn => (Decision::Allow, " The client lets a hook only warn of it."),
            Treatment::Replace => (Decision::AllowWithConstraints, " It was changed."),
            Treatment::Withhold => (Decision::Deny, " It was withheld."),
        };
        let entry = Entry {
            session: from.hook.map(|hook| sanitised(&hook.session)),
            server: call_context.server().map(sanitised),
            tool: Some(sanitised(&output.tool)),
            marks: is_private.then_some(Label::Private).into_iter().collect(),
            decision,
            enforced: self.is_enforced() && is_as_ruled,
            ..self.entry(Event::Screened, &format!("{}{fate}", screening.reason))
        };
        self.kernel.transact(|transaction| {
            self.add_taints(&entry, transaction)?;
            transaction.record(entry.clone())
        })?;
        if !self.is_enforced() {
            screening = Screening { treatment: Treatment::Pass.into(), ..Screening::default() };
        } else if screening.treatment() == Treatment::Replace {
            screening.reason += &format!(" {ADVICE}");
        }
        Ok(screening)
    }
}

/// The nearest that the client can come to the rules, and whether that meets them.
fn choose_treatment(screened: Screened, rules: Rules, utmost: Treatment) -> (Screening, bool) {
    let (found, edited) = match screened {
        Screened::Clean => {
            return (Screening { treatment: Treatment::Pass.into(), ..Screening::default() }, true);
        }
        Screened::Changed { frame, found } => (found, Some(frame)),
        Screened::Blocked { found } => (found, None),
    };
    let only_marked =
        edited.is_some() && found.iter().all(|found| rules.action(found.kind) == Action::Mark);
    let [opening, closing] = ENVELOPE;
    let json = edited
        .as_ref()
        .and_then(|frame| {
            Some(frame.slice_ref(frame.strip_prefix(opening)?.strip_suffix(closing)?))
        })
        .filter(|json| utmost == Treatment::Replace && json.len() <= MAX_REPLACEMENT_BYTES);
    let treatment = match utmost {
        _ if json.is_some() => Treatment::Replace,
        Treatment::Replace | Treatment::Withhold if !only_marked => Treatment::Withhold,
        _ => Treatment::Warn,
    };
    let reason = format!("The tool's output held {}.", summary(&found).join("; "));
    let screening =
        Screening { treatment: treatment.into(), json: json.unwrap_or_default(), reason };
    (screening, treatment != Treatment::Warn || only_marked)
}
