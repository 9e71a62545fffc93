//! The work that is measured.
//!
//! Each function does its setting up, and returns the work to be timed. That says whether it came to
//! the ordinary end, so that a benchmark cannot time an early refusal by mistake.

use std::path::Path;

use bytes::Bytes;
use firewall_base::decision::Decision;
use firewall_base::error::{Context, Result};
use firewall_detect::inspect::credential;
use firewall_detect::screen::{self, Rules, Screened};
use firewall_kernel::audit::{Entry, Event};
use firewall_kernel::store::{Durability, Store};
use firewall_policy::{Policy, Request};
use firewall_protocol::analysis::NoAnalyser;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_protocol::state::State;
use firewall_wire::message::{Call, ClientMessage};
use firewall_wire::server_message::ServerMessage;

pub fn reading_call(frame: String) -> impl Fn() -> bool {
    let frame = Bytes::from(frame);
    move || matches!(ClientMessage::read(frame.clone()), Ok(ClientMessage::Call(_)))
}

pub fn reading_result(frame: String) -> impl Fn() -> bool {
    move || ServerMessage::read(frame.as_bytes()).is_ok()
}

pub fn screening(frame: String) -> impl Fn() -> bool {
    let frame = Bytes::from(frame);
    move || screen::message(&frame, Rules::default()) == Ok(Screened::Clean)
}

pub fn seeking_credentials(text: String) -> impl Fn() -> bool {
    move || credential::in_text(text.clone().into()) == Some(false)
}

/// For a caller with no history.
pub fn deciding(policy: &str, params: &str) -> Result<impl Fn() -> bool + use<>> {
    let policy = Policy::parse(policy)?;
    let call = Call::with_params(params).context("cannot read the call")?;
    let (caller, call_context) = (caller()?, CallContext::new(None, &Default::default())?);
    Ok(move || {
        let assessment = policy.assess(Request {
            caller: &caller,
            call_context: &call_context,
            call: &call,
            analyser: &NoAnalyser,
        });
        let ruling = assessment.conclude(&Default::default(), |_| Ok(Default::default()));
        ruling.is_ok_and(|ruling| ruling.decision.allows())
    })
}

/// The work signs so many records, and commits them at once.
pub fn recording(folder: &Path) -> Result<impl FnMut(usize) -> bool + use<>> {
    let mut store = Store::open(&State::open(folder)?, Durability::Crash)?;
    let digest = "0".repeat(64);
    let entry = Entry {
        tool: Some("search".into()),
        rule: Some("reading".into()),
        call_sha256: Some(digest.clone()),
        sent_sha256: Some(digest.clone()),
        policy_sha256: digest,
        ..Entry::new(Event::Decided, caller()?, Decision::Allow, "Rule `reading` allows it.")
    };
    Ok(move |count| {
        let mut entries = std::iter::repeat_n(&entry, count).cloned();
        store
            .transact(|transaction| entries.try_for_each(|it| transaction.record(it).map(drop)))
            .is_ok()
    })
}

fn caller() -> Result<Caller> {
    Caller::new("agent", "tenant", "production")
}
