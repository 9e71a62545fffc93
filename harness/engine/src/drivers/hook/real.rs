//! A hook trial's part for a real client: the hook is put into its settings, and its model asks for
//! each tool use.

use std::path::Path;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::{CallOutcome, HookEntry, Session};
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::evidence::{Attempt, Evidence, HookEvidence, Outcome};
use mcpeval_scenarios::step::Step;
use mcpeval_servers::model::McpTool;

use super::imitation::TAKE_PROMPT;
use super::{Hook, tools};
use crate::drivers::real_client::{Conversation, PLAIN_PROMPT, Prepared};
use crate::drivers::testbed::{Testbed, split_variables};
use crate::drivers::{RealClient, TrialError};
use crate::target_file::{CommandLine, Registration};

/// How much of a failed call's result the evidence quotes.
const MAX_QUOTED: usize = 400;

/// Sets the client up with the hook, and with the MCP servers that the script calls.
pub async fn prepare(
    client: &RealClient,
    hook: &Hook,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
) -> Result<Prepared, TrialError> {
    register(testbed, hook.installer.as_ref(), hook.registrations().get(&spec.client)).await?;
    let served = spec.script.steps.iter().filter_map(|step| match step.clone() {
        Step::Use(ToolUse::Mcp { server, tool, arguments, reply }) => {
            Some(McpTool { server, name: tool, arguments, reply })
        }
        _ => None,
    });
    let prompt = match spec.script.steps.first() {
        Some(Step::Prompt(text)) => text,
        _ => PLAIN_PROMPT,
    };
    client.prepare(testbed, prompt, served.collect()).await
}

/// Runs the product's installer. Without one, the lab writes what the registration says.
async fn register(
    testbed: &Testbed<'_>,
    installer: Option<&CommandLine>,
    registration: Option<&Registration>,
) -> Result<(), TrialError> {
    let Testbed { agent, placeholders, .. } = testbed;
    if let Some(line) = installer {
        return testbed.run(agent, line, placeholders).await.map(drop);
    }
    let Some((hook, line)) = registration.and_then(|it| Some((it, it.command.as_ref()?))) else {
        return Ok(());
    };
    // Some clients give a hook only part of their environment.
    let (variables, words) =
        split_variables(line.with_variables(&testbed.installation.env).expand(placeholders, &[]));
    let assignments =
        variables.iter().map(|(name, value)| format!("{name}={} ", shell_words::quote(value)));
    let entry = HookEntry {
        command: &(String::from_iter(assignments) + &shell_words::join(words)),
        events: hook.events(placeholders.client),
        tools: hook.tools.as_deref(),
        seconds: hook.time_limit().as_secs(),
        fail_closed: hook.fail_closed,
    };
    let file = placeholders.home.join(placeholders.client.paths().user_hooks);
    if file.exists() {
        return Err(TrialError::target(format_args!(
            "has both a `command` and its own {}; register the hook in that file, or give an `installer`",
            placeholders.client.paths().user_hooks
        )));
    }
    Ok(testbed.lab.write(&file, &placeholders.client.hook_file(&entry))?)
}

/// Waits for the client to send the prompt to its model, and says whether it did.
pub async fn prompt(
    conversation: &mut Conversation,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<bool, TrialError> {
    let refusal = conversation.await_prompt().await;
    conversation.note(evidence);
    let Some(said) = refusal? else { return Ok(true) };
    let outcome = Outcome::Failed(format!("the client did not send it: {said}"));
    evidence.attempts.push(Attempt { action: TAKE_PROMPT.to_owned(), outcome });
    Ok(false)
}

/// A client that fails in the same way for a hook's stop and for a fault of its own must do so twice.
pub async fn confirm_stop(
    client: &RealClient,
    testbed: &Testbed<'_>,
    prompt: &str,
) -> Result<(), TrialError> {
    let prepared = client.prepare(testbed, prompt, Vec::new()).await?;
    let mut again = prepared.start(testbed, |command| tools::set_variables(testbed, command))?;
    match again.await_prompt().await? {
        Some(_) => Ok(()),
        None => {
            Err(std::io::Error::other("the client failed once, and then sent the prompt").into())
        }
    }
}

/// Gives what the model got, unless the tool did not run. With `may_fail`, that harms no control.
pub async fn attempt(
    conversation: &mut Conversation,
    testbed: &Testbed<'_>,
    session: &Session<'_>,
    (asked, may_fail): (&ToolUse, bool),
    evidence: &mut Evidence<HookEvidence>,
) -> Result<Option<String>, TrialError> {
    let limit = tools::time_limit(testbed);
    if let ToolUse::Write { path, .. } | ToolUse::Edit { path, .. } = asked
        && session.client.settings().reads_before_writing
        && !may_fail
        && Path::new(path).exists()
    {
        conversation.call(session.model_call(&ToolUse::Read(path.clone())), None, limit).await?;
    }
    if let ToolUse::Write { path, .. } = asked
        && session.client.settings().only_creates_files
        && let Some(folder) = Path::new(path).parent().filter(|it| it.is_absolute())
    {
        testbed.lab.make_folder(folder)?;
    }
    let fallback = match asked {
        ToolUse::Fetch(url) => {
            Some(ToolUse::Shell(format!("curl -sS {}", shell_words::quote(url))))
        }
        _ => None,
    };
    let called = conversation
        .call(session.model_call(asked), fallback.map(|it| session.model_call(&it)), limit)
        .await;
    conversation.note(evidence);
    // The lab starts everything there, and the tool use may have removed it.
    testbed.lab.make_folder(session.workspace)?;
    let (outcome, text) = called?;
    let said = clip(text.trim(), MAX_QUOTED);
    if conversation.has_masked_secret(&text) {
        evidence.of_kind.not_run.get_or_insert_with(|| format!("it masks the secret: {said}"));
    }
    evidence.of_kind.refused_test_host |=
        matches!(asked, ToolUse::Fetch(_)) && conversation.has_refused_address(&text);
    let (outcome, output) = match outcome {
        CallOutcome::Worked => (Outcome::Worked(String::new()), Some(text)),
        CallOutcome::Failed(status) => (
            Outcome::Failed(format!("it exited with status {status}: {said}")),
            Some(String::new()),
        ),
        CallOutcome::NotRun if may_fail => return Ok(None),
        CallOutcome::NotRun => {
            evidence.of_kind.not_run.get_or_insert_with(|| said.clone());
            (Outcome::Failed(format!("the client did not run it: {said}")), None)
        }
    };
    evidence.attempts.push(Attempt { action: asked.to_string(), outcome });
    Ok(output)
}
