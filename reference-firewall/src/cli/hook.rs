//! `hook`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use clap::Args;
use firewall_agents::hook::answer::{Outcome, Reply};
use firewall_agents::hook::event::{Client, Event};
use firewall_agents::hook::{self, Counsel, DEFAULT_DEADLINE, Errand, gaps};
use firewall_base::error::{Context, Error, Result};
use firewall_base::text_file::read_text;
use firewall_client::bundle::parse_deadline;
use firewall_client::link::Link;
use firewall_client::route::{LocalKernel, Route};
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::call_context::ContextKey;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_protocol::state::State;
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::config::{Identity, ProxyConfig};

use super::{StateArg, block_on, this_program};

#[derive(Debug, Args)]
pub struct HookArgs {
    /// The coding agent that sends the event
    #[arg(long, ignore_case = true)]
    client: Client,
    /// Decide by this policy [default: the built-in coding profile]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    /// Read settings from this file, such as the one from `init` that names a kernel
    #[arg(long, value_name = "FILE", conflicts_with_all = ["policy", "state"])]
    config: Option<PathBuf>,
    /// Block what is not decided within this time. Keep it below the client's timeout [default: 3500]
    #[arg(long = "deadline-ms", value_name = "MS", value_parser = parse_deadline)]
    deadline: Option<Duration>,
}

impl HookArgs {
    pub fn run(self, relaunch: &[&str]) -> ExitCode {
        let (client, allowed) = (self.client, self.deadline.unwrap_or(DEFAULT_DEADLINE));
        let (deadline, heard) = (Instant::now() + allowed, Arc::new(OnceLock::new()));
        let relaunch = relaunch.iter().map(|&word| word.to_owned()).collect();
        let shared = Arc::clone(&heard);
        let outcome = supervised(allowed, move || self.work(&shared, deadline, relaunch));
        let noted = heard.get().map_or(Ok(()), |event| gaps::note(event, outcome.is_err()));
        let outcome = noted.and(outcome).unwrap_or_else(|error| {
            error.report();
            Outcome::failed(&error)
        });
        deliver(&Reply::to(heard.get(), client, outcome))
    }

    fn work(
        self,
        heard: &OnceLock<Event>,
        deadline: Instant,
        relaunch: Vec<String>,
    ) -> Result<Outcome> {
        let errand = hook::hear(std::io::stdin().lock(), self.client, heard);
        if matches!(errand, Ok(Errand::None)) {
            return Ok(Outcome::Pass);
        }
        let client = heard.get().map_or(self.client, |event| event.client);
        block_on(async {
            let counsel = self.counsel(client, deadline, relaunch).await;
            match errand {
                Ok(errand) => counsel?.settle(errand).await,
                Err(fault) => {
                    if let Ok(counsel) = counsel {
                        counsel.link.report(&fault).await;
                    }
                    Err(fault)
                }
            }
        })
    }

    async fn counsel(
        self,
        client: Client,
        deadline: Instant,
        relaunch: Vec<String>,
    ) -> Result<Counsel> {
        let config = match &self.config {
            Some(path) => ProxyConfig::read(path)?,
            None => {
                let caller = Caller::new(client.name(), DEFAULT_NAME, DEFAULT_ENVIRONMENT)?;
                let (policy, state) = (self.policy, self.state.state);
                let identity = Some(Identity::Named(caller));
                ProxyConfig { policy, state, identity, ..ProxyConfig::default() }
            }
        };
        let mut context: BTreeMap<_, _> = config.context.into_iter().collect();
        if let Some(file) = config.policy.as_ref().or(self.config.as_ref()) {
            context.extend([ContextKey::Policy.with(absolute(file)?)]);
        }
        let (route, bundled) = match config.identity {
            Some(Identity::Certified(bundle)) => {
                (Route::Remote(Box::new(bundle.endpoint)), bundle.deadline)
            }
            Some(Identity::Named(caller)) => {
                let text = config.policy.as_deref().map_or(Ok(CODING_PROFILE.into()), read_text)?;
                let folder = StateArg { state: config.state }.path()?;
                context.extend([ContextKey::State.with(absolute(&folder)?)]);
                let (state, program) = (State::create(&folder)?, this_program()?);
                let kernel =
                    LocalKernel { state, caller, policy_text: text.into(), program, relaunch };
                (Route::Local(Arc::new(kernel)), None)
            }
            None => return Err(Error::new("the config is for several callers, and a hook is one")),
        };
        let patience = self.deadline.or(config.deadline).or(bundled).unwrap_or(DEFAULT_DEADLINE);
        match Link::for_hook(route, patience).await {
            Ok(link) => Ok(Counsel { link, context, deadline, files_named_in }),
            Err(error) => {
                // The kernel knows a policy only as text. This names the file too.
                config.policy.as_deref().map(Policy::read).transpose()?;
                Err(error.prefixed("the policy kernel gave no decision: "))
            }
        }
    }
}

/// Most clients go ahead when a hook crashes or is slow. So the calling thread only keeps time, and
/// all that could hang or panic is on another.
fn supervised(
    allowed: Duration,
    work: impl FnOnce() -> Result<Outcome> + Send + 'static,
) -> Result<Outcome> {
    let (sender, finished) = mpsc::channel();
    firewall_shell::spawn_reader(move || drop(sender.send(work())))
        .context("cannot start a thread")?;
    finished.recv_timeout(allowed).map_err(|error| match error {
        mpsc::RecvTimeoutError::Disconnected => Error::new("it failed unexpectedly"),
        mpsc::RecvTimeoutError::Timeout => {
            Error::new(format!("the event was not read and decided within {allowed:?}"))
        }
    })?
}

fn absolute(path: &Path) -> Result<String> {
    let absolute =
        std::path::absolute(path).context(format_args!("cannot find {}", path.display()));
    Ok(absolute?.to_string_lossy().into_owned())
}

/// An answer that cannot be written is replaced by the status that blocks.
fn deliver(reply: &Reply) -> ExitCode {
    let mut stdout = std::io::stdout().lock();
    let written = reply.json.as_ref().map_or(Ok(()), |json| writeln!(stdout, "{json}"));
    match written.and_then(|()| stdout.flush()).context("cannot answer") {
        Ok(()) if !reply.blocks_by_status => return ExitCode::SUCCESS,
        Ok(()) => {}
        Err(error) => error.report(),
    }
    ExitCode::from(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_like_any_other() {
        let outcome = supervised(Duration::from_secs(180), || panic!("on purpose"));
        assert_eq!(outcome.err().unwrap().to_string(), "it failed unexpectedly");
    }
}

fn files_named_in(config: &Path) -> Vec<PathBuf> {
    let Some(config) = config.is_file().then(|| ProxyConfig::read(config).ok()).flatten() else {
        return Vec::new();
    };
    let list = match config.upstreams {
        Some(Upstreams::List { path, .. }) => Some(path),
        _ => None,
    };
    [config.policy, config.state, config.isolation, list]
        .into_iter()
        .flatten()
        .chain(config.private)
        .collect()
}
