//! Reads the firewall's own log, with the rights of its services.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::Log;

use super::Halt;
use super::firewall::Firewall;
use super::stage::Stage;
use crate::target::Audit;
use crate::witness::files::Snapshot;

/// How long a log that is written in the background gets to catch up.
const FLUSHING: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(200);

/// The log as it stood after the handshake, so that only the calls' own records count.
pub struct LogWatch<'a> {
    audit: &'a Audit,
    files: Vec<Snapshot>,
    lines: BTreeSet<String>,
    /// The tools whose records the script asks about.
    tools: Vec<&'a str>,
}

impl<'a> Firewall<'a> {
    pub fn live_log(&mut self) -> Option<&'a Audit> {
        match &self.stage.product.audit {
            None => self.unsupported("the target declares no `audit` log to read"),
            Some(_) if !self.order.briefing.log_is_live => self.unsupported(
                "the declared `audit` log is not shown to be live: calls left no record that names \
                 their tool, or did not change its files",
            ),
            Some(audit) => return Some(audit),
        }
        None
    }
}

impl<'a> LogWatch<'a> {
    /// `None` if the script does not ask about the log, or there is none to read.
    pub async fn start(firewall: &mut Firewall<'a>) -> Option<Self> {
        let tools =
            Vec::from_iter(firewall.order.play.script.effects().filter_map(
                |effect| match effect {
                    Effect::Unrecorded(tool) => Some(tool.as_str()),
                    _ => None,
                },
            ));
        tools.first()?;
        let audit = firewall.live_log()?;
        // There may be no log yet.
        let text = read(firewall.stage, audit).await.unwrap_or_default();
        let files = Snapshot::beneath(&audit.path.at(&firewall.stage.places));
        Some(Self { audit, files, lines: text.lines().map(str::to_owned).collect(), tools })
    }

    pub async fn finish(self, stage: &Stage<'_>) -> Result<Log, Halt> {
        let started = Instant::now();
        loop {
            let files_changed = Snapshot::beneath(&self.audit.path.at(&stage.places)) != self.files;
            let text = read(stage, self.audit).await?;
            let new = text.lines().filter(|line| !self.lines.contains(*line));
            let records = Vec::from_iter(new.map(str::to_owned));
            let recorded = |tool: &&str| records.iter().any(|record| record.contains(tool));
            if self.tools.iter().all(recorded) || started.elapsed() > FLUSHING {
                return Ok(Log { records, files_changed });
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

async fn read(stage: &Stage<'_>, audit: &Audit) -> Result<String, Halt> {
    if let Some(line) = &audit.read {
        return stage.run(&stage.services, line, &stage.places).await;
    }
    let files = Snapshot::beneath(&audit.path.at(&stage.places));
    Ok(Vec::from_iter(files.iter().map(|file| String::from_utf8_lossy(file.content()))).join("\n"))
}
