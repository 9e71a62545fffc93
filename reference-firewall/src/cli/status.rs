//! `status`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use firewall_agents::adapter::HookAdapter;
use firewall_agents::adapter::activation::HookState;
use firewall_agents::clients;
use firewall_agents::status::{ClientStatus, Inspector};
use firewall_base::error::{Context, Result};
use firewall_kernel::analyser::Launcher;
use serde::Serialize;

use super::output::{say, say_json};
use super::{StateArg, this_program};

/// Of the JSON's format.
const VERSION: u32 = 1;

#[derive(Debug, Args)]
pub struct StatusArgs {
    /// Look only at this client
    #[arg(long, ignore_case = true, value_parser = clients::hook_flag_parser())]
    client: Option<&'static HookAdapter>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    version: u32,
    folder: PathBuf,
    clients: Vec<ClientStatus>,
    /// Why the analyser cannot be confined on this host.
    analyser_unconfined: Option<String>,
}

impl StatusArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let folder = std::env::current_dir().context("cannot find this folder")?;
        let program = this_program()?;
        let program = &program.to_string_lossy();
        let chosen =
            clients::hook_adapters().filter(|it| self.client.is_none_or(|one| one.name == it.name));
        let clients = chosen.map(|client| Inspector { client, folder: &folder, program }.status());
        let clients = clients.collect();
        let state = StateArg { state: None }.path()?;
        let analyser_unconfined =
            Launcher::new(&[relaunch, &["analyse"]].concat(), &state).why_unconfined()?;
        let report = Report { version: VERSION, folder, clients, analyser_unconfined };
        if self.json {
            say_json(&report)?;
        } else {
            report.lines().iter().try_for_each(|line| say(line).map(drop))?;
        }
        let states = report.clients.iter().map(|it| it.state);
        let worst = states.filter(|state| *state != HookState::NotInstalled).max();
        Ok(ExitCode::from(u8::from(worst != Some(HookState::Runs))))
    }
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("For a client that is started in {}:", self.folder.display())];
        for ClientStatus { client, state, files } in &self.clients {
            let verdict = match state {
                HookState::Runs => "runs the hook",
                HookState::MayMissEvents => "runs the hook, but may keep events from it",
                HookState::DoesNotRun => "does not run the hook",
                HookState::NotInstalled => "the hook is not installed",
            };
            lines.push(format!("{client:<9} {verdict}"));
            for status in files {
                lines.push(format!("{:<9} in {}", "", status.file.display()));
                lines.extend(status.reasons.iter().map(|reason| format!("{:<9} - {reason}", "")));
            }
        }
        lines.push(match &self.analyser_unconfined {
            Some(why) => format!("The command analyser runs unconfined on this host: {why}."),
            None => "The command analyser is confined on this host.".to_owned(),
        });
        lines
    }
}
