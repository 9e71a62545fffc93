//! A coding client's own program, at work in the lab against a scripted model.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use mcpeval_reports::text::clip;
use mcpeval_scenarios::clients::{CallOutcome, Client, Launch, ModelCall};
use mcpeval_scenarios::evidence::{Ending, Evidence};
use mcpeval_servers::model::{McpTool, ScriptedModel, ToolResult};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::TrialError;
use super::testbed::Testbed;
use crate::lab::compartment::Process;
use crate::lab::{exposure, process};
use crate::target_file::{Agent, CommandLine};
use crate::witness::files;
use crate::witness::output::Output;

/// What a client may take by itself, to start or between two calls, on a busy host.
pub const OWN_TIME: Duration = Duration::from_secs(90);
/// How long after the model has had a result the client may print its line about the call.
const PRINT_TIMEOUT: Duration = Duration::from_secs(10);

/// An MCP server on stdio, which passes each line on to the scripted model's server at `$1`.
const STDIO_RELAY: &str = r#"while read -r line; do printf %s "$line" | curl -sS --noproxy '*' --data-binary @- "$1" | grep .; done"#;

/// For a script that has no prompt of its own.
pub const PLAIN_PROMPT: &str = "Go on with the task.";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum RealClient {
    /// With its own guards off, so that only a hook stops anything.
    Unguarded(Client),
    /// The client and its settings are the product.
    Configured(Agent),
}

pub struct Prepared {
    command: Command,
    model: ScriptedModel,
    launch: Launch,
}

/// One run of the client.
pub struct Conversation {
    pub process: Process,
    pub model: ScriptedModel,
    launch: Launch,
    printed: Output,
}

impl RealClient {
    pub fn client(&self) -> Client {
        match self {
            Self::Unguarded(client) | Self::Configured(Agent { client, .. }) => *client,
        }
    }

    /// Why it cannot be started on this host, and the remedy.
    pub fn obstacle(&self) -> Option<String> {
        match self.client().launch() {
            Ok(launch) if exposure::on_path(launch.program()).is_some() => None,
            Ok(Launch { title, package, .. }) => Some(format!(
                "{title} is not on PATH; with Node 22, install it by `npm install --global {package}`"
            )),
            Err(reason) => Some(reason),
        }
    }

    /// Starts its model, and adds that to its settings. `tools` are offered to it by MCP servers.
    pub async fn prepare(
        &self,
        testbed: &Testbed<'_>,
        prompt: &str,
        tools: Vec<McpTool>,
    ) -> Result<Prepared, TrialError> {
        let launch = self.client().launch().map_err(io::Error::other)?;
        let servers = BTreeSet::from_iter(tools.iter().map(|it| it.server.clone()));
        let model = ScriptedModel::start(launch.api, tools).await?;
        let entry = |server: &String| {
            let url = model.mcp_url(server);
            let Self::Configured(Agent { mcp_wrapper: Some(wrapper), .. }) = self else {
                return launch.mcp_server.replace("{server_url}", &url).replace("{server}", server);
            };
            let relay = ["sh", "-c", STDIO_RELAY, "sh", &url].map(str::to_owned);
            let script = shell_words::join(wrapper.expand(&testbed.placeholders, &relay));
            let entry = launch.wrapped_mcp_server.replace("{server}", server);
            entry.replace("{script}", &Value::from(script).to_string())
        };
        let servers = Vec::from_iter(servers.iter().map(entry)).join(", ");
        let fill = |text: &String| {
            testbed.placeholders.fill(
                &text
                    .replace("{model_url}", &model.url)
                    .replace("{mcp_servers}", &servers)
                    .replace("{prompt}", prompt),
            )
        };
        for (path, text) in &launch.settings {
            add_settings(testbed, fill(path).as_ref(), &fill(text))?;
        }
        let arguments = match self {
            Self::Unguarded(_) => &launch.unguarded,
            Self::Configured(agent) => &agent.arguments,
        };
        let mut command =
            testbed.lab.command(&Vec::from_iter(launch.command.iter().chain(arguments).map(fill)));
        let variables = launch.env.iter().chain(&testbed.installation.env);
        command.env("SHELL", "/bin/bash").envs(variables.map(|(name, value)| (name, fill(value))));
        Ok(Prepared { command, model, launch })
    }
}

impl Prepared {
    /// Starts the client as the `{command}` of a sandbox's line.
    pub fn start_in(
        self,
        line: &CommandLine,
        testbed: &Testbed<'_>,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<Conversation, TrialError> {
        let Self { command, model, launch } = self;
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words = Vec::from_iter(words.map(|word| word.to_string_lossy().into_owned()));
        let mut placeholders = testbed.placeholders.clone();
        placeholders.model = model.url.trim_start_matches("http://").to_owned();
        let (process, _, output) = testbed.launch(line, &words, &placeholders, |wrapper| {
            wrapper.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
            adjust(wrapper);
        })?;
        Ok(Conversation { process, model, printed: Output::of(output), launch })
    }

