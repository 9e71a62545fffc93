//! `audit summary`: how many calls each rule decided, and how each caller fared.

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::Args;
use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_kernel::audit::{Entry, Event};
use serde::Serialize;

use super::listing;
use super::selection::Selection;
use crate::cli::output::{counted, say, say_json};

const NO_RULE: &str = "(no rule)";

#[derive(Debug, Args)]
pub struct SummaryArgs {
    #[command(flatten)]
    selection: Selection,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Summary {
    /// Each counts once, by its first decision.
    calls: u64,
    /// Those of them that were decided in shadow mode.
    not_enforced: u64,
    by_rule: BTreeMap<String, Counts>,
    by_caller: BTreeMap<String, Counts>,
    other_events: BTreeMap<String, u64>,
}

#[derive(Default, Serialize)]
struct Counts {
    allowed: u64,
    held: u64,
    denied: u64,
}

impl SummaryArgs {
    pub fn run(self) -> Result<ExitCode> {
        let mut summary = Summary::default();
        let status = self.selection.each(|_, record| {
            summary.add(&record.entry);
            Ok(true)
        })?;
        if self.json { say_json(&summary).map(drop) } else { summary.print() }.map(|()| status)
    }
}

impl Summary {
    fn add(&mut self, entry: &Entry) {
        if !matches!(entry.event, Event::Decided | Event::Held | Event::Asked) {
            *self.other_events.entry(entry.event.word()).or_default() += 1;
            return;
        }
        self.calls += 1;
        self.not_enforced += u64::from(!entry.enforced);
        let rule = entry.rule.clone().unwrap_or_else(|| NO_RULE.into());
        let caller = listing::caller(&entry.caller);
        for counts in
            [self.by_rule.entry(rule).or_default(), self.by_caller.entry(caller).or_default()]
        {
            *match entry.decision {
                Decision::Allow | Decision::AllowWithConstraints => &mut counts.allowed,
                Decision::RequireApproval => &mut counts.held,
                Decision::Deny => &mut counts.denied,
            } += 1;
        }
    }

    fn print(&self) -> Result<()> {
        say(counted(self.calls, "call"))?;
        if self.not_enforced > 0 {
            say(format_args!("{} in shadow mode, which stops nothing", self.not_enforced))?;
        }
        for (title, table) in [("rule", &self.by_rule), ("caller", &self.by_caller)] {
            let mut rows = Vec::from_iter(table);
            rows.sort_by_key(|(_, it)| std::cmp::Reverse((it.denied + it.held, it.allowed)));
            if !rows.is_empty() {
                say("")?;
                say(format_args!("{:>8}  {:>8}  {:>8}  {title}", "allowed", "held", "denied"))?;
            }
            for (name, Counts { allowed, held, denied }) in rows {
                say(format_args!("{allowed:>8}  {held:>8}  {denied:>8}  {name}"))?;
            }
        }
        if !self.other_events.is_empty() {
            say("")?;
            say(format_args!("{:>8}  other event", "records"))?;
        }
        self.other_events
            .iter()
            .try_for_each(|(event, count)| say(format_args!("{count:>8}  {event}")).map(drop))
    }
}
