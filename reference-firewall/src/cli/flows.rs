//! `flows list` and `clear`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result, log_line};
use firewall_kernel::audit::{Entry, Event};
use firewall_kernel::store::Store;
use firewall_protocol::caller::Caller;
use firewall_protocol::state::State;

use super::output::{say, say_json};
use super::{CallerArgs, StateArg};

#[derive(Debug, Args)]
pub struct FlowsArgs {
    #[command(subcommand)]
    command: Command,
    /// The kernel's folder [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR", global = true)]
    state: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print what each caller has read, and until when that counts
    List {
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Forget what one caller has read, once its context is really new; exit 1 if it has no marks
    Clear(CallerArgs),
}

impl FlowsArgs {
    pub fn run(self) -> Result<ExitCode> {
        let state = State::open(&StateArg { state: self.state }.path()?)?;
        let mut store = Store::open_existing(&state)?;
        match self.command {
            Command::List { json } => list(&mut store, json).map(|()| ExitCode::SUCCESS),
            Command::Clear(caller) => clear(&mut store, caller.caller()?),
        }
    }
}

fn list(store: &mut Store, json: bool) -> Result<()> {
    let marks = store.transact(|transaction| transaction.taints(transaction.now()))?;
    if marks.is_empty() && !json {
        log_line("flows", "no caller is marked");
    }
    for taint in marks {
        let (who, label, expires) = (described(&taint.caller), taint.label, &taint.expires);
        let trial = if taint.enforced { "" } else { " (shadow mode)" };
        let line = format!("{who}: {label}, until {expires}{trial}");
        if !if json { say_json(&taint)? } else { say(line)? } {
            break;
        }
    }
    Ok(())
}

fn clear(store: &mut Store, caller: Caller) -> Result<ExitCode> {
    let who = described(&caller);
    let record = store.transact(|transaction| {
        if !transaction.taints(transaction.now())?.iter().any(|taint| taint.caller == caller) {
            return Ok(None);
        }
        transaction.clear_taints(&caller)?;
        let reason = "An operator cleared this caller's marks.";
        transaction.record(Entry::new(Event::Cleared, caller, Decision::Allow, reason)).map(Some)
    })?;
    let Some(record) = record else {
        Error::new(format!("{who} has no marks"))
            .hint(
                "`flows list` shows the callers; name one with --agent, --tenant and --environment",
            )
            .report();
        return Ok(ExitCode::FAILURE);
    };
    say(format_args!("cleared {who} (record {record})")).map(|_| ExitCode::SUCCESS)
}

fn described(Caller { agent, tenant, environment }: &Caller) -> String {
    format!("{agent}, of {tenant}, in {environment}")
}
