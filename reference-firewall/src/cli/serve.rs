//! `proxy`.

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
use firewall_protocol::caller::Caller;
use firewall_protocol::state::State;
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::config::{Access, Identity, ProxyConfig, parse_listen};
use firewall_proxy::edge::http::access::TokenFile;
use firewall_proxy::edge::http::{self, Accounts};
use firewall_proxy::edge::stdio;
use firewall_proxy::http::tls::TlsFiles;
use firewall_proxy::principal::Principal;
use firewall_proxy::upstream::ServerTransport;
use firewall_telemetry::{admin, logs, metrics};

use super::policy::load_and_warn;
use super::reload::Reloads;
use super::{CallerArgs, ContextArgs, StateArg, TelemetryArgs, block_on, isolated, this_program};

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
    /// Serve the remote server at this URL
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Try the older HTTP+SSE transport for --url before Streamable HTTP, instead of after it
    #[arg(long, requires = "url", conflicts_with_all = ["servers", "command"])]
    sse: bool,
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
    /// Serve --listen over TLS, with the certificate chain in this PEM file. SIGHUP reloads it
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM file with that certificate's key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// A host name under which clients reach --listen; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// An origin whose requests --listen accepts; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    telemetry: TelemetryArgs,
    /// The server's command line
    #[arg(last = true)]
    command: Vec<OsString>,
}

impl ProxyArgs {
    pub fn run(self, relaunch: &[&str]) -> Result<ExitCode> {
        let mut config = self.into_config()?;
        logs::start(config.log_format.unwrap_or_default());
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
        if config.tls.is_some() && config.listen.is_none() {
            return Err(Error::new("a certificate is for clients on HTTP").hint("add --listen"));
        }
        let (tokens, identities): (Vec<_>, Vec<_>) = callers(&mut config)?.into_iter().unzip();
        let nameless =
            || Error::new("no caller is named").hint("a caller's bundle comes from `init`");
        // The kernel judges every certificate, even one that names no caller.
        let nobody = Caller::new("unknown", "unknown", "unknown")?;
        let named =
            Vec::from_iter(identities.iter().map(|it| it.caller().unwrap_or(&nobody).clone()));
        let state = StateArg { state: config.state.clone() }.path().ok();
        let state = state.and_then(|state| std::path::absolute(state).ok());
        block_on(async {
            let links = link_up(identities, &config, relaunch).await?;
            let principal =
                |(link, caller)| Principal::new(link, caller, blank.clone(), state.clone());
            let principals: Vec<_> = links.iter().cloned().zip(named).map(principal).collect();
            let first = principals.first().cloned().ok_or_else(nameless)?;
            let Some(address) = config.listen else {
                start_admin(config.admin, links, None).await?;
                return stdio::serve(first, &servers).await;
            };
            let accounts = Arc::new(match config.access {
                Some(Access::OpenId(settings)) => Accounts::by_openid(*settings, first, &servers),
                _ => Accounts::listed(tokens.into_iter().zip(principals).collect(), &servers)
                    .ok_or_else(nameless)?,
            });
            start_admin(config.admin, links, Some(Arc::clone(&accounts))).await?;
            http::serve(address, config.sites, config.tls, accounts).await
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
            (_, Some(url)) => Some(Upstreams::Url { url, headers, is_sse: self.sse }),
            _ if !self.command.is_empty() => Some(Upstreams::Command(self.command)),
            _ => config.upstreams,
        };
        let token = self.token_file.as_deref().map(TokenFile::read).transpose()?;
        config.access =
            token.map(Access::Token).or(self.no_auth.then_some(Access::Open)).or(config.access);
        config.isolate |= self.isolate;
        config.isolation = self.isolation.or(config.isolation);
        config
            .private
            .extend(self.config.into_iter().chain(self.token_file).chain(self.tls_key.clone()));
        let tls =
            self.tls_cert.zip(self.tls_key).map(|(certificate, key)| TlsFiles { certificate, key });
        config.tls = tls.or(config.tls);
        config.admin = self.telemetry.admin.or(config.admin);
        config.log_format = self.telemetry.log_format.or(config.log_format);
        config.listen = self.listen.or(config.listen);
        config.deadline = self.deadline.or(config.deadline);
        config.server = self.setting.server.or(config.server);
        config.context.extend(self.setting.context);
        self.allow_host.iter().try_for_each(|host| config.sites.allow_host(host))?;
        self.allow_origin.iter().try_for_each(|origin| config.sites.allow_origin(origin))?;
        Ok(config)
    }
}

/// The proxy is ready if its kernel is, and if it can check clients' tokens.
async fn start_admin(
    address: Option<SocketAddr>,
    links: Vec<Arc<Link>>,
    accounts: Option<Arc<Accounts>>,
) -> Result<()> {
    let Some((address, link)) = address.zip(links.into_iter().next()) else { return Ok(()) };
    let probe = move || {
        let (link, can_sign_in) =
            (Arc::clone(&link), accounts.as_ref().is_none_or(|it| it.can_sign_in()));
        async move {
            link.probe().await.map_err(|error| error.prefixed("the kernel: "))?;
            can_sign_in.then_some(()).ok_or_else(|| Error::new("the issuer's keys are not known"))
        }
    };
    admin::start(address, metrics::enable_for_proxy(), probe).await
}

/// Each identity, with the token that proves it. An `openid` section stays in the config.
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
        (Some(_), openid @ Some(Access::OpenId(_))) => {
            if matches!(&config.identity, Some(Identity::Certified(it)) if !it.is_gateway) {
                return Err(Error::new("`openid` needs a bundle that may speak for other callers")
                    .hint("make one with `init --gateway`"));
            }
            config.access = openid;
            None
        }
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
            (Identity::Certified(bundle), _) => (Route::Remote(bundle.kernels), bundle.deadline),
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
