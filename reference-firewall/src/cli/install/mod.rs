//! `install`.

mod hook;
mod servers;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args};
use firewall_agents::adapter::Client;
use firewall_agents::clients;
use firewall_agents::install::FirewallCommand;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_client::bundle::parse_deadline;
use firewall_proxy::config::ProxyConfig;

use super::policy::load_and_warn;
use super::this_program;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("goal").required(true).multiple(true).args(["policy", "config", "undo", "hook"])))]
pub struct InstallArgs {
    /// The client to change
    #[arg(long, ignore_case = true, value_parser = clients::install_flag_parser())]
    client: &'static Client,
    /// Set up the hook for the client's own tools, instead of wrapping its servers
    #[arg(long, conflicts_with = "skip")]
    hook: bool,
    /// With --hook: for the project in this folder, instead of for this user
    #[arg(long, requires = "hook", conflicts_with = "file")]
    project: bool,
    /// With --hook: for every user, in the settings that a repository cannot override. Run it as root
    #[arg(long, requires = "hook", conflicts_with_all = ["file", "project"])]
    managed: bool,
    /// With --hook: its deadline. The client's timeout is set above it
    #[arg(long = "deadline-ms", value_name = "MS", requires = "hook", value_parser = parse_deadline)]
    deadline: Option<Duration>,
    /// Change only this file [default: the client's files for this user and this folder]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// Decide by this policy [default with --hook: the built-in coding profile]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The kernel's folder, for its keys and log [default: ~/.local/state/mcpeval-firewall]
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Have each proxy, or the hook, read this config, such as the one from `init` that names a kernel
    #[arg(long, value_name = "FILE", conflicts_with_all = ["policy", "state"])]
    config: Option<PathBuf>,
    /// Leave this server as it is; may be repeated
    #[arg(long, value_name = "NAME")]
    skip: Vec<String>,
    /// Wrap remote servers without first asking each whether it has a sign-in
    #[arg(long, conflicts_with = "hook")]
    no_probe: bool,
    /// Make the change without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show the change
    #[arg(long)]
    dry_run: bool,
    /// Take the proxy, or the hook, out again
    #[arg(long)]
    undo: bool,
}

impl InstallArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        if self.hook {
            self.install_hook(self.firewall_command(relaunch, "hook")?)
        } else {
            self.install_proxy(&self.firewall_command(relaunch, "proxy")?)
        }
    }

    fn leave_unchanged(&self) -> ExitCode {
        let why =
            if self.dry_run { "a dry run, so nothing was changed" } else { "nothing to change" };
        log_line("install", why);
        ExitCode::SUCCESS
    }

    /// Checks the policy or config, since a client shows little of why a server did not start.
    fn firewall_command(&self, relaunch: &[&str], subcommand: &str) -> Result<FirewallCommand> {
        let mut args: Vec<String> =
            relaunch.iter().chain(&[subcommand]).map(|&word| word.to_owned()).collect();
        if !self.undo {
            self.policy.as_deref().map(load_and_warn).transpose()?;
            self.config.as_deref().map(check_config).transpose()?;
            for (flag, path) in
                [("--policy", &self.policy), ("--state", &self.state), ("--config", &self.config)]
            {
                if let Some(path) = path {
                    args.extend([flag.to_owned(), self.path_argument(path)?]);
                }
            }
        }
        Ok(FirewallCommand { program: self.path_argument(&this_program()?)?, args })
    }

    /// A path as the client must be given it, whichever folder it starts the proxy in.
    fn path_argument(&self, path: &Path) -> Result<String> {
        let absolute =
            std::path::absolute(path).context(format_args!("cannot find {}", path.display()))?;
        let would_expand = |word| self.client.mcp.as_ref().is_some_and(|it| it.would_expand(word));
        let word = absolute.to_str().filter(|word| self.undo || !would_expand(word));
        word.map(str::to_owned).ok_or_else(|| {
            Error::new(format!(
                "the client would not read the path {} as it is",
                absolute.display()
            ))
            .hint("use a path in UTF-8 without `$`")
        })
    }
}

fn check_config(path: &Path) -> Result<()> {
    let config = ProxyConfig::read(path)?;
    if config.listen.is_some() {
        return Err(Error::new(format!(
            "{} has `listen`, but a client starts its proxies on stdio",
            path.display()
        ))
        .hint("use a config without it"));
    }
    config.policy.as_deref().map(load_and_warn).transpose().map(drop)
}

fn confirmed(what: impl std::fmt::Display) -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        log_line(
            "install",
            "nothing was changed, because there is no terminal to ask at; add --yes",
        );
        return Ok(false);
    }
    let confirmed = super::consent::says_yes(format_args!("Change {what}?"))?;
    if !confirmed {
        log_line("install", "nothing was changed");
    }
    Ok(confirmed)
}
