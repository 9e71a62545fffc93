//! `install`.

mod hook;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{ArgGroup, Args};
use firewall_agents::install::client::Client;
use firewall_agents::install::file::ClientFile;
use firewall_agents::install::receipt::Receipt;
use firewall_agents::install::{Goal, Launch, Outcome, Plan, Request};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::in_file;
use firewall_client::bundle::parse_deadline;
use firewall_proxy::config::ProxyConfig;

use super::output::{counted, say};
use super::policy::load_and_warn;
use super::this_program;

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("goal").required(true).multiple(true).args(["policy", "config", "undo", "hook"])))]
pub struct InstallArgs {
    /// The client to change
    #[arg(long, ignore_case = true)]
    client: Client,
    /// Set up the hook for the client's own tools, instead of wrapping its servers
    #[arg(long, conflicts_with = "skip")]
    hook: bool,
    /// With --hook: for the project in this folder, instead of for this user
    #[arg(long, requires = "hook", conflicts_with = "file")]
    project: bool,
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

struct Job {
    name: PathBuf,
    file: ClientFile,
    receipt: Receipt,
    plan: Plan,
}

impl InstallArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        if self.hook {
            return self.install_hook(self.launch(relaunch, "hook")?);
        }
        let launch = self.launch(relaunch, "proxy")?;
        let goal = if self.undo { Goal::Unwrap } else { Goal::Wrap };
        let request = Request { client: self.client, goal, launch: &launch, skip: &self.skip };
        let mut jobs: Vec<Job> = Vec::new();
        for name in self.files()? {
            let job = Job::plan(name, &request)?;
            if jobs.iter().all(|other| other.file.real != job.file.real) {
                jobs.push(job);
            }
        }
        self.check_servers(&jobs)?;
        let mut changes = 0;
        for job in &jobs {
            changes += job.show(goal)?;
        }
        jobs.retain(|job| job.plan.text != job.file.saved.text);
        if jobs.is_empty() || self.dry_run {
            return Ok(self.leave_unchanged());
        }
        jobs.iter().try_for_each(|job| job.file.check_replaceable())?;
        if !self.yes && !agreed(counted(changes, "server"))? {
            return Ok(ExitCode::FAILURE);
        }
        for job in &jobs {
            if self.file.is_some() && goal == Goal::Wrap {
                firewall_agents::install::elsewhere::add(&job.file.real)?;
            }
            job.carry_out(goal)?;
            log_line("install", format_args!("wrote {}", job.name.display()));
        }
        log_line(
            "install",
            format_args!("changed {}; restart the client", counted(changes, "server")),
        );
        Ok(ExitCode::SUCCESS)
    }

    fn leave_unchanged(&self) -> ExitCode {
        let why =
            if self.dry_run { "a dry run, so nothing was changed" } else { "nothing to change" };
        log_line("install", why);
        ExitCode::SUCCESS
    }

    /// Checks the policy or config, since a client shows little of why a server did not start.
    fn launch(&self, relaunch: &[&str], command: &str) -> Result<Launch> {
        let mut words: Vec<String> =
            relaunch.iter().chain(&[command]).map(|&word| word.to_owned()).collect();
        if !self.undo {
            self.policy.as_deref().map(load_and_warn).transpose()?;
            self.config.as_deref().map(check_config).transpose()?;
            for (flag, path) in
                [("--policy", &self.policy), ("--state", &self.state), ("--config", &self.config)]
            {
                if let Some(path) = path {
                    words.extend([flag.to_owned(), self.word(path)?]);
                }
            }
        }
        Ok(Launch { program: self.word(&this_program()?)?, words })
    }

    /// A path as the client must be given it, whichever folder it starts the proxy in.
    fn word(&self, path: &Path) -> Result<String> {
        let absolute =
            std::path::absolute(path).context(format_args!("cannot find {}", path.display()))?;
        let word = absolute.to_str().filter(|word| self.undo || !self.client.would_expand(word));
        word.map(str::to_owned).ok_or_else(|| {
            Error::new(format!(
                "the client would not read the path {} as it is",
                absolute.display()
            ))
            .hint("use a path in UTF-8 without `$`")
        })
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        if let Some(file) = &self.file {
            return Ok(vec![file.clone()]);
        }
        let places =
            self.client.files(&std::env::current_dir().context("cannot find this folder")?);
        let found: Vec<PathBuf> = places.iter().filter(|path| path.exists()).cloned().collect();
        if found.is_empty() {
            return Err(Error::new(format!(
                "found none of this client's files: {}",
                listed(&places)
            ))
            .hint("run this in the project's folder, or name the file with --file"));
        }
        Ok(found)
    }

    /// Success must not be reported where nothing is guarded, or a misspelt server is.
    fn check_servers(&self, jobs: &[Job]) -> Result<()> {
        let names =
            || jobs.iter().flat_map(|job| &job.plan.servers).filter_map(|it| it.path.last());
        if let Some(unknown) = self.skip.iter().find(|skip| names().all(|name| name != *skip)) {
            return Err(Error::new(format!(
                "--skip names `{unknown}`, but there is no such server"
            )));
        }
        if names().next().is_none() && !self.undo {
            return Err(Error::new(format!(
                "no MCP servers are in {}",
                listed(jobs.iter().map(|job| &job.name))
            ))
            .hint("add them to the client first, or name another file with --file"));
        }
        Ok(())
    }
}

