//! Answers the policy's questions about one call, by asking an analyser process.

use std::borrow::Cow;
use std::cell::OnceCell;

use firewall_base::error::{Error, Result};
use firewall_protocol::analysis::history::{Fact, History};
use firewall_protocol::analysis::places::{CodingLists, Folders};
use firewall_protocol::analysis::{Analyser, Findings};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::Hook;
use firewall_wire::message::Call;
use firewall_wire::method::Kind;

use super::caller_context::CallerContext;
use crate::analyser::messages::{Query, Report, WriteBackCheck};

pub struct CallAnalyser<'a> {
    caller_context: &'a CallerContext,
    call: &'a Call,
    /// The session of a hook's call.
    session: Option<Caller>,
    /// Made at once for a hook's call, since its session learns from it whatever the rules ask.
    hook_report: Option<Report>,
    /// The policy cannot take an error, so it is kept for [`Self::finish`].
    failure: OnceCell<Error>,
}

impl<'a> CallAnalyser<'a> {
    pub fn new(
        caller_context: &'a CallerContext,
        call: &'a Call,
        call_context: &CallContext,
        hook: Option<&Hook>,
    ) -> Result<Self> {
        let session =
            hook.map(|hook| caller_context.session_caller(Some(&hook.session))).transpose()?;
        let mut analyser =
            Self { caller_context, call, session, hook_report: None, failure: OnceCell::new() };
        if let Some(session) = analyser.session.as_ref().filter(|_| call.kind() == Kind::Tool) {
            let check = WriteBackCheck {
                rules: caller_context.policy.server_policy(call_context).output,
                saw_edit: caller_context
                    .kernel
                    .transact(|transaction| transaction.remembers(session, &Fact::SawEdit))?,
            };
            let (folders, lists) = (Folders::of(call_context), caller_context.policy.lists());
            analyser.hook_report = Some(analyser.ask(call, &folders, lists, Some(check))?);
        }
        Ok(analyser)
    }

    /// The report on a hook's call, and an empty one for any other. It fails if any analysis did, and
    /// then what the policy concluded must be thrown away.
    pub fn finish(self) -> Result<Report> {
        self.failure.into_inner().map_or(Ok(self.hook_report.unwrap_or_default()), Err)
    }

    fn ask(
        &self,
        call: &Call,
        folders: &Folders,
        lists: &CodingLists,
        write_back: Option<WriteBackCheck>,
    ) -> Result<Report> {
        let kernel = &self.caller_context.kernel;
        let query = Query {
            frame: call.text().into(),
            folders: folders.clone(),
            lists: Some(Cow::Borrowed(lists)),
            write_back,
        };
        let history = || match &self.session {
            Some(session) => kernel.transact(|transaction| transaction.history(session)),
            None => Ok(History::default()),
        };
        match &self.caller_context.own_analyser {
            Some(own) => own.ask(&query, history()?),
            None => kernel.analysers.ask(query, self.caller_context.policy.sha256(), history),
        }
    }
}

impl Analyser for CallAnalyser<'_> {
    fn analyse(&self, call: &Call, folders: &Folders, lists: &CodingLists) -> Findings {
        if let Some(report) = self.hook_report.as_ref().filter(|_| std::ptr::eq(call, self.call)) {
            return report.findings.clone();
        }
        self.ask(call, folders, lists, None).map(|report| report.findings).unwrap_or_else(|error| {
            let _ = self.failure.set(error);
            Findings::default()
        })
    }
}
