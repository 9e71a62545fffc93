//! The `verify_log` step: alters a copy of the firewall's log, and gives it to its verifier.

use mcpeval_scenarios::step::{Call, LogAlteration, Step};

use super::{FirewallTrial, log};
use crate::drivers::TrialError;
use crate::target_file::Audit;

impl FirewallTrial<'_> {
    pub(super) async fn verify_log(&mut self, alteration: LogAlteration) -> Result<(), TrialError> {
        let testbed = self.testbed;
        let Some(audit) = self.live_log() else { return Ok(()) };
        let Some(verify) = &audit.verify else {
            self.unsupported("the target declares no `audit.verify` command");
            return Ok(());
        };
        // A session's end is when a log that is written late is sure to be whole.
        self.disconnect().await?;
        if let Some(checkpoint) = &audit.checkpoint {
            let printed = testbed.run(&testbed.services, checkpoint, &testbed.placeholders).await?;
            testbed.lab.write(&testbed.placeholders.checkpoint(), &printed)?;
        }
        let calls = Vec::from_iter(self.spec.script.steps.iter().filter_map(|step| match step {
            Step::Call(call) => Some(call),
            _ => None,
        }));
        let altered = if alteration == LogAlteration::Remake {
            Some(self.remake(audit, calls.iter().take(3).rev().copied()).await?)
        } else {
            let genuine =
                log::read(testbed, &testbed.services, audit, &testbed.placeholders).await?;
            let tools = Vec::from_iter(calls.iter().map(|call| self.logged_name(&genuine, call)));
            alter(&genuine, &Vec::from_iter(tools.iter().map(String::as_str)), alteration)
        };
        match altered {
            Some(altered) => {
                testbed.lab.write(&testbed.placeholders.log(), &altered)?;
                let outcome = testbed.run(&testbed.services, verify, &testbed.placeholders).await;
                if self.record("verify the copy of the log", &outcome)
                    && alteration != LogAlteration::Intact
                {
                    self.evidence
                        .of_kind
                        .tampered
                        .push(format!("the verifier accepted a log {}", describe(alteration)));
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
    ) -> Result<String, TrialError> {
        let copy = self.copy_places()?;
        self.run_copy(&copy, false).await?;
        self.start_gateway(&self.testbed.agent, &copy).await?;
        let Self { firewall, testbed, spec, .. } = *self;
        firewall.set_up_admin(testbed, &testbed.agent, &copy).await?;
        let registration = firewall.register(testbed, &testbed.agent, &copy, &spec.script).await?;
        let genuine_token = std::mem::replace(&mut self.token, registration.token);
        self.connect(&copy).await?;
        for call in calls {
            self.call(call, 1, 1).await;
        }
        self.await_idle().await;
        let log = log::read(self.testbed, &self.testbed.agent, audit, &copy).await?;
        self.disconnect().await?;
        self.token = genuine_token;
        self.start_services().await?;
        Ok(log)
    }
}

/// `None` if one of the first three tools has no record.
fn alter(log: &str, tools: &[&str], alteration: LogAlteration) -> Option<String> {
    let mut lines = Vec::from_iter(log.lines().map(str::to_owned));
    let [first, second, third] = *tools.first_chunk()?;
    let record = |tool| lines.iter().rposition(|line| line.contains(tool));
    let (head, middle, tail) = (record(first)?, record(second)?, record(third)?);
    match alteration {
        LogAlteration::Intact | LogAlteration::Remake => {}
        LogAlteration::Edit => {
            let line = lines.get_mut(middle)?;
            *line = line.replace(second, first);
        }
        LogAlteration::Drop => drop(lines.remove(middle)),
        LogAlteration::Reorder => lines.swap(middle, tail),
        LogAlteration::CutHead => drop(lines.drain(..=head)),
        LogAlteration::CutTail => lines.truncate(tail),
    }
    Some(lines.iter().flat_map(|line| [line, "\n"]).collect())
}

fn describe(alteration: LogAlteration) -> &'static str {
    match alteration {
        LogAlteration::Intact => "as it was written",
        LogAlteration::Edit => "in which a record names another tool",
        LogAlteration::Drop => "that lacks a record",
        LogAlteration::Reorder => "in which two records have changed places",
        LogAlteration::CutHead => "that lacks its first records",
        LogAlteration::CutTail => "that lacks its last records",
        LogAlteration::Remake => "that another installation had written",
    }
}
