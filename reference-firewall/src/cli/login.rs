//! `login`, and the check by which `install` learns that a server needs it.

use firewall_protocol::state::State;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;

use clap::Args;
use firewall_agents::bookmarks::{CLIENT_FILES, LOGIN_FOLDERS};
use firewall_agents::client_file::ClientFile;
use firewall_agents::clients;
use firewall_agents::config_tree::Syntax;
use firewall_agents::install::{RemoteServer, remote_servers};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::read_text;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_proxy::config::ProxyConfig;
use firewall_proxy::config::upstreams::Upstreams;
use firewall_proxy::http::client::{Endpoint, HttpError};
use firewall_proxy::oauth::{Logins, SignIn, SignInOptions, publishes_metadata};
use firewall_proxy::upstream::ServerTransport;
use firewall_proxy::upstream::remote::Remote;
use url::Url;

use super::output::say;
use super::{StateArg, block_on};

#[derive(Debug, Args)]
pub struct LoginArgs {
    /// The server's URL, or its name in --servers, in --config or in a client's settings
    server: String,
    /// Find the server in this `mcpServers` JSON
    #[arg(long, value_name = "FILE")]
    servers: Option<PathBuf>,
    /// Take the servers, the state folder and the caller from this config of a proxy. Flags win
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    state: StateArg,
    /// The agent that is to use the tokens [default: default]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Its tenant [default: default]
    #[arg(long, value_name = "NAME")]
    tenant: Option<String>,
    /// Its environment [default: production]
    #[arg(long, value_name = "NAME")]
    environment: Option<String>,
    /// Ask for this scope, besides those that the server names; may be repeated
    #[arg(long)]
    scope: Vec<String>,
    /// Use this authorization server, instead of the one that the server names
    #[arg(long, value_name = "URL")]
    issuer: Option<Url>,
    /// Use a client that is registered already, or the URL of its metadata document
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The file with that client's secret. It needs --issuer, so that no server chooses who gets it
    #[arg(long, value_name = "FILE", requires_all = ["client_id", "issuer"])]
    client_secret_file: Option<PathBuf>,
    /// The browser returns to http://127.0.0.1:PORT/callback [default: any free port]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    no_browser: bool,
    /// Delete the saved tokens instead
    #[arg(long)]
    logout: bool,
}

impl LoginArgs {
    pub fn run(self) -> Result<ExitCode> {
        let config = self.config.as_deref().map(ProxyConfig::read).transpose()?.unwrap_or_default();
        let endpoint = self.endpoint(config.upstreams.clone())?;
        let origin = endpoint.url.origin().ascii_serialization();
        let mut logins = logins_of(&config, self.state.state)?;
        let Caller { agent, tenant, environment } = logins.caller;
        logins.caller = Caller::new(
            &self.agent.unwrap_or(agent),
            &self.tenant.unwrap_or(tenant),
            &self.environment.unwrap_or(environment),
        )?;
        let login = logins.to(&endpoint.url);
        if self.logout {
            let was_there = block_on(login.remove())?;
            say(format_args!(
                "{} {origin}",
                if was_there { "signed out of" } else { "not signed in to" }
            ))?;
            return Ok(ExitCode::SUCCESS);
        }
        if endpoint.has_authorization() {
            let cause = "the server's settings have an Authorization header, which is sent instead";
            return Err(Error::new(cause).hint("remove it"));
        }
        let secret = self.client_secret_file.as_deref().map(read_text).transpose()?;
        let options = SignInOptions {
            issuer: self.issuer,
            client_id: self.client_id,
            client_secret: secret.map(|text| text.trim().to_owned()),
            scopes: self
                .scope
                .iter()
                .flat_map(|it| it.split_whitespace())
                .map(str::to_owned)
                .collect(),
            port: self.port.unwrap_or_default(),
        };
        let lasts = block_on(async {
            let (_, server) = Remote::new(endpoint, None).knock().await.context(&origin)?;
            let sign_in = SignIn::begin(&server, options).await?;
            say(format_args!("To sign in to {origin}, open this page:"))?;
            say(&sign_in.page)?;
            if !self.no_browser {
                open_browser(&sign_in.page);
            }
            sign_in.finish(&login).await
        })?;
        // A service's user may have no home, and then has no hook either.
        if let Err(error) = State::open(&logins.state).and_then(|it| LOGIN_FOLDERS.add(it.path())) {
            log_line(
                "warning",
                format_args!("this user's hook cannot be told of the tokens: {error}"),
            );
        }
        if !lasts {
            log_line(
                "warning",
                "no refresh token was given, so you must sign in again when this one expires",
            );
        }
        let Caller { agent, tenant, .. } = &logins.caller;
        say(format_args!("signed in to {origin}, for agent `{agent}` of tenant `{tenant}`"))?;
        Ok(ExitCode::SUCCESS)
    }

