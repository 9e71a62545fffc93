//! `hook`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use clap::Args;
use firewall_agents::adapter::event::Event;
use firewall_agents::adapter::{DEFAULT_DEADLINE, HookAdapter};
use firewall_agents::clients;
use firewall_agents::hook::{KernelClient, Outcome, Request, Response, pending_taint};
use firewall_base::error::{Context, Error, Result, printable};
use firewall_base::text_file::read_text;
use firewall_client::bundle::parse_deadline;
use firewall_client::link::Link;
use firewall_client::route::{LocalKernel, Route};
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::call_context::ContextKey;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_protocol::state::{self, State};
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::config::{Identity, ProxyConfig};

use super::{StateArg, block_on, this_program};
use crate::analyser;
use crate::hook_relay::HookKernel;

#[derive(Debug, Args)]
pub struct HookArgs {
    /// The coding agent that sends the event
    #[arg(long, ignore_case = true, value_parser = clients::hook_flag_parser())]
    client: &'static HookAdapter,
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
    /// Relay the questions of this hook out of the sandbox whose launcher has this process id
    #[arg(long, hide = true, value_name = "PID")]
    relay_for: Option<i32>,
}

impl HookArgs {
    pub fn run(self, relaunch: &[&str]) -> ExitCode {
        let (client, time_limit) = (self.client, self.deadline.unwrap_or(DEFAULT_DEADLINE));
        let (deadline, parsed) = (Instant::now() + time_limit, Arc::new(OnceLock::new()));
        let relaunch = relaunch.iter().map(|&word| word.to_owned()).collect();
        if let Some(parent) = self.relay_for {
            let served = self.kernel(client, relaunch).and_then(|it| block_on(it.serve(parent)));
            return served.map_or(ExitCode::from(2), |()| ExitCode::SUCCESS);
        }
        let shared = Arc::clone(&parsed);
        let outcome =
            run_with_watchdog(time_limit, move || self.evaluate_event(&shared, deadline, relaunch));
        let recorded =
            parsed.get().map_or(Ok(()), |event| pending_taint::record(event, outcome.is_err()));
        let outcome = recorded.and(outcome).unwrap_or_else(|error| {
            error.report();
            Outcome::fail_closed(&error)
        });
        write_response(&Response::new(parsed.get(), client, outcome))
    }

    fn evaluate_event(
        self,
        parsed: &OnceLock<Event>,
        deadline: Instant,
        relaunch: Vec<String>,
    ) -> Result<Outcome> {
        let Some(request) = Request::read(std::io::stdin().lock(), self.client, parsed).transpose()
        else {
            return Ok(Outcome::Pass);
        };
        let client = parsed.get().map_or(self.client, |event| event.client);
        block_on(async {
            let kernel = self.connect(client, deadline, relaunch).await;
            match request {
                Ok(request) => kernel?.evaluate(request).await,
                Err(error) => {
                    if let Ok(kernel) = kernel {
                        kernel.link.report(&error).await;
                    }
                    Err(error)
                }
            }
        })
    }

    async fn connect(
        self,
        client: &'static HookAdapter,
        deadline: Instant,
        relaunch: Vec<String>,
    ) -> Result<KernelClient> {
        let relay =
            state::default_path().map(|it| it.join(format!("relay-{}.sock", self.client.name)));
        let (kernel, analyser) = match relay.ok().filter(|socket| socket.is_symlink()) {
            Some(socket) => {
                let (route, context) = (Route::Relayed(socket), BTreeMap::new());
                let deadline = self.deadline.unwrap_or(DEFAULT_DEADLINE);
                (HookKernel { route, deadline, context }, Some(analyser::in_this_process()))
            }
            None => (self.kernel(client, relaunch)?, None),
        };
        let HookKernel { route, deadline: timeout, context } = kernel;
        let is_local = matches!(route, Route::Local(_));
        match Link::for_hook(route, timeout, analyser).await {
            Ok(link) => Ok(KernelClient { link, context, deadline, files_named_in }),
            Err(error) => {
                // If the policy is at fault, report that instead: the kernel's error names no file.
                if is_local {
                    self.config(client)?.policy.as_deref().map(Policy::read).transpose()?;
                }
                Err(error.prefixed("the policy kernel gave no decision: "))
            }
        }
    }

