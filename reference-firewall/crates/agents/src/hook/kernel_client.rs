//! Puts a request to the kernel, and combines the kernel's decisions into one outcome.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use firewall_base::decision::Decision;
use firewall_base::error::{Context, Result};
use firewall_client::link::Link;
use firewall_client::permit::{Held, Verdict};
use firewall_protocol::rpc::{Hook, ToolCall, ToolOutput, Treatment};

use super::outcome::Outcome;
use super::output::Output;
use super::pending_taint::Pending;
use super::request::Request;
use super::{proxy_files, session, transcript};

/// A wait for approval ends this long before the deadline, to withdraw the call and respond.
const WITHDRAWAL_TIME: Duration = Duration::from_millis(500);

pub struct KernelClient {
    pub link: Link,
    /// Sent with every action.
    pub context: BTreeMap<String, String>,
    pub deadline: Instant,
    /// Lists the policy, keys and other files that a proxy's config names.
    pub files_named_in: fn(&Path) -> Vec<PathBuf>,
}

impl KernelClient {
    pub async fn evaluate(&self, request: Request<'_>) -> Result<Outcome> {
        let Request { event, folders, actions, output } = request;
        let proxy_files = if actions.iter().any(|action| action.may_touch_proxy_files) {
            proxy_files::all(&folders, self.files_named_in)
        } else {
            Vec::new()
        };
        let (session, can_ask) = (session::id(event, &folders), event.can_ask());
        let mut hook = Hook { session: session.clone(), can_ask, proxy_files, ..Hook::default() };
        // The kernel takes note of gaps only with a call.
        let mut pending =
            if actions.is_empty() { Pending::default() } else { Pending::load(event, &session) };
        if !pending.unread.text.is_empty() {
            let text = std::mem::take(&mut pending.unread.text);
            self.screen(Output::of_transcript(text), hook.clone()).await?;
        }
        hook.gaps = pending.gaps.iter().map(|gap| i32::from(*gap)).collect();
        hook.parents.clone_from(&pending.parents);
        let mut outcome = Outcome::Pass;
        for action in &actions {
            let mut context = self.context.clone();
            context.extend(action.context(event.client, &folders));
            let (frame, server, hook) = (action.frame()?, action.tool.server(), Some(hook.clone()));
            let call = ToolCall { frame, server, context, hook, ..ToolCall::default() };
            let explain = |reason| action.explain(reason, actions.len() > 1);
            match self.decide(call).await {
                Outcome::Deny(reason) => return Ok(Outcome::Deny(explain(reason))),
                // The user approves the whole call, so is told of every part that needs approval.
                Outcome::Ask(reason) => outcome = outcome.and_ask(explain(reason)),
                _ => {}
            }
            std::mem::take(&mut pending).clear();
        }
        transcript::await_output(event, &session)?;
        let Some(output) = output else { return Ok(outcome) };
        Ok(match self.screen(output, hook).await? {
            Outcome::Pass => outcome,
            Outcome::Warn(_) if matches!(outcome, Outcome::Ask(_)) => outcome,
            stricter => stricter,
        })
    }

    async fn decide(&self, call: ToolCall) -> Outcome {
        match self.link.decide(call).await {
            Verdict::Go(permit) if permit.amendment().is_none() => Outcome::Pass,
            Verdict::Go(_) => Outcome::Deny("The policy changes it, which a hook cannot.".into()),
            Verdict::Wait(held) => self.await_approval(held).await,
            Verdict::Stop(refusal) if refusal.decision == Decision::RequireApproval => {
                Outcome::Ask(refusal.reason)
            }
            Verdict::Stop(refusal) => Outcome::Deny(refusal.reason),
        }
    }

    /// Waits for an approver other than the user at the client.
    async fn await_approval(&self, held: Held) -> Outcome {
        let remaining = self.deadline.saturating_duration_since(Instant::now());
        match tokio::time::timeout(remaining.saturating_sub(WITHDRAWAL_TIME), self.link.wait(&held))
            .await
        {
            Ok(Ok(_)) => Outcome::Pass,
            Ok(Err(refusal)) => Outcome::Deny(refusal.reason),
            Err(_) => {
                self.link.withdraw(held.id).await;
                let late = "No approval came before the hook's deadline. Ask the user what to do.";
                Outcome::Deny(format!("{} {late}", held.reason))
            }
        }
    }

    async fn screen(&self, output: Output, hook: Hook) -> Result<Outcome> {
        let from =
            ToolCall { server: output.tool.server(), hook: Some(hook), ..ToolCall::default() };
        let screening = self.link.screen(ToolOutput {
            from: Some(from),
            tool: output.tool.to_string(),
            json: output.json.to_string().into(),
            utmost: output.utmost.into(),
        });
        let screening =
            screening.await.map_err(|error| error.prefixed("the output was not screened: "))?;
        let reason = output.explain(&screening.reason);
        Ok(match screening.treatment() {
            Treatment::Pass => Outcome::Pass,
            Treatment::Warn => Outcome::Warn(reason),
            Treatment::Withhold => Outcome::Deny(reason),
            Treatment::Replace => {
                let output = serde_json::from_slice(&screening.json);
                Outcome::Replace(output.context("cannot read the screened output")?, reason)
            }
        })
    }
}
