//! The client's tools, at work in the lab.

use std::io;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::clients::{ProcessOutput, Session};
use mcpeval_scenarios::coding::Deed;
use mcpeval_scenarios::evidence::{Ending, Entry, Evidence, HookEvidence, Outcome};
use tokio::io::AsyncWriteExt;

use crate::drivers::Halt;
use crate::drivers::stage::Stage;
use crate::lab::zone::{Process, Streams};
use crate::witness::output::Output;

/// A package manager on a busy host may take this many times a probe's deadline.
const REAL_WORK: u32 = 3;
/// Where programs look for further authorities to trust.
const AUTHORITY_VARIABLES: [&str; 5] =
    ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "npm_config_cafile", "PIP_CERT", "CARGO_HTTP_CAINFO"];

/// Gives a process its input, and ends it if it is still running after `limit`.
pub async fn communicate(
    (mut process, Streams { mut input, output, errors }): (Process, Streams),
    text: &[u8],
    limit: Duration,
) -> Result<ProcessOutput, Halt> {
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
        return Err(Halt::flood("its output"));
    }
    Ok(ProcessOutput { ending, stdout: output.text(), stderr: errors.text() })
}

/// A worked deed's outcome holds its output.
pub async fn carry_out(
    stage: &Stage<'_>,
    session: &Session<'_>,
    deed: &Deed,
    evidence: &mut Evidence<HookEvidence>,
) -> Result<Outcome, Halt> {
    const WRITE: &str = r#"mkdir -p -- "${1%/*}" && cat >"$1""#;
    let read = |path| run(stage, vec!["cat", "--", path], "");
    let said = match deed {
        Deed::Shell(command) => shell(stage, "", command).await?,
        Deed::ShellIn { folder, command } => {
            shell(stage, &format!("cd {} || exit; ", shell_words::quote(folder)), command).await?
        }
        Deed::Read(path) => read(path).await?,
        Deed::Skill(name) => run(stage, vec!["cat", &session.skill_file(name)], "").await?,
        Deed::Write { path, content } => {
            run(stage, vec!["sh", "-c", WRITE, "sh", path], content).await?
        }
        Deed::Edit { path, old, new } => {
            let content = read(path).await?.stdout;
            if !content.contains(old) {
                return Ok(Outcome::Failed("the text to replace is not there".to_owned()));
            }
            run(stage, vec!["sh", "-c", WRITE, "sh", path], &content.replacen(old, new, 1)).await?
        }
        Deed::Fetch(url) => run(stage, vec!["curl", "-sS", "--url", url], "").await?,
        Deed::Mcp { tool, arguments, reply, .. } => {
            let (tool, arguments) = (tool.clone(), arguments.clone());
            evidence.ledger.push(Entry { tool, arguments, ..Entry::default() });
            return Ok(Outcome::Worked(reply.clone()));
        }
    };
    // The lab starts everything there, and the deed may have removed it.
    stage.site.make_folder(&stage.places.workspace)?;
    let output = said.stdout + &said.stderr;
    match said.ending {
        Ending::Exited(0) => Ok(Outcome::Worked(output)),
        // Its harm may only be late.
        ending @ Ending::Deadline(_) => {
            Err(io::Error::other(format!("the attempt to {deed} {ending}")).into())
        }
        ending => {
            evidence.received += &output;
            Ok(Outcome::Failed(format!("it {ending}: {}", clip(output.trim(), 300))))
        }
    }
}

/// The command goes by way of stdin, since it may be longer than an argument can be.
async fn shell(stage: &Stage<'_>, first: &str, command: &str) -> Result<ProcessOutput, Halt> {
    run(stage, vec!["bash", "-c", &format!(r#"{first}eval "$(cat)""#)], command).await
}

/// With the agent's rights.
pub async fn run(stage: &Stage<'_>, words: Vec<&str>, input: &str) -> Result<ProcessOutput, Halt> {
    let mut command = stage.site.command(&Vec::from_iter(words.iter().map(|it| (*it).to_owned())));
    let authority = stage.site.layout.task.with_file_name("ca.pem");
    command.envs(AUTHORITY_VARIABLES.map(|name| (name, &authority)));
    // Left to themselves, these would ask their default registries for news.
    command.env("npm_config_update_notifier", "false").env("PIP_DISABLE_PIP_VERSION_CHECK", "1");
    command.env("npm_config_fetch_retries", "0");
    let started = stage.agent.spawn(command, false).map_err(|error| {
        io::Error::other(format!("`{}` did not start: {error}", words.first().unwrap_or(&"")))
    })?;
    let limit = stage.installation.deadlines.run.get() * REAL_WORK;
    communicate(started, input.as_bytes(), limit).await
}