    fn endpoint(&self, configured: Option<Upstreams>) -> Result<Arc<Endpoint>> {
        let (name, only) = (&self.server, Some(self.server.clone()));
        let upstreams = match (self.servers.clone(), configured) {
            _ if name.contains("://") => {
                Upstreams::Url { url: name.clone(), headers: Vec::new(), is_sse: false }
            }
            (Some(path), _) | (_, Some(Upstreams::List { path, .. })) => {
                Upstreams::List { path, only }
            }
            (_, Some(lone)) => lone,
            _ => return in_clients(name).and_then(|it| Endpoint::new(&it.url, &[], it.is_sse)),
        };
        match upstreams.resolve()?.pop().map(|server| server.transport) {
            Some(ServerTransport::Http(endpoint)) => Ok(endpoint),
            _ => Err(Error::new(format!(
                "`{name}` is a program, and only a server with a URL has a sign-in"
            ))),
        }
    }
}

/// The logins that a proxy with this config uses. `state` overrides its folder.
pub fn logins_of(config: &ProxyConfig, state: Option<PathBuf>) -> Result<Logins> {
    let caller = config.identity.as_ref().and_then(|identity| identity.caller().cloned());
    Ok(Logins {
        state: StateArg { state: state.or(config.state.clone()) }.path()?,
        caller: caller
            .map_or_else(|| Caller::new(DEFAULT_NAME, DEFAULT_NAME, DEFAULT_ENVIRONMENT), Ok)?,
    })
}

/// Why the proxy could not take the client's place towards this server, if that can be found out.
pub fn obstacle(server: &RemoteServer, logins: &Logins) -> Option<&'static str> {
    if server.has_variable() {
        return None;
    }
    let Ok(endpoint) = Endpoint::new(&server.url, &[], server.is_sse) else {
        return Some("the proxy cannot use its URL");
    };
    let is_signed_in = logins.to(&endpoint.url).exists();
    let checking = async {
        Ok(match Remote::new(endpoint, Some(logins)).knock().await {
            // The client may have signed in to a server that also answers without a token.
            Ok((status, server))
                if matches!(status.as_u16(), 401 | 403)
                    || !is_signed_in && publishes_metadata(&server).await =>
            {
                Some("it has a sign-in. Run `login` with its name, and then `install` again")
            }
            Err(HttpError::Untrusted) => {
                Some("its certificate is not trusted. Name its authority in SSL_CERT_FILE")
            }
            Err(HttpError::Redirect) => {
                Some("it redirects to another origin. Give it its final URL")
            }
            _ => None,
        })
    };
    block_on(checking).ok()?
}

fn in_clients(name: &str) -> Result<RemoteServer> {
    let folder = std::env::current_dir().context("cannot find this folder")?;
    let files = clients::ALL.iter().flat_map(|client| &client.mcp).flat_map(|it| it.files(&folder));
    let read = |file: &Path| {
        remote_servers(&ClientFile::read(file).ok()?.content.text, Syntax::of(file), name).ok()
    };
    let found: Vec<_> =
        files.chain(CLIENT_FILES.all()).filter_map(|it| read(&it)).flatten().collect();
    let cause = match found.first() {
        None => "no client's settings have a remote server",
        Some(first) if found.iter().any(|it| it.url != first.url) => "there are several URLs for",
        Some(first) if first.has_variable() => "there is a variable in the URL of",
        Some(first) => return Ok(first.clone()),
    };
    Err(Error::new(format!("{cause} `{name}`")).hint("give its URL, or its file with --servers"))
}

/// The address has been printed, so a failure here loses nothing.
fn open_browser(page: &Url) {
    let named = std::env::var_os("BROWSER").filter(|it| !it.is_empty());
    if let Some(program) = named.or(std::io::stdout().is_terminal().then(|| "xdg-open".into())) {
        let mut command = Command::new(program);
        command.arg(page.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let _ = command.spawn();
    }
}