impl Job {
    fn plan(name: PathBuf, request: &Request) -> Result<Self> {
        let file = ClientFile::read(&name)?;
        let receipt = Receipt::path(&file.real)
            .map_or_else(|_| Ok(Receipt::default()), |it| Receipt::read(&it))?;
        let plan = request
            .plan(&file.saved.text, receipt.clone())
            .map_err(|error| in_file(error, &name))?;
        Ok(Self { name, file, receipt, plan })
    }

    /// Returns how many servers change.
    fn show(&self, goal: Goal) -> Result<u64> {
        let mut changes = 0;
        for server in &self.plan.servers {
            let path = server.path.join(".");
            match &server.outcome {
                Outcome::Changed { diff, notes } => {
                    if changes == 0 {
                        say(format_args!("--- {}", self.name.display()))?;
                    }
                    changes += 1;
                    say(format_args!("@@ {path}"))?;
                    diff.iter().try_for_each(|line| say(line).map(drop))?;
                    notes.iter().for_each(|note| log_line("note", format_args!("{path}: {note}")));
                }
                Outcome::AsWanted if goal == Goal::Unwrap => {}
                Outcome::AsWanted => log_line("note", format_args!("{path} is wrapped already")),
                Outcome::LeftAlone(why) => {
                    log_line(
                        "warning",
                        format_args!(
                            "{}: {path} is left alone, because {why}",
                            self.name.display()
                        ),
                    );
                }
            }
        }
        Ok(changes)
    }

    /// In the order that leaves a receipt in place for as long as a proxy is.
    fn carry_out(&self, goal: Goal) -> Result<()> {
        let keep_receipt = || {
            if self.plan.receipt == self.receipt {
                Ok(())
            } else {
                self.plan.receipt.write(&Receipt::path(&self.file.real)?)
            }
        };
        match goal {
            Goal::Wrap => keep_receipt().and_then(|()| self.file.replace(&self.plan.text)),
            Goal::Unwrap => self.file.replace(&self.plan.text).and_then(|()| keep_receipt()),
        }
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

fn agreed(what: impl std::fmt::Display) -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        log_line(
            "install",
            "nothing was changed, because there is no terminal to ask at; add --yes",
        );
        return Ok(false);
    }
    let agreed = super::consent::says_yes(format_args!("Change {what}?"))?;
    if !agreed {
        log_line("install", "nothing was changed");
    }
    Ok(agreed)
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    paths.into_iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}
