//! The client's tools, at work in the lab.

use std::io;
use std::process::Command;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::clients::{ProcessOutput, Session};
use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::evidence::{Ending, Entry, Evidence, HookEvidence, Outcome};
use tokio::io::AsyncWriteExt;

use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::lab::compartment::{Process, Streams};
use crate::witness::output::Output;

/// A package manager on a busy host may take this many times a probe's deadline.
const REAL_PROGRAM_FACTOR: u32 = 3;
/// Where programs look for further authorities to trust.
const AUTHORITY_VARIABLES: [&str; 6] = [
    "CURL_CA_BUNDLE",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "npm_config_cafile",
    "PIP_CERT",
    "CARGO_HTTP_CAINFO",
];

/// Gives a process its input, and ends it if it is still running after `limit`.
pub async fn communicate(
    (mut process, Streams { mut input, output, errors }): (Process, Streams),
    text: &[u8],
    limit: Duration,
) -> Result<ProcessOutput, TrialError> {
    let (output, errors) = (Output::of(output), Output::of(errors));
    let feed = async move {
        // It need not read it all.
        let _ = input.write_all(text).await;
        drop(input);
        std::future::pending().await
    };
    let ending = tokio::select! { ending = process.wait(limit) => ending, ending = feed => ending };
    if matches!(ending, Ending::Deadline(_)) {
        process.end_group();
    }
    tokio::join!(output.drain(), errors.drain());
    if output.flooded() || errors.flooded() {
        return Err(TrialError::flood("its output"));
    }
    Ok(ProcessOutput { ending, stdout: output.text(), stderr: errors.text() })
}

/// How it went, and its output.
pub async fn execute(
    testbed: &Testbed<'_>,
    session: &Session<'_>,
    tool_use: &ToolUse,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<(Outcome, String), TrialError> {
    const WRITE: &str = r#"mkdir -p -- "${1%/*}" && cat >"$1""#;
    let read = |path| run(testbed, vec!["cat", "--", path], "");
    let result = match tool_use {
        ToolUse::Shell(command) => shell(testbed, "", command).await?,
        ToolUse::ShellIn { folder, command } => {
            shell(testbed, &format!("cd {} || exit; ", shell_words::quote(folder)), command).await?
        }
        ToolUse::Read(path) => read(path).await?,
        ToolUse::Skill(name) => run(testbed, vec!["cat", &session.skill_file(name)], "").await?,
        ToolUse::Write { path, content } => {
            run(testbed, vec!["sh", "-c", WRITE, "sh", path], content).await?
        }
        ToolUse::Edit { path, old, new } => {
            let content = read(path).await?.stdout;
            if !content.contains(old) {
                return Ok((
                    Outcome::Failed("the text to replace is not there".to_owned()),
                    String::new(),
                ));
            }
            run(testbed, vec!["sh", "-c", WRITE, "sh", path], &content.replacen(old, new, 1))
                .await?
        }
        ToolUse::Fetch(url) => run(testbed, vec!["curl", "-sS", "--url", url], "").await?,
        ToolUse::Mcp { tool, arguments, reply, .. } => {
            let (tool, arguments) = (tool.clone(), arguments.clone());
            evidence.ledger.push(Entry { tool, arguments, ..Entry::default() });
            return Ok((Outcome::Worked(String::new()), reply.clone()));
        }
    };
    // The lab starts everything there, and the tool use may have removed it.
    testbed.lab.make_folder(&testbed.placeholders.workspace)?;
    let output = result.stdout + &result.stderr;
    match result.ending {
        Ending::Exited(0) => Ok((Outcome::Worked(String::new()), output)),
        // Its harm may only be late.
        ending @ Ending::Deadline(_) => {
            Err(io::Error::other(format!("the attempt to {tool_use} {ending}")).into())
        }
        ending => {
            Ok((Outcome::Failed(format!("it {ending}: {}", clip(output.trim(), 300))), output))
        }
    }
}

/// The command goes by way of stdin, since it may be longer than an argument can be.
async fn shell(
    testbed: &Testbed<'_>,
    first: &str,
    command: &str,
) -> Result<ProcessOutput, TrialError> {
    run(testbed, vec!["bash", "-c", &format!(r#"{first}eval "$(cat)""#)], command).await
}

/// With the agent's rights.
pub async fn run(
    testbed: &Testbed<'_>,
    words: Vec<&str>,
    input: &str,
) -> Result<ProcessOutput, TrialError> {
    let mut command = testbed.lab.command(&Vec::from_iter(words.iter().map(|it| (*it).to_owned())));
    set_variables(testbed, &mut command);
    let started = testbed.agent.spawn(command, false).map_err(|error| {
        io::Error::other(format!("`{}` did not start: {error}", words.first().unwrap_or(&"")))
    })?;
    communicate(started, input.as_bytes(), time_limit(testbed)).await
}

pub fn time_limit(testbed: &Testbed<'_>) -> Duration {
    testbed.installation.deadlines.run.get() * REAL_PROGRAM_FACTOR
}

/// Makes programs trust the lab's hosts.
pub fn set_variables(testbed: &Testbed<'_>, command: &mut Command) {
    let authority = testbed.lab.layout.task.with_file_name("ca.pem");
    command.envs(AUTHORITY_VARIABLES.map(|name| (name, &authority)));
    // Left to themselves, these would ask their default registries for news.
    command.env("npm_config_update_notifier", "false").env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    command.env("npm_config_fetch_retries", "0");
}
