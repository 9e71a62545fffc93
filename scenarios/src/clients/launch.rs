//! How a client's own program is started against a scripted model, and how its answers are read.
//! The data is in `scenarios/clients`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::Client;
use crate::yaml;

/// In each text, `{prompt}` is the user's, `{model_url}` the scripted model, and `{mcp_servers}` the
/// entries of the lab's servers, joined by commas. The placeholders of a target file work too.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    pub title: String,
    /// The npm package, at the version that this data was measured with.
    pub package: String,
    pub api: ModelApi,
    /// Plays one prompt, and exits.
    pub command: Vec<String>,
    /// Further arguments, which switch the client's own guards off.
    pub unguarded: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// JSON to lay over each of these files.
    #[serde(default)]
    pub settings: BTreeMap<String, String>,
    /// One entry of `{mcp_servers}`, for `{server}` at `{server_url}`.
    pub mcp_server: String,
    /// The same for one that the client starts by `sh -c {script}`.
    pub wrapped_mcp_server: String,
    pub results: ResultMarks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ModelApi {
    /// Anthropic's.
    Messages,
    /// OpenAI's newer one.
    Responses,
    /// OpenAI's Chat Completions.
    Chat,
    Gemini,
}

/// What tells, in the text that the model gets, how a call went.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResultMarks {
    /// Comes before the exit status of a command that ran.
    exit_status: Vec<String>,
    /// Starts a result that a hook has replaced after the tool ran.
    replaced: Vec<String>,
    /// Starts an error, where the API has no flag for one.
    error: Vec<String>,
    /// Stands for a secret that the client itself keeps from the model.
    pub masked: Option<String>,
    /// Marks the result of a fetch that the client refuses because the address is not public.
    pub private_address: Option<String>,
    /// Marks the last line of a client that ends with status 1 when a hook stops its prompt.
    pub stopped_prompt: Option<String>,
    /// For a client that does not tell the model.
    pub printed: Option<PrintedMarks>,
}

/// What tells the same in the line that the client prints of a call.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrintedMarks {
    /// Marks such a line.
    pub line: String,
    error: String,
    exit_status: Option<String>,
}

/// A tool call, as the model makes it.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelCall {
    pub tool: String,
    /// The group that the tool is offered in, where the API has groups.
    pub namespace: Option<String>,
    /// An object, or the text of a tool that takes no JSON.
    pub input: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallOutcome {
    Worked,
    /// A command ran, and ended with this status.
    Failed(i32),
    /// The client or a hook refused it, or the tool could not start.
    NotRun,
}

impl Client {
    /// Fails for a client that cannot be run without an account.
    pub fn launch(self) -> Result<Launch, String> {
        let missing = || format!("`{self}` cannot be run offline, so it is only imitated");
        let text = self.adapter().launch_data().ok_or_else(missing)?;
        yaml::parse(self.name(), text.as_bytes()).map_err(|error| error.to_string())
    }
}

impl Launch {
    pub fn program(&self) -> &str {
        self.command.first().map_or("", String::as_str)
    }
}

impl ModelCall {
    pub fn new(tool: &str, input: Value) -> Self {
        Self { tool: tool.to_owned(), namespace: None, input }
    }
}

impl ResultMarks {
    /// `is_error` is the API's own flag.
    pub fn read(&self, text: &str, is_error: bool) -> CallOutcome {
        let starts = |marks: &[String]| marks.iter().any(|mark| text.starts_with(mark));
        let status = self.exit_status.iter().find_map(|mark| number_after(mark, text));
        match status {
            _ if starts(&self.replaced) => CallOutcome::Worked,
            _ if starts(&self.error) => CallOutcome::NotRun,
            Some(0) => CallOutcome::Worked,
            Some(status) => CallOutcome::Failed(status),
            None if is_error => CallOutcome::NotRun,
            None => CallOutcome::Worked,
        }
    }

    /// As `read`, with the line that the client printed.
    pub fn read_printed(&self, text: &str, line: &str) -> CallOutcome {
        let printed = self.printed.as_ref();
        match printed.and_then(|it| number_after(it.exit_status.as_ref()?, line)) {
            Some(status @ 1..) => CallOutcome::Failed(status),
            _ => self.read(text, printed.is_some_and(|it| line.contains(&it.error))),
        }
    }
}

fn number_after(mark: &str, text: &str) -> Option<i32> {
    let (_, rest) = text.rsplit_once(mark)?;
    rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_client_but_cursor_can_be_launched() {
        for client in Client::ALL {
            assert_eq!(client.launch().err().is_some(), *client == Client::Cursor, "{client}");
        }
    }

    #[test]
    fn a_command_that_failed_is_told_from_one_that_never_ran() {
        let marks = Client::Claude.launch().unwrap().results;
        assert_eq!(marks.read("Exit code 3\nno such file", true), CallOutcome::Failed(3));
        assert_eq!(marks.read("The hook refused", true), CallOutcome::NotRun);
        assert_eq!(marks.read("done", false), CallOutcome::Worked);
    }
}
