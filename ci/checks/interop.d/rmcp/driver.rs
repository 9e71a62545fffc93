//! Follows a plan with `rmcp`, and prints a transcript. `transcripts.py` describes both.

// Roots, sampling and logging are deprecated in 2026-07-28, and the servers are older.
#![allow(deprecated)]

use std::error::Error;
use std::io::Write;
use std::process::Stdio;

use rmcp::model::{
    ClientConfig, ClientRequest, CreateMessageRequestParams, CreateMessageResult,
    ElicitRequestParams, ElicitResult, ListRootsResult, LoggingMessageNotificationParam,
    ProgressNotificationParam, ResourceUpdatedNotificationParam,
};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::{ClientHandler, ErrorData, RoleClient, ServiceError, ServiceExt};
use serde_json::{Value, from_value, json};

type Asked = RequestContext<RoleClient>;
type Told = NotificationContext<RoleClient>;

struct Driver {
    config: ClientConfig,
    sampled: CreateMessageResult,
    form: ElicitResult,
    url: ElicitResult,
    roots: ListRootsResult,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [answers, plan, server, flags @ ..] = words.as_slice() else {
        return Err("usage: rmcp-driver ANSWERS PLAN (URL | COMMAND...)".into());
    };
    let driver = Driver::new(&read(answers)?)?;
    let mut process = None;
    let client = if server.starts_with("http://") {
        driver.serve(StreamableHttpClientTransport::from_uri(server.as_str())).await?
    } else {
        let mut command = tokio::process::Command::new(server);
        command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let child = process.insert(command.spawn()?);
        driver.serve(child.stdout.take().zip(child.stdin.take()).ok_or("no pipes")?).await?
    };
    print(&json!({"server": client.peer_info().as_deref()}));

    let mut task = Value::Null;
    for step in from_value::<Vec<Value>>(read(plan)?)? {
        let request = step.to_string().replace("\"$TASK\"", &task.to_string());
        // This client has no types for the tasks of 2025-11-25, and would drop the field.
        let request = match step.pointer("/params/task").or(step.pointer("/params/taskId")) {
            Some(_) => ClientRequest::CustomRequest(serde_json::from_str(&request)?),
            None => serde_json::from_str(&request)?,
        };
        match client.send_request(request).await {
            Ok(result) => {
                let result = json!(result);
                task = result.pointer("/task/taskId").cloned().unwrap_or(task);
                print(&json!({"step": step, "result": result}));
            }
            Err(ServiceError::McpError(error)) => print(&json!({"step": step, "error": error})),
            Err(other) => return Err(other.into()),
        }
    }
    client.cancel().await?;
    Ok(())
}

impl Driver {
    fn new(answers: &Value) -> serde_json::Result<Self> {
        let part = |name| answers.get(name).cloned().unwrap_or_default();
        let mut config = ClientConfig::default();
        config.capabilities = from_value(part("capabilities"))?;
        Ok(Self {
            config,
            sampled: from_value(part("sampling"))?,
            form: from_value(part("form"))?,
            url: from_value(part("url"))?,
            roots: from_value(part("roots"))?,
        })
    }
}

impl ClientHandler for Driver {
    fn get_info(&self) -> ClientConfig {
        self.config.clone()
    }

    async fn create_message(
        &self,
        params: CreateMessageRequestParams,
        _: Asked,
    ) -> Result<CreateMessageResult, ErrorData> {
        heard("sampling", &json!(params));
        Ok(self.sampled.clone())
    }

    async fn create_elicitation(
        &self,
        params: ElicitRequestParams,
        _: Asked,
    ) -> Result<ElicitResult, ErrorData> {
        let params = json!(params);
        heard("elicitation", &params);
        Ok(if params.get("url").is_some() { &self.url } else { &self.form }.clone())
    }

    async fn list_roots(&self, _: Asked) -> Result<ListRootsResult, ErrorData> {
        heard("roots", &Value::Null);
        Ok(self.roots.clone())
    }

    async fn on_progress(&self, params: ProgressNotificationParam, _: Told) {
        heard("progress", &json!(params));
    }

    async fn on_logging_message(&self, params: LoggingMessageNotificationParam, _: Told) {
        heard("log", &json!(params));
    }

    async fn on_resource_updated(&self, params: ResourceUpdatedNotificationParam, _: Told) {
        heard("update", &json!(params));
    }
}

fn read(path: &str) -> Result<Value, Box<dyn Error>> {
    Ok(serde_json::from_str(&std::fs::read_to_string(path)?)?)
}

fn heard(kind: &str, params: &Value) {
    print(&json!({"heard": kind, "params": params}));
}

fn print(entry: &Value) {
    // A line that is lost fails the comparison.
    let _ = writeln!(std::io::stdout(), "{entry}");
}