    fn config(&self, client: &HookAdapter) -> Result<ProxyConfig> {
        Ok(match &self.config {
            Some(path) => ProxyConfig::read(path)?,
            None => {
                let caller = Caller::new(client.agent, DEFAULT_NAME, DEFAULT_ENVIRONMENT)?;
                let (policy, state) = (self.policy.clone(), self.state.state.clone());
                let identity = Some(Identity::Named(caller));
                ProxyConfig { policy, state, identity, ..ProxyConfig::default() }
            }
        })
    }

    fn kernel(&self, client: &HookAdapter, relaunch: Vec<String>) -> Result<HookKernel> {
        let config = self.config(client)?;
        let mut context: BTreeMap<_, _> = config.context.into_iter().collect();
        if let Some(file) = config.policy.as_ref().or(self.config.as_ref()) {
            context.extend([ContextKey::Policy.with(absolute(file)?)]);
        }
        let (route, bundle_deadline) = match config.identity {
            Some(Identity::Certified(bundle)) => (Route::Remote(bundle.kernels), bundle.deadline),
            Some(Identity::Named(caller)) => {
                let text = config.policy.as_deref().map_or(Ok(CODING_PROFILE.into()), read_text)?;
                let folder = StateArg { state: config.state }.path()?;
                context.extend([ContextKey::State.with(absolute(&folder)?)]);
                let (state, program) = (State::create(&folder)?, this_program()?);
                let kernel = LocalKernel {
                    state,
                    caller,
                    policy_text: text.into(),
                    program,
                    relaunch,
                    for_hook: true,
                };
                (Route::Local(Arc::new(kernel)), None)
            }
            None => return Err(Error::new("the config is for several callers, and a hook is one")),
        };
        let deadline = self.deadline.or(config.deadline).or(bundle_deadline);
        Ok(HookKernel { route, deadline: deadline.unwrap_or(DEFAULT_DEADLINE), context })
    }
}

/// Most clients go ahead when a hook crashes or is slow. So the calling thread only keeps time, and
/// all that could hang or panic is on another.
fn run_with_watchdog(
    time_limit: Duration,
    work: impl FnOnce() -> Result<Outcome> + Send + 'static,
) -> Result<Outcome> {
    let (sender, finished) = mpsc::channel();
    firewall_shell::spawn_reader(move || drop(sender.send(work())))
        .context("cannot start a thread")?;
    finished.recv_timeout(time_limit).map_err(|error| match error {
        mpsc::RecvTimeoutError::Disconnected => Error::new("it failed unexpectedly"),
        mpsc::RecvTimeoutError::Timeout => {
            Error::new(format!("the event was not read and decided within {time_limit:?}"))
        }
    })?
}

fn absolute(path: &Path) -> Result<String> {
    let absolute =
        std::path::absolute(path).context(format_args!("cannot find {}", path.display()));
    Ok(absolute?.to_string_lossy().into_owned())
}

/// If the response cannot be written, the exit status blocks instead.
fn write_response(response: &Response) -> ExitCode {
    if let Some(message) = &response.message {
        // The status blocks, with or without its reason.
        let _ = writeln!(std::io::stderr(), "{}", printable(message));
    }
    let mut stdout = std::io::stdout().lock();
    let written = response.json.as_ref().map_or(Ok(()), |json| writeln!(stdout, "{json}"));
    match written.and_then(|()| stdout.flush()).context("cannot answer") {
        Ok(()) if !response.blocks_by_status => return ExitCode::SUCCESS,
        Ok(()) => {}
        Err(error) => error.report(),
    }
    ExitCode::from(2)
}

/// The policy, keys and other files that a proxy's config names.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_a_failure_like_any_other() {
        let outcome = run_with_watchdog(Duration::from_secs(180), || panic!("on purpose"));
        assert_eq!(outcome.err().unwrap().to_string(), "it failed unexpectedly");
    }
}
