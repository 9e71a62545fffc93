//! Both ends of `proxy --isolate`: the proxy's, and the launcher that it starts for each server.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::suggest::suggest;
use firewall_proxy::config::ProxyConfig;
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::isolation::{Isolation, Isolator};
use firewall_proxy::upstream::Server;
use mcpeval_sandbox::{CANNOT_START, Policy};
use rustix::process::{self, Signal};

use super::{StateArg, this_program};

#[derive(Debug, Args)]
pub struct IsolatedArgs {
    /// The process that this one must not outlive
    #[arg(long)]
    proxy: i32,
    /// The sandbox's encoded policy, in one or more parts
    #[arg(long, required = true)]
    policy: Vec<String>,
    /// The server's program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl IsolatedArgs {
    pub fn run(self) -> ExitCode {
        match self.prepare() {
            Ok(policy) => mcpeval_sandbox::run(policy, &self.command),
            Err(error) => {
                error.report();
                ExitCode::from(CANNOT_START)
            }
        }
    }

    /// Ties this process's life to the proxy's, and decodes the policy.
    fn prepare(&self) -> Result<Policy> {
        // The sandbox ends everything in it when its launcher dies.
        let is_tied = process::set_parent_process_death_signal(Some(Signal::KILL)).is_ok();
        if !is_tied || process::getppid().is_none_or(|it| it.as_raw_pid() != self.proxy) {
            return Err(Error::new("the proxy ended before its server started"));
        }
        Policy::decode(&self.policy.concat()).context("cannot read the sandbox's policy")
    }
}

/// The servers, each with its sandbox if the config asks for that. `name` is from `--server`.
pub fn servers(
    upstreams: Upstreams,
    config: &ProxyConfig,
    name: Option<&str>,
    relaunch: &[&str],
) -> Result<Vec<Arc<Server>>> {
    let unnamed = name.map(str::to_owned).or_else(|| upstreams.identity()).unwrap_or_default();
    let (list, is_whole_list) = match &upstreams {
        Upstreams::List { path, only } => (Some(path.clone()), only.is_none()),
        _ => (None, false),
    };
    let mut servers = upstreams.resolve()?;
    if config.isolates() {
        let isolation = config.isolation.as_deref().map(Isolation::read).transpose()?;
        let isolation = isolation.unwrap_or_default();
        let served: Vec<_> = servers.iter().filter_map(|server| server.name.as_deref()).collect();
        for name in isolation.names().filter(|name| is_whole_list && !served.contains(name)) {
            let hint = suggest(name, &served);
            log_line(
                "warning",
                format_args!("the isolation file names `{name}`, which is not served; {hint}"),
            );
        }
        let state = StateArg { state: config.state.clone() }.path()?;
        let files =
            [list.clone(), config.policy.clone(), config.isolation.clone()].into_iter().flatten();
        let proxy = format!("--proxy={}", std::process::id());
        let words = relaunch.iter().copied().chain(["isolated", &proxy]).map(OsString::from);
        let isolator = Isolator {
            isolation,
            state: std::path::absolute(state).context("cannot find the state folder")?,
            list: list.and_then(|list| list.canonicalize().ok()),
            private: files.chain(config.private.iter().cloned()).collect(),
            launcher: (this_program()?, words.collect()),
        };
        isolator.confine(&mut servers, &unnamed)?;
    }
    Ok(servers.into_iter().map(Arc::new).collect())
}
