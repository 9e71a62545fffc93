//! `kernel`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use firewall_base::error::{Error, Result};
use firewall_kernel::analyser::{Launcher, Pool};
use firewall_kernel::store::{self, Durability, Location, Store};
use firewall_protocol::state::{self, State};
use firewall_telemetry::logs;
use tokio::sync::watch;

use super::policy::load_and_warn;
use super::reload::Reloads;
use super::{DEFAULT_ADDRESS, StateArg, TelemetryArgs, block_on};

#[derive(Debug, Args)]
pub struct KernelArgs {
    /// The policy, which SIGHUP reloads [default: policy.yaml, in the state folder]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    /// The address to listen on
    #[arg(long, value_name = "IP:PORT", default_value = DEFAULT_ADDRESS)]
    listen: SocketAddr,
    /// Flush each decision to the disk before answering, so that a power cut loses none
    #[arg(long)]
    durable: bool,
    /// Share a store in PostgreSQL with other kernels. The state folder remembers it [default: SQLite]
    #[arg(long, value_name = "postgres://…")]
    store: Option<String>,
    #[command(flatten)]
    telemetry: TelemetryArgs,
    /// Be the local kernel that `proxy --policy` starts
    #[arg(long, hide = true, conflicts_with_all = ["policy", "listen", "durable", "store"])]
    local: bool,
    /// A hook is starting this kernel, and waits for it
    #[arg(long, hide = true, requires = "local")]
    for_hook: bool,
}

impl KernelArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        logs::start(self.telemetry.log_format.unwrap_or_default());
        let state =
            State::open(&self.state.path()?).map_err(|error| error.hint("`init` makes it"))?;
        let analysers = Pool::new(Launcher::new(&[relaunch, &["analyse"]].concat(), state.path()));
        if self.local {
            return block_on(firewall_kernel::server::serve_local(
                &state,
                analysers,
                self.for_hook,
            ))
            .map(|()| ExitCode::SUCCESS);
        }
        let path = self.policy.unwrap_or_else(|| state.file(state::POLICY));
        let (policy, text) = load_and_warn(&path)?;
        let (in_force, live) = watch::channel(Arc::new(policy));
        let durability = if self.durable { Durability::PowerCut } else { Durability::Crash };
        let shared = self.store.as_deref().map(Location::parse).transpose()?;
        let is_alone = shared.is_none() && !store::is_shared(&state);
        let _lock = is_alone.then(|| state.lock()).transpose()?;
        if !state.file(state::KERNEL_CERTIFICATE).exists() {
            return Err(Error::new(format!(
                "{} has no certificate for a kernel",
                state.path().display()
            ))
            .hint("`init` makes the kernel's keys and certificates"));
        }
        let store = match shared {
            Some(location) => Store::open_shared(&state, location)?,
            None => Store::open(&state, durability)?,
        };
        block_on(async {
            let mut reloads = Reloads::new(path, text)?;
            tokio::spawn(async move {
                loop {
                    let policy = Arc::new(reloads.next().await.0);
                    in_force.send_replace(Arc::clone(&policy));
                    reloads.announce(&policy);
                }
            });
            firewall_kernel::server::serve_remote(
                &state,
                live,
                self.listen,
                self.telemetry.admin,
                store,
                analysers,
            )
            .await
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
