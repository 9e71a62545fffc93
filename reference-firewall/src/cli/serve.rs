//! `proxy` and `kernel`.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgGroup, Args};
use firewall_base::error::{Error, Result};
use firewall_client::bundle::{DEFAULT_DEADLINE, parse_deadline};
use firewall_client::link::Link;
use firewall_client::route::{LocalKernel, Route};
use firewall_kernel::analyser::{Launcher, Pool};
use firewall_kernel::store::Durability;
use firewall_protocol::state::{self, State};
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::config::{Access, Identity, ProxyConfig, parse_listen};
use firewall_proxy::edge::http::access::TokenFile;
use firewall_proxy::edge::http::{self, Account};
use firewall_proxy::edge::stdio;
use firewall_proxy::principal::Principal;
use firewall_proxy::upstream::ServerTransport;
use tokio::sync::watch;

use super::policy::load_and_warn;
use super::reload::Reloads;
use super::{CallerArgs, ContextArgs, DEFAULT_ADDRESS, StateArg, block_on, isolated, this_program};

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("decider").required(true).args(["policy", "config"])))]
#[command(group(ArgGroup::new("upstream").args(["command", "url", "servers"])))]
pub struct ProxyArgs {
    /// Decide by this policy, in a local kernel that is started when needed. SIGHUP reloads it
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Read settings from this file, such as the one from `init` that names a kernel. Flags win
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "agent", "tenant", "environment"])]
    config: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    #[command(flatten)]
    caller: CallerArgs,
    #[command(flatten)]
    setting: ContextArgs,
    /// Refuse a call that is not decided within this time [default: the config's, or 2000]
    #[arg(long = "deadline-ms", value_name = "MS", value_parser = parse_deadline)]
    deadline: Option<Duration>,
    /// Serve the servers of this `mcpServers` JSON as one, with tools named SERVER__NAME
    #[arg(long, value_name = "FILE")]
    servers: Option<PathBuf>,
    /// Serve only this entry of --servers, under its own names
    #[arg(long, value_name = "NAME", requires = "servers", conflicts_with_all = ["url", "command"])]
    only: Option<String>,
    /// Serve the Streamable HTTP server at this URL
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// A header for --url, in which ${VAR} is filled in; may be repeated
    #[arg(long, value_name = "'NAME: VALUE'", requires = "url", conflicts_with_all = ["servers", "command"])]
    header: Vec<String>,
    /// Start each stdio server in a sandbox of its own, with a private workspace and no network
    #[arg(long)]
    isolate: bool,
    /// Isolate the servers, and open each one's sandbox to what this YAML file grants it
    #[arg(long, value_name = "FILE")]
    isolation: Option<PathBuf>,
    /// Take clients on Streamable HTTP at /mcp, instead of one on stdio. A bare port is on loopback
    #[arg(long, value_name = "IP:PORT", value_parser = parse_listen)]
    listen: Option<SocketAddr>,
    /// The file with the bearer token that clients of --listen must show. SIGHUP reloads it
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Let in any program on this machine without a token. Only on loopback
    #[arg(long, conflicts_with = "token_file")]
    no_auth: bool,
    /// A host name under which clients reach --listen; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// An origin whose requests --listen accepts; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// The server's command line
    #[arg(last = true)]
    command: Vec<OsString>,
}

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
    /// Be the local kernel that `proxy --policy` starts
    #[arg(long, hide = true, conflicts_with_all = ["policy", "listen", "durable"])]
    local: bool,
    /// A hook is starting this kernel, and waits for it
    #[arg(long, hide = true, requires = "local")]
    for_hook: bool,
}

impl ProxyArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let mut config = self.into_config()?;
        let context = std::mem::take(&mut config.context).into_iter().collect();
        let mut blank = ContextArgs { server: config.server.take(), context }.blank_call()?;
        let upstreams = config.upstreams.take().ok_or_else(|| {
            Error::new("no server is named").hint("give `-- COMMAND`, --url or --servers")
        })?;
        blank.identity = upstreams.identity();
        let servers = isolated::servers(upstreams, &config, blank.server.as_deref(), relaunch)?;
        match servers.as_slice() {
            // No server starts before a client comes, and a mistake is better shown now.
            [only] if config.listen.is_some() => {
                if let ServerTransport::Process(launch) = &only.transport {
                    launch.check()?;
                }
            }
            [_, _, ..] if blank.server.is_some() => {
                return Err(Error::new("several servers cannot have the one name of --server")
                    .hint("leave it out: rules match each by its name in the list"));
            }
            _ => {}
        }
        let (tokens, identities): (Vec<_>, _) = callers(&mut config)?.into_iter().unzip();
        block_on(async {
            let links = link_up(identities, &config, relaunch).await?;
            let mut principals = links.into_iter().map(|link| Principal::new(link, blank.clone()));
            let Some(address) = config.listen else {
                let principal =
                    principals.next().ok_or_else(|| Error::new("no caller is named"))?;
                return stdio::serve(principal, &servers).await;
            };
            let account = |(token, principal)| Account::new(token, principal, &servers);
            let accounts = tokens.into_iter().zip(principals).map(account).collect();
            http::serve(address, config.sites, accounts).await
        })
    }

    fn into_config(self) -> Result<ProxyConfig> {
        let mut config = match &self.config {
            Some(path) => ProxyConfig::read(path)?,
            None => ProxyConfig {
                policy: self.policy,
                state: self.state.state,
                identity: Some(Identity::Named(self.caller.caller()?)),
                ..ProxyConfig::default()
            },
        };
        let header = |line: &String| {
            let (name, value) = line.split_once(':').ok_or_else(|| {
                Error::new("a --header has no colon").hint("write it like 'Name: value'")
            })?;
            Ok((name.to_owned(), value.to_owned()))
        };
        let headers = self.header.iter().map(header).collect::<Result<_>>()?;
        config.upstreams = match (self.servers, self.url) {
            (Some(path), _) => Some(Upstreams::List { path, only: self.only }),
            (_, Some(url)) => Some(Upstreams::Url { url, headers }),
            _ if !self.command.is_empty() => Some(Upstreams::Command(self.command)),
            _ => config.upstreams,
        };
        let token = self.token_file.as_deref().map(TokenFile::read).transpose()?;
        config.access =
            token.map(Access::Token).or(self.no_auth.then_some(Access::Open)).or(config.access);
        config.isolate |= self.isolate;
        config.isolation = self.isolation.or(config.isolation);
        config.private.extend(self.config.into_iter().chain(self.token_file));
        config.listen = self.listen.or(config.listen);
        config.deadline = self.deadline.or(config.deadline);
        config.server = self.setting.server.or(config.server);
        config.context.extend(self.setting.context);
        self.allow_host.iter().try_for_each(|host| config.sites.allow_host(host))?;
        self.allow_origin.iter().try_for_each(|origin| config.sites.allow_origin(origin))?;
        Ok(config)
    }
}