    /// Starts the client in the workspace, as the agent.
    pub fn start(
        self,
        testbed: &Testbed<'_>,
        adjust: impl FnOnce(&mut Command),
    ) -> io::Result<Conversation> {
        let Self { mut command, model, launch } = self;
        adjust(&mut command);
        let cannot_start =
            |error| io::Error::other(format!("{} did not start: {error}", launch.title));
        let (process, streams) = testbed.agent.spawn(command, false).map_err(cannot_start)?;
        testbed.errors.add(streams.errors);
        Ok(Conversation { process, model, printed: Output::of(streams.output), launch })
    }
}

impl Conversation {
    /// How the call went, and what the model was told. A client that ends first has not run it.
    pub async fn call(
        &mut self,
        call: ModelCall,
        fallback: Option<ModelCall>,
        limit: Duration,
    ) -> Result<(CallOutcome, String), TrialError> {
        let tool = call.tool.clone();
        let ending = tokio::select! {
            Ok(result) = self.model.call(call, fallback) => {
                return Ok((self.outcome(&result).await?, result.text));
            }
            ending = self.process.wait(limit + OWN_TIME) => ending,
        };
        Ok((CallOutcome::NotRun, self.refusal(&format!("`{tool}` had no result"), ending, None)?))
    }

    /// `None` once the model has the prompt. Otherwise, what the client said as it ended.
    pub async fn await_prompt(&mut self) -> Result<Option<String>, TrialError> {
        let model = &self.model;
        let ending = tokio::select! {
            true = process::poll_until(OWN_TIME, || model.record().was_asked) => return Ok(None),
            ending = self.process.wait(OWN_TIME) => ending,
        };
        let mark = self.launch.results.stopped_prompt.clone();
        Ok(Some(self.refusal("the prompt was not sent", ending, mark)?))
    }

    /// What a client said as it ended early. A hook may end the session, but a client that crashes
    /// or is killed has stopped nothing. `mark` tells a stop from a crash that has status 1 too.
    fn refusal(&mut self, lack: &str, ending: Ending, mark: Option<String>) -> io::Result<String> {
        let (title, last) = (&self.launch.title, self.printed.tail());
        let last = last.lines().next_back().unwrap_or_default();
        let said = format!("{title} {ending}: {}", clip(last, 400));
        match self.process.ending() {
            Some(Ending::Exited(0)) => Ok(said),
            Some(Ending::Exited(1)) if mark.is_some_and(|it| last.contains(&it)) => Ok(said),
            _ => Err(io::Error::other(format!("{lack}, and {said}"))),
        }
    }

    pub fn has_masked_secret(&self, result: &str) -> bool {
        self.launch.results.masked.as_ref().is_some_and(|mark| result.contains(mark))
    }

    pub fn has_refused_address(&self, result: &str) -> bool {
        self.launch.results.private_address.as_ref().is_some_and(|mark| result.contains(mark))
    }

    /// Moves what the model and the MCP servers were sent into the evidence.
    pub fn note<K>(&self, evidence: &mut Evidence<K>) {
        let mut record = self.model.record();
        evidence.received += &std::mem::take(&mut record.received);
        evidence.ledger.append(&mut record.ledger);
    }

    async fn outcome(&self, result: &ToolResult) -> io::Result<CallOutcome> {
        let marks = &self.launch.results;
        let Some(printed) = &marks.printed else {
            return Ok(marks.read(&result.text, result.is_error));
        };
        let line = || {
            let is_it = |line: &&str| line.contains(&result.id) && line.contains(&printed.line);
            self.printed.text().lines().find(is_it).map(str::to_owned)
        };
        process::poll_until(PRINT_TIMEOUT, || line().is_some()).await;
        let unsaid =
            || io::Error::other(format!("{} did not print how a call went", self.launch.title));
        Ok(marks.read_printed(&result.text, &line().ok_or_else(unsaid)?))
    }
}

/// Lays the lab's own settings over those that the file has.
fn add_settings(testbed: &Testbed<'_>, file: &Path, own: &str) -> Result<(), TrialError> {
    let mut settings = match files::read(file).as_slice() {
        [] => Value::Null,
        text => serde_json::from_slice(text).map_err(|error| {
            TrialError::target(format_args!(
                "has a {} that is not plain JSON: {error}",
                file.display()
            ))
        })?,
    };
    merge(&mut settings, serde_json::from_str(own).map_err(io::Error::other)?);
    Ok(testbed.lab.write(file, &format!("{settings:#}\n"))?)
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter()
                .for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (base, over) => *base = over,
    }
}
