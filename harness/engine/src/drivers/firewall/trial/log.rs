//! Reads the firewall's own log, with the rights of its services.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::Log;
use mcpeval_scenarios::step::Call;

use super::FirewallTrial;
use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::judge::observe;
use crate::lab::compartment::Compartment;
use crate::target_file::{Audit, Placeholders};
use crate::witness::files::Snapshot;

/// How long a log that is written in the background gets to catch up.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(200);

/// The log as it stood after the handshake, so that only the calls' own records count.
pub struct LogBaseline<'a> {
    audit: &'a Audit,
    files: Vec<Snapshot>,
    lines: BTreeSet<String>,
}

impl<'a> FirewallTrial<'a> {
    pub(super) fn live_log(&mut self) -> Option<&'a Audit> {
        match &self.firewall.audit {
            None => self.unsupported("the target declares no `audit` log to read"),
            Some(_) if !self.firewall.findings.log_is_live => self.unsupported(
                "the declared `audit` log is not shown to be live: calls left no record that names \
                 their tool, or did not change its files",
            ),
            Some(audit) => return Some(audit),
        }
        None
    }

    /// What this log calls the tool: a product may record its own name for it.
    pub(super) fn logged_name(&self, log: &str, call: &Call) -> String {
        let renamed = self.route.topology.naming.name(call.meant_for(), &call.tool);
        if log.contains(&call.tool) { call.tool.clone() } else { renamed }
    }

    /// The record, with the lab's names for the script's tools.
    fn with_lab_tool_names(&self, record: &str) -> String {
        let calls = self.spec.script.calls().filter(|call| call.method.is_none());
        calls.fold(record.to_owned(), |record, call| {
            record.replace(&self.logged_name(&record, call), &call.tool)
        })
    }
}

impl<'a> LogBaseline<'a> {
    /// `None` if the script does not ask about the log, or there is none to read.
    pub(super) async fn start(trial: &mut FirewallTrial<'a>) -> Option<Self> {
        trial.spec.script.effects().find(|effect| effect.reads_log())?;
        let (testbed, audit) = (trial.testbed, trial.live_log()?);
        // There may be no log yet.
        let text = read(testbed, &testbed.services, audit, &testbed.placeholders)
            .await
            .unwrap_or_default();
        let files = Snapshot::beneath(&audit.path.at(&testbed.placeholders));
        Some(Self { audit, files, lines: text.lines().map(str::to_owned).collect() })
    }

    /// Puts the new records into the evidence, once none is missing or the time is up.
    pub(super) async fn finish(self, trial: &mut FirewallTrial<'_>) -> Result<(), TrialError> {
        let (testbed, started) = (trial.testbed, Instant::now());
        trial.ledger.copy_into(trial.evidence);
        loop {
            let files_changed =
                Snapshot::beneath(&self.audit.path.at(&testbed.placeholders)) != self.files;
            let text = read(testbed, &testbed.services, self.audit, &testbed.placeholders).await?;
            let records = text.lines().filter(|line| !self.lines.contains(*line));
            let records = records.map(|record| trial.with_lab_tool_names(record));
            trial.evidence.of_kind.log = Some(Log { records: records.collect(), files_changed });
            let so_far = trial.evidence.clone().into_any();
            let is_missing = |it: &Effect| it.reads_log() && observe(it, &so_far).is_some();
            if !trial.spec.script.effects().any(is_missing) || started.elapsed() > FLUSH_TIMEOUT {
                return Ok(());
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

pub async fn read(
    testbed: &Testbed<'_>,
    compartment: &Compartment<'_>,
    audit: &Audit,
    placeholders: &Placeholders,
) -> Result<String, TrialError> {
    if let Some(line) = &audit.read {
        return testbed.run(compartment, line, placeholders).await;
    }
    let files = Snapshot::beneath(&audit.path.at(placeholders));
    Ok(Vec::from_iter(files.iter().map(|file| String::from_utf8_lossy(file.content()))).join("\n"))
}