/// Each identity, with the token that proves it.
fn callers(config: &mut ProxyConfig) -> Result<Vec<(Option<TokenFile>, Identity)>> {
    let token = match (config.listen, config.access.take()) {
        (None, None) => None,
        (None, Some(_)) => {
            return Err(
                Error::new("tokens and --no-auth are for clients on HTTP").hint("add --listen")
            );
        }
        (Some(_), None) => {
            return Err(Error::new("--listen needs a token for its clients")
                .hint("give --token-file, or --no-auth for clients that cannot send a header"));
        }
        (Some(address), Some(Access::Open)) if !address.ip().is_loopback() => {
            return Err(Error::new(format!(
                "without a token, anyone who reaches {address} gets in"
            ))
            .hint("listen on 127.0.0.1, or give --token-file"));
        }
        (Some(_), Some(Access::Open)) => None,
        (Some(_), Some(Access::Token(token))) => Some(token),
        (Some(_), Some(Access::Callers(callers))) => {
            return Ok(callers.into_iter().map(|(token, it)| (Some(token), it)).collect());
        }
    };
    let identity = config.identity.take().ok_or_else(|| {
        Error::new("the config gives each of its callers a token").hint("leave out the flag")
    })?;
    Ok(vec![(token, identity)])
}

/// A link to its kernel for each identity. With a local kernel, SIGHUP reloads the policy of all.
async fn link_up(
    identities: Vec<Identity>,
    config: &ProxyConfig,
    relaunch: &[&str],
) -> Result<Vec<Arc<Link>>> {
    let policy = config.policy.as_ref().map(|path| Ok((path.clone(), load_and_warn(path)?.1)));
    let policy: Option<(PathBuf, String)> = policy.transpose()?;
    let reloads = policy.clone().map(|(path, text)| Reloads::new(path, text)).transpose()?;
    let mut links = Vec::new();
    for identity in identities {
        let (route, deadline) = match (identity, &policy) {
            (Identity::Certified(bundle), _) => {
                (Route::Remote(Box::new(bundle.endpoint)), bundle.deadline)
            }
            (Identity::Named(caller), Some((_, text))) => {
                let kernel = LocalKernel {
                    policy_text: text.clone().into(),
                    caller,
                    state: State::create(&StateArg { state: config.state.clone() }.path()?)?,
                    program: this_program()?,
                    for_hook: false,
                    relaunch: relaunch.iter().map(|&word| word.to_owned()).collect(),
                };
                // A state folder that cannot work is a set-up error, better shown now than on each call.
                kernel.reach().await?;
                (Route::Local(Arc::new(kernel)), None)
            }
            (Identity::Named(_), None) => return Err(Error::new("give --policy or --config")),
        };
        let deadline = config.deadline.or(deadline).unwrap_or(DEFAULT_DEADLINE);
        links.push(Arc::new(Link::new(route, deadline)));
    }
    if let Some(mut reloads) = reloads {
        let reloaded = links.clone();
        tokio::spawn(async move {
            loop {
                let (policy, text) = reloads.next().await;
                for link in &reloaded {
                    link.replace_policy(text.clone()).await;
                }
                reloads.announce(&policy);
            }
        });
    }
    Ok(links)
}

impl KernelArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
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
        block_on(async {
            let mut reloads = Reloads::new(path, text)?;
            tokio::spawn(async move {
                loop {
                    let policy = Arc::new(reloads.next().await.0);
                    in_force.send_replace(Arc::clone(&policy));
                    reloads.announce(&policy);
                }
            });
            firewall_kernel::server::serve_remote(&state, live, self.listen, durability, analysers)
                .await
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
