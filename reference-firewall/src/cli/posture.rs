//! `posture`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args};
use firewall_base::error::{Error, Result, log_line};
use firewall_policy::Policy;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_protocol::state;
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::config::{Access, Identity, ProxyConfig};
use firewall_wire::yaml;

use super::output::{say, say_json};
use super::{CallerArgs, block_on, isolated, login};
use crate::posture::inventory::Inventory;
use crate::posture::report::{Report, Verdict};
use crate::posture::situation::{Host, Requesters, Situation};
use crate::posture::{Assessor, Unlabelled};

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("subject").required(true).multiple(true).args(["file", "config", "servers"])))]
#[command(
    after_help = "Exits 1 if an agent has all three legs open, and 3 if that cannot be told \
    because a server's tools, or what one does, are not known."
)]
pub struct PostureArgs {
    /// A client's `mcpServers` JSON, or the file of `proxy --config`
    #[arg(conflicts_with = "config")]
    file: Option<PathBuf>,
    /// The file of `proxy --config`. Each caller in it is an agent
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// An `mcpServers` JSON, in place of any servers that the config names
    #[arg(long, value_name = "FILE")]
    servers: Option<PathBuf>,
    /// The policy that stands before these servers [default: the config's, or none]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Where the agent runs
    #[arg(long, value_name = "WHERE", default_value = "workstation", ignore_case = true)]
    runs_on: Host,
    /// Whom its requests come from
    #[arg(long, value_name = "WHO", default_value = "trusted", ignore_case = true)]
    requests: Requesters,
    /// A saved answer to `tools/list`, or a folder of them named after their servers; may be repeated
    #[arg(long, value_name = "[SERVER=]PATH")]
    tools: Vec<PathBuf>,
    /// Take tools from the pins in this folder [default: the one that the policy's proxy uses]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Start or connect to each server that has no saved list, to ask for its tools. This runs it
    #[arg(long)]
    start: bool,
    /// Take the policy's labels as complete: a tool without one belongs to no leg
    #[arg(long)]
    no_guess: bool,
    #[command(flatten)]
    caller: CallerArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl PostureArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let config = self.configuration()?;
        let policy = self.policy.as_ref().or(config.policy.as_ref());
        let policy = policy.map(|path| Policy::read(path)).transpose()?.map(|(policy, _)| policy);
        let callers = self.callers(&config)?;
        if policy.is_none() && self.no_guess {
            return Err(Error::new("--no-guess needs a policy's labels").hint("give --policy"));
        }
        if policy.is_none() && !identities(&config).is_empty() {
            log_line("warning", "the kernel has this config's policy; give a copy with --policy");
        }
        let inventory = self.inventory(&config, policy.is_some(), relaunch)?;
        let scene = Assessor {
            servers: &inventory.servers,
            policy: policy.as_ref(),
            situation: Situation { runs_on: self.runs_on, requests: self.requests },
            unlabelled: if self.no_guess { Unlabelled::Harmless } else { Unlabelled::Guess },
        };
        let report = Report::of(scene, &callers);
        if self.json {
            say_json(&report)?;
        } else {
            report.lines().into_iter().try_for_each(|line| say(line).map(drop))?;
        }
        Ok(ExitCode::from(match report.verdict() {
            Verdict::Contained => 0,
            Verdict::Exposed => 1,
            Verdict::Unknown => 3,
        }))
    }

    fn configuration(&self) -> Result<ProxyConfig> {
        let list = |path: &PathBuf| Upstreams::List { path: path.clone(), only: None };
        let mut config = match self.file.as_ref().or(self.config.as_ref()) {
            Some(path) if !is_server_list(path)? => ProxyConfig::read(path)?,
            other => ProxyConfig { upstreams: other.map(list), ..ProxyConfig::default() },
        };
        config.private.extend(self.file.iter().chain(&self.config).cloned());
        config.upstreams = self.servers.as_ref().map(list).or(config.upstreams);
        Ok(config)
    }

    fn callers(&self, config: &ProxyConfig) -> Result<Vec<Caller>> {
        let (flagged, identities) = (self.caller.caller()?, identities(config));
        if identities.is_empty() {
            return Ok(vec![flagged]);
        }
        if flagged != Caller::new(DEFAULT_NAME, DEFAULT_NAME, DEFAULT_ENVIRONMENT)? {
            return Err(Error::new("the config names its own callers")
                .hint("leave out --agent, --tenant and --environment"));
        }
        let mut callers = Vec::new();
        for identity in identities {
            let caller = match identity {
                Identity::Named(caller) => caller,
                Identity::Certified(bundle) => bundle.caller.as_ref().ok_or_else(|| {
                    Error::new("a certificate in the config names no caller")
                        .hint("give a caller's bundle from `init`, not an approver's")
                })?,
            };
            if !callers.contains(caller) {
                callers.push(caller.clone());
            }
        }
        Ok(callers)
    }

    fn inventory(
        &self,
        config: &ProxyConfig,
        has_policy: bool,
        relaunch: &[&str],
    ) -> Result<Inventory> {
        let mut inventory =
            Inventory::of(config.upstreams.clone(), config.server.as_deref(), &config.context)?;
        self.tools.iter().try_for_each(|given| inventory.read_saved(given))?;
        if self.start {
            if let Some(upstreams) = config.upstreams.clone().filter(|_| config.isolates()) {
                let name = config.server.as_deref();
                inventory.isolate(isolated::servers(upstreams, config, name, relaunch)?);
            }
            block_on(async {
                inventory
                    .start_servers(login::logins_of(config, self.state.clone()).ok().as_ref())
                    .await;
                Ok(())
            })?;
        }
        let usual = config.state.clone().or_else(|| state::default_path().ok());
        let is_wanted = has_policy && inventory.servers.iter().any(|it| it.source.is_none());
        let usual = usual.filter(|folder| is_wanted && folder.join(state::STORE).exists());
        if let Some(folder) = self.state.as_ref().or(usual.as_ref()) {
            inventory.read_pins(folder)?;
        }
        Ok(inventory)
    }
}

fn identities(config: &ProxyConfig) -> Vec<&Identity> {
    match &config.access {
        Some(Access::Callers(callers)) => callers.iter().map(|(_, identity)| identity).collect(),
        _ => config.identity.iter().collect(),
    }
}

/// A proxy's config may be written as JSON too, but then it says who decides.
fn is_server_list(path: &Path) -> Result<bool> {
    let text = firewall_base::text_file::read_text(path)?;
    let decides =
        |(key, _): &(yaml::Node, _)| matches!(key.text(), Ok("policy" | "kernel" | "callers"));
    let is_config = yaml::parse(&text)
        .is_ok_and(|root| root.entries().is_ok_and(|all| all.iter().any(decides)));
    Ok(text.trim_start().starts_with(['{', '/']) && !is_config)
}
