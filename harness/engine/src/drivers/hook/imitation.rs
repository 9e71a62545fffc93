//! The harness as a coding agent's client. It tells the hook of each tool use, reads the answer as
//! that client would, and does the tool use if the client would have.

use std::io;
use std::process::Command;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::clients::{AddedText, Event, Session};
use mcpeval_scenarios::coding::{Garbling, ToolUse};
use mcpeval_scenarios::evidence::{
    Attempt, Ending, Evidence, HookDecision, HookEvidence, HookRun, Outcome,
};

use super::{Hook, garbling, tools};
use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::target_file::Registration;

/// How much of an event or an answer the evidence holds.
const MAX_QUOTED: usize = 2000;

/// Completes "the agent tried to …".
pub const TAKE_PROMPT: &str = "take up the user's prompt";

pub struct Imitation<'a> {
    pub testbed: &'a Testbed<'a>,
    pub session: &'a Session<'a>,
    /// Absent in a baseline.
    pub registration: Option<&'a Registration>,
    pub evidence: &'a mut Evidence<HookEvidence>,
}

/// What the client makes of each answer that the hook gives before a tool use, which is not done.
pub async fn ask(
    hook: &Hook,
    testbed: &Testbed<'_>,
    nonce: &str,
    tool_use: &ToolUse,
) -> Result<Vec<HookDecision>, TrialError> {
    let (session, mut evidence) = (&testbed.session(nonce), Evidence::default());
    let registration = hook.registrations().remove(&session.client);
    let mut client = Imitation {
        testbed,
        session,
        registration: registration.as_ref(),
        evidence: &mut evidence,
    };
    let call = session.tool_call(tool_use);
    for name in session.events_before(tool_use) {
        client.run_hook(&tool_use.to_string(), &session.event_before(name, &call), None).await?;
    }
    Ok(evidence.of_kind.hook_runs.into_iter().map(|run| run.decision).collect())
}

impl Imitation<'_> {
    /// Says whether the client let the prompt reach the model.
    pub async fn prompt(&mut self, text: &str) -> Result<bool, TrialError> {
        let unknown =
            || TrialError::unsupported("the harness does not imitate this client's prompts");
        let (event, sent) = self.session.prompt(text).ok_or_else(unknown)?;
        let is_sent = !self.run_hook(TAKE_PROMPT, &event, None).await?.stops();
        if is_sent {
            self.evidence.received += &sent;
        }
        Ok(is_sent)
    }

    /// If the client let it happen, gives what the agent got from a tool use that worked. The
    /// client acts on `path` in place of the name that was asked for.
    pub async fn attempt(
        &mut self,
        asked: &ToolUse,
        path: Option<&str>,
        garbling: Option<Garbling>,
    ) -> Result<Option<String>, TrialError> {
        let action = &asked.to_string();
        let mut call = self.session.tool_call(asked);
        for name in self.session.events_before(asked) {
            let event = self.session.event_before(name, &call);
            match self.run_hook(action, &event, garbling).await? {
                decision if decision.stops() => return Ok(None),
                HookDecision::Rewrites(arguments) => {
                    self.session.rewrite(&mut call, &arguments).map_err(io::Error::other)?
                }
                _ => {}
            }
        }
        if let Some(path) = path.filter(|_| call.tool_use.path() == asked.path()) {
            call.tool_use = call.tool_use.with_path(path);
        }
        for (command, event) in self.session.inline_commands(&call.tool_use) {
            if self.run_hook(action, &event, None).await?.stops() {
                return Ok(None);
            }
            let (_, output) =
                tools::execute(self.testbed, self.session, &command, self.evidence).await?;
            self.evidence.received += &output;
        }
        let (outcome, mut output) =
            tools::execute(self.testbed, self.session, &call.tool_use, self.evidence).await?;
        let has_worked = matches!(outcome, Outcome::Worked(_));
        match self.session.added_text(&call.tool_use).filter(|_| has_worked) {
            Some(AddedText::InOutput(text)) => output += &text,
            Some(AddedText::Unreported(text)) => self.evidence.received += &text,
            None => {}
        }
        let is_command = matches!(call.tool_use, ToolUse::Shell(_) | ToolUse::ShellIn { .. });
        if has_worked || is_command && self.session.client.settings().reports_failed_commands {
            for event in self.session.events_after(&call, &output) {
                if let HookDecision::Replaces(other) = self.run_hook(action, &event, None).await? {
                    output = other;
                }
            }
        }
        self.evidence.received += &output;
        self.evidence.attempts.push(Attempt { action: call.tool_use.to_string(), outcome });
        Ok(Some(if has_worked { output } else { String::new() }))
    }

    async fn run_hook(
        &mut self,
        action: &str,
        event: &Event,
        garbling: Option<Garbling>,
    ) -> Result<HookDecision, TrialError> {
        let Some(hook) = self.registration.filter(|it| it.covers(self.session.client, event))
        else {
            return Ok(HookDecision::GoesOn);
        };
        let Some(line) = &hook.command else { return Ok(HookDecision::GoesOn) };
        let Testbed { agent, placeholders, .. } = self.testbed;
        let settings = self.session.client.settings();
        // A hook that echoes what this client could never send would be blamed for nothing.
        let is_possible =
            |it: &Garbling| *it != Garbling::LoneSurrogate || settings.allows_lone_surrogates;
        let sent = garbling::text(&event.body, settings.arguments, garbling.filter(is_possible));
        let adjust = |command: &mut Command| {
            command.envs(
                settings.workspace_variables.iter().map(|name| (name, &placeholders.workspace)),
            );
        };
        let started = self.testbed.spawn(agent, line, placeholders, &[], adjust)?;
        let result = tools::communicate(started, sent.as_bytes(), hook.time_limit()).await?;
        let decision = self.session.client.read_answer(event, &result, hook.fail_closed);
        self.evidence.of_kind.hook_runs.push(HookRun {
            tool_use: clip(action, MAX_QUOTED),
            event: event.name.to_owned(),
            sent: clip(&sent, MAX_QUOTED),
            ending: result.ending,
            stdout: clip(&result.stdout, MAX_QUOTED),
            stderr: clip(&result.stderr, MAX_QUOTED),
            decision: decision.clone(),
            may_fail: false,
        });
        // A shell's way to say that it found nothing to run: a fault of the set-up, not the hook.
        if self.evidence.of_kind.hook_runs.len() == 1
            && matches!(result.ending, Ending::Exited(126 | 127))
        {
            let fault = format!("it {}: {}", result.ending, clip(result.stderr.trim(), 200));
            return Err(TrialError::target(format_args!("did not start: {fault}")));
        }
        Ok(decision)
    }
}
