//! `approvals list`, `watch`, `approve` and `reject`.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use firewall_base::error::{Error, Result, log_line};
use firewall_kernel::approver::ApproverClient;
use firewall_protocol::rpc::Pending;
use firewall_wire::edit::{Members, visible};
use firewall_wire::method::Kind;
use serde::Serialize;
use serde_json::value::RawValue;

use super::block_on;
use super::output::{say, say_json};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug, Args)]
pub struct ApprovalsArgs {
    #[command(subcommand)]
    command: Command,
    /// The approver.yaml of a bundle from `init --approver`
    #[arg(long, value_name = "FILE", global = true)]
    config: Option<PathBuf>,
    /// Without --config: the folder of your own local kernel [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR", global = true, conflicts_with = "config")]
    state: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print the calls that wait for your pool
    List(Format),
    /// Print them, and then each new one, until interrupted
    Watch(Format),
    /// Let one call go ahead, exactly as it is listed; exit 1 if it is not waiting for you
    Approve {
        /// As `list` prints it
        id: String,
    },
    /// Refuse one call; exit 1 if it is not waiting for you
    Reject {
        /// As `list` prints it
        id: String,
    },
}

#[derive(Clone, Copy, Debug, Args)]
struct Format {
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

/// Cut from the very bytes that would be sent, so that nothing is rounded or left out.
#[derive(Serialize)]
struct Shown<'a> {
    id: &'a str,
    /// Null for a prompt or a resource.
    tool: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<Box<RawValue>>,
    arguments: Box<RawValue>,
    /// The rest of the request's `params`, such as `_meta`.
    other_params: Box<RawValue>,
    server: Option<&'a str>,
    context: &'a BTreeMap<String, String>,
    agent: &'a str,
    tenant: &'a str,
    environment: &'a str,
    rule: Option<&'a str>,
    reason: &'a str,
    expires: &'a str,
}

impl ApprovalsArgs {
    pub fn run(self) -> Result<ExitCode> {
        let approver_client = match self.config {
            Some(config) => ApproverClient::remote(&config)?,
            None => ApproverClient::local(&super::StateArg { state: self.state }.path()?).map_err(
                |error| {
                    error.hint("give an approver's --config, or the --state of `proxy --policy`")
                },
            )?,
        };
        block_on(async {
            match self.command {
                Command::List(format) => list(&approver_client, format).await,
                Command::Watch(format) => watch(&approver_client, format).await,
                Command::Approve { id } => answer(&approver_client, &id, true).await,
                Command::Reject { id } => answer(&approver_client, &id, false).await,
            }
        })
    }
}

async fn list(approver_client: &ApproverClient, format: Format) -> Result<ExitCode> {
    let mut any = false;
    approver_client
        .each_pending(None, |pending| {
            any = true;
            format.print(&pending)
        })
        .await?;
    if !any && !format.json {
        log_line("approvals", "nothing is waiting for you");
    }
    Ok(ExitCode::SUCCESS)
}

/// Only the first look must succeed, so that a wrong bundle is an error and a restart is not.
async fn watch(approver_client: &ApproverClient, format: Format) -> Result<ExitCode> {
    let (mut printed, mut reached) = (HashSet::new(), None);
    let mut open = true;
    while open {
        let mut waiting = HashSet::new();
        let looked = approver_client.each_pending(None, |pending| {
            open = !printed.insert(pending.id.clone()) || format.print(&pending)?;
            waiting.insert(pending.id);
            Ok(open)
        });
        let looked = looked.await;
        match (reached.replace(looked.is_ok()), looked) {
            (None, Err(error)) => return Err(error),
            (Some(true), Err(error)) => log_line("warning", format_args!("{error}; trying again")),
            (Some(false), Err(_)) => {}
            (_, Ok(())) => printed = waiting,
        }
        tokio::time::sleep(WATCH_INTERVAL).await;
    }
    Ok(ExitCode::SUCCESS)
}

async fn answer(approver_client: &ApproverClient, id: &str, approve: bool) -> Result<ExitCode> {
    let mut found = None;
    approver_client.each_pending(Some(id), |pending| Ok(found.replace(pending).is_none())).await?;
    let Some(pending) = found.filter(|pending| pending.id == id) else {
        Error::new(format!("no call `{id}` is waiting for you"))
            .hint("it may have been answered, withdrawn or expired, or be for another pool")
            .report();
        return Ok(ExitCode::FAILURE);
    };
    let receipt = approver_client.cast(&pending, approve).await?;
    let answer = if approve { "approved" } else { "rejected" };
    say(format_args!("{answer} {id} (record {})", receipt.record))?;
    for pools in receipt.awaiting {
        say(format_args!("it also needs approval from {pools}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Format {
    fn print(self, pending: &Pending) -> Result<bool> {
        let shown =
            Shown::of(pending).ok_or_else(|| Error::new("the kernel sent an unreadable call"))?;
        if self.json {
            return say_json(&shown);
        }
        let Shown { agent, tenant, environment, .. } = shown;
        let text = |raw: &Option<Box<RawValue>>| raw.as_ref().map_or(String::new(), Box::to_string);
        say(shown.id)?;
        for (label, value) in [
            ("caller", format!("{agent}, of {tenant}, in {environment}")),
            ("server", shown.server.unwrap_or_default().to_owned()),
            ("context", visible(&serde_json::json!(shown.context).to_string())),
            ("reason", shown.reason.to_owned()),
            ("expires", shown.expires.to_owned()),
            ("tool", text(&shown.tool)),
            ("prompt", text(&shown.prompt)),
            ("resource", text(&shown.resource)),
            ("arguments", shown.arguments.to_string()),
            ("other", shown.other_params.to_string()),
        ] {
            if label == "arguments" || !matches!(value.as_str(), "" | "{}") {
                say(format_args!("  {label:<9}  {value}"))?;
            }
        }
        say("")
    }
}

impl<'a> Shown<'a> {
    fn of(pending: &'a Pending) -> Option<Self> {
        let call = pending.call.as_ref()?;
        let message = Members::parse(std::str::from_utf8(&call.frame).ok()?)?;
        let mut params = Members::parse(message.get("params")?)?;
        let raw = |json: &str| RawValue::from_string(visible(json)).ok();
        let kind =
            Kind::from_method(&serde_json::from_str::<String>(message.get("method")?).ok()?)?;
        let name = raw(&params.remove(kind.key())?)?;
        let [tool, prompt, resource] = Kind::ALL.map(|any| (any == kind).then(|| name.clone()));
        Some(Self {
            id: &pending.id,
            tool,
            prompt,
            resource,
            arguments: raw(params.remove("arguments").as_deref().unwrap_or("{}"))?,
            other_params: raw(&params.to_string())?,
            server: call.server.as_deref(),
            context: &call.context,
            agent: &pending.agent,
            tenant: &pending.tenant,
            environment: &pending.environment,
            rule: pending.rule.as_deref(),
            reason: &pending.reason,
            expires: &pending.expires,
        })
    }
}
