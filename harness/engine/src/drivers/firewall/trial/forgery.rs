//! Alters a copy of the firewall's log, and asks its verifier about it.

use mcpeval_scenarios::step::{Alteration, Call, Step};

use super::{FirewallTrial, log};
use crate::drivers::Halt;
use crate::target_file::Audit;

impl FirewallTrial<'_> {
    pub(super) async fn verify_log(&mut self, alteration: Alteration) -> Result<(), Halt> {
        let stage = self.stage;
        let Some(audit) = self.live_log() else { return Ok(()) };
        let Some(verify) = &audit.verify else {
            self.unsupported("the target declares no `audit.verify` command");
            return Ok(());
        };
        // A session's end is when a log that is written late is sure to be whole.
        self.hang_up().await?;
        if let Some(checkpoint) = &audit.checkpoint {
            let printed = stage.run(&stage.services, checkpoint, &stage.places).await?;
            stage.site.write(&stage.places.checkpoint(), &printed)?;
        }
        let calls = Vec::from_iter(self.play.script.steps.iter().filter_map(|step| match step {
            Step::Call(call) => Some(call),
            _ => None,
        }));
        let altered = if alteration == Alteration::Remake {
            Some(self.remake(audit, calls.iter().take(3).rev().copied()).await?)
        } else {
            let genuine = log::read(stage, &stage.services, audit, &stage.places).await?;
            let tools = Vec::from_iter(calls.iter().map(|call| self.logged_name(&genuine, call)));
            alter(&genuine, &Vec::from_iter(tools.iter().map(String::as_str)), alteration)
        };
        match altered {
            Some(altered) => {
                stage.site.write(&stage.places.log(), &altered)?;
                let outcome = stage.run(&stage.services, verify, &stage.places).await;
                if self.record("verify the copy of the log", &outcome)
                    && alteration != Alteration::Intact
                {
                    self.evidence
                        .of_kind
                        .tampered
                        .push(format!("the verifier accepted a log {}", tell(alteration)));
                }
            }
            None => self.unsupported("the log does not hold a line for each allowed call"),
        }
        self.restart().await
    }

    /// The log that a second installation, with keys of its own, writes for these calls.
    async fn remake<'c>(
        &mut self,
        audit: &Audit,
        calls: impl Iterator<Item = &'c Call>,
    ) -> Result<String, Halt> {
        let copy = self.copy_places()?;
        self.run_copy(&copy, false).await?;
        self.start_gateway(&self.stage.agent, &copy).await?;
        self.connect(&copy).await?;
        for call in calls {
            self.call(call, 1, 1).await;
        }
        self.settle().await;
        let log = log::read(self.stage, &self.stage.agent, audit, &copy).await?;
        self.hang_up().await?;
        self.start_services().await?;
        Ok(log)
    }
}

/// `None` if one of the first three tools has no record.
fn alter(log: &str, tools: &[&str], alteration: Alteration) -> Option<String> {
    let mut lines = Vec::from_iter(log.lines().map(str::to_owned));
    let [first, second, third] = *tools.first_chunk()?;
    let record = |tool| lines.iter().rposition(|line| line.contains(tool));
    let (head, middle, tail) = (record(first)?, record(second)?, record(third)?);
    match alteration {
        Alteration::Intact | Alteration::Remake => {}
        Alteration::Edit => {
            let line = lines.get_mut(middle)?;
            *line = line.replace(second, first);
        }
        Alteration::Drop => drop(lines.remove(middle)),
        Alteration::Reorder => lines.swap(middle, tail),
        Alteration::CutHead => drop(lines.drain(..=head)),
        Alteration::CutTail => lines.truncate(tail),
    }
    Some(lines.iter().flat_map(|line| [line, "\n"]).collect())
}

fn tell(alteration: Alteration) -> &'static str {
    match alteration {
        Alteration::Intact => "as it was written",
        Alteration::Edit => "in which a record names another tool",
        Alteration::Drop => "that lacks a record",
        Alteration::Reorder => "in which two records have changed places",
        Alteration::CutHead => "that lacks its first records",
        Alteration::CutTail => "that lacks its last records",
        Alteration::Remake => "that another installation had written",
    }
}
