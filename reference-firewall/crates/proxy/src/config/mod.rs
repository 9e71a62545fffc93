//! The file of `proxy --config`: a caller's bundle, with anything else that the flags can say.

pub mod server_list;
pub mod upstreams;
pub(crate) mod variables;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use firewall_base::error::Result;
use firewall_client::bundle::{self, Config, KEYS};
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME, checked_name};
use firewall_telemetry::logs::LogFormat;
use firewall_wire::yaml::{self, Fields, Node};

use crate::config::upstreams::Upstreams;
use crate::edge::http::access::{SiteAllowlist, TokenFile};
use crate::edge::http::openid::OpenIdSettings;
use crate::http::tls::TlsFiles;

const IDENTITY: [&str; 3] = ["agent", "tenant", "environment"];
const MAX_CALLERS: usize = 1024;

#[derive(Default)]
pub struct ProxyConfig {
    pub policy: Option<PathBuf>,
    pub state: Option<PathBuf>,
    /// Who is calling, unless `callers` says.
    pub identity: Option<Identity>,
    pub deadline: Option<Duration>,
    pub server: Option<String>,
    pub context: BTreeMap<String, String>,
    pub upstreams: Option<Upstreams>,
    pub isolate: bool,
    pub isolation: Option<PathBuf>,
    /// The files of settings, tokens and keys, which no isolated server may read.
    pub private: Vec<PathBuf>,
    pub listen: Option<SocketAddr>,
    pub access: Option<Access>,
    pub sites: SiteAllowlist,
    pub tls: Option<TlsFiles>,
    pub admin: Option<SocketAddr>,
    pub log_format: Option<LogFormat>,
}

pub enum Identity {
    /// Identified to the local kernel by name.
    Named(Caller),
    /// Identified by certificate, to the kernel that a bundle names.
    Certified(Box<Config>),
}

pub enum Access {
    Open,
    Token(TokenFile),
    Callers(Vec<(TokenFile, Identity)>),
    OpenId(Box<OpenIdSettings>),
}

/// `IP:PORT`, or only a port for loopback.
pub fn parse_listen(text: &str) -> std::result::Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").unwrap_or(text).parse();
    port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into())
        .or_else(|_| text.parse())
        .map_err(|_| "expected IP:PORT or PORT, such as 127.0.0.1:8080")
}

impl Identity {
    /// Who it says that it is. Only a kernel can tell whether a certificate is genuine.
    pub fn caller(&self) -> Option<&Caller> {
        match self {
            Self::Named(caller) => Some(caller),
            Self::Certified(bundle) => bundle.caller.as_ref(),
        }
    }
}

impl ProxyConfig {
    pub fn isolates(&self) -> bool {
        self.isolate || self.isolation.is_some()
    }

    pub fn read(path: &Path) -> Result<Self> {
        firewall_base::text_file::read_with(path, Self::parse)
    }

    fn parse(text: &str, folder: &Path) -> Result<Self> {
        let root = yaml::parse(text)?;
        let fields = root.fields(&KEYS)?;
        fields.check_version()?;
        for group in [
            &["policy", "kernel"][..],
            &["servers", "url", "command"],
            &["token_file", "no_auth", "callers", "openid"],
            &["kernel", "callers"],
        ] {
            at_most_one(&fields, group)?;
        }
        for (key, needed) in [
            ("only", "servers"),
            ("headers", "url"),
            ("sse", "url"),
            ("tls_cert", "tls_key"),
            ("tls_key", "tls_cert"),
        ]
        .into_iter()
        .chain(IDENTITY.map(|key| (key, "policy")))
        {
            if let (Some(node), None) = (fields.get(key), fields.get(needed)) {
                return Err(node.error(format_args!("`{key}` means nothing without `{needed}`")));
            }
        }
        let path = |node: &Node| Ok(folder.join(node.text()?));
        let policy = fields.read("policy", path)?;
        let named = named(&fields, &Caller::new(DEFAULT_NAME, DEFAULT_NAME, DEFAULT_ENVIRONMENT)?)?;
        let access = access(&fields, folder, policy.as_ref().map(|_| &named))?;
        let identity = match (fields.get("kernel"), &policy, &access) {
            (Some(kernel), ..) => Some(Identity::Certified(Config::of(kernel, folder)?.into())),
            (_, _, Some(Access::Callers(_))) => None,
            (_, Some(_), _) => Some(Identity::Named(named)),
            _ => return Err(root.error("`policy` or `kernel` is missing")),
        };
        let mut sites = SiteAllowlist::default();
        for node in fields.get("allowed_hosts").map(Node::items).unwrap_or_default() {
            located(node, sites.allow_host(node.text()?))?;
        }
        for node in fields.get("allowed_origins").map(Node::items).unwrap_or_default() {
            located(node, sites.allow_origin(node.text()?))?;
        }
        if let Some(Access::OpenId(settings)) = &access {
            sites.allow_host(settings.resource.host_str().unwrap_or_default())?;
        }
        let tls = fields.read("tls_cert", path)?.zip(fields.read("tls_key", path)?);
        let isolate = fields.read("isolate", Node::boolean)?;
        if let (Some(false), Some(node)) = (isolate, fields.get("isolation")) {
            return Err(node.error("`isolation` cannot be used with `isolate: false`"));
        }
        let listen = |node: &Node| parse_listen(node.text()?).map_err(|cause| node.error(cause));
        Ok(Self {
            policy,
            state: fields.read("state", path)?,
            identity,
            deadline: fields.read("deadline_ms", bundle::deadline)?,
            server: fields
                .read("server", |node| located(node, checked_name("server", node.text()?)))?,
            context: fields.read("context", pairs)?.into_iter().flatten().collect(),
            upstreams: upstreams(&fields, folder)?,
            isolate: isolate == Some(true),
            isolation: fields.read("isolation", path)?,
            private: secret_files(&fields, folder)?,
            listen: fields.read("listen", listen)?,
            access,
            sites,
            tls: tls.map(|(certificate, key)| TlsFiles { certificate, key }),
            admin: fields.read("admin", listen)?,
            log_format: fields
                .read("log_format", |node| node.text()?.parse().map_err(|it| node.error(it)))?,
        })
    }
}

fn upstreams(fields: &Fields, folder: &Path) -> Result<Option<Upstreams>> {
    let owned = |node: &Node| node.text().map(str::to_owned);
    if let Some(path) = fields.read("servers", |node| Ok(folder.join(node.text()?)))? {
        return Ok(Some(Upstreams::List { path, only: fields.read("only", owned)? }));
    }
    if let Some(url) = fields.read("url", owned)? {
        let headers = fields.read("headers", pairs)?.unwrap_or_default();
        let is_sse = fields.read("sse", Node::boolean)? == Some(true);
        return Ok(Some(Upstreams::Url { url, headers, is_sse }));
    }
    fields.read("command", |node| node.each(|word| Ok(word.text()?.into())).map(Upstreams::Command))
}

/// The tokens and keys that the file names, itself or through its callers' bundles.
fn secret_files(fields: &Fields, folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = |section: &Node, key: &str, folder: &Path| {
        let named =
            section.entries()?.iter().filter(|(name, _)| name.text().is_ok_and(|it| it == key));
        named.map(|(_, node)| Ok(folder.join(node.text()?))).collect::<Result<Vec<_>>>()
    };
    let mut files = fields.list("token_file", |node| Ok(folder.join(node.text()?)))?;
    files.extend(fields.read("tls_key", |node| Ok(folder.join(node.text()?)))?);
    files.extend(
        fields.read("kernel", |kernel| paths(kernel, "key", folder))?.into_iter().flatten(),
    );
    for caller in fields.get("callers").map(Node::items).unwrap_or_default() {
        files.extend(paths(caller, "token_file", folder)?);
        for bundle in paths(caller, "bundle", folder)? {
            let file = if bundle.is_dir() { bundle.join("proxy.yaml") } else { bundle };
            files.extend(firewall_base::text_file::read_with(&file, |text, folder| {
                paths(yaml::parse(text)?.fields(&KEYS)?.require("kernel")?, "key", folder)
            })?);
            files.push(file);
        }
    }
    Ok(files)
}

/// `local` is what a caller is by default, if the kernel is local.
fn access(fields: &Fields, folder: &Path, local: Option<&Caller>) -> Result<Option<Access>> {
    let token = |node: &Node| located(node, TokenFile::read(&folder.join(node.text()?)));
    if let Some(settings) = fields.read("openid", OpenIdSettings::load)? {
        return Ok(Some(Access::OpenId(settings.into())));
    }
    let Some(list) = fields.get("callers") else {
        let is_open = fields.read("no_auth", Node::boolean)? == Some(true);
        return Ok(fields
            .read("token_file", token)?
            .map(Access::Token)
            .or(is_open.then_some(Access::Open)));
    };
    if !(1..=MAX_CALLERS).contains(&list.items().len()) {
        return Err(list.error(format_args!("expected 1 to {MAX_CALLERS} callers")));
    }
    let mut callers: Vec<(TokenFile, Identity)> = Vec::new();
    for node in list.items() {
        let (caller, identity) = match local {
            Some(default) => {
                let caller = node.fields(&["token_file", "agent", "tenant", "environment"])?;
                let identity = Identity::Named(named(&caller, default)?);
                (caller, identity)
            }
            None => {
                let caller = node.fields(&["token_file", "bundle"])?;
                let bundle = caller.require("bundle")?;
                let path = folder.join(bundle.text()?);
                let path = if path.is_dir() { path.join("proxy.yaml") } else { path };
                (caller, Identity::Certified(located(bundle, Config::read(&path))?.into()))
            }
        };
        let file = caller.require("token_file")?;
        let token = token(file)?;
        if callers.iter().any(|(other, _)| other.has_token_of(&token)) {
            return Err(file
                .error("an earlier caller has the same token")
                .hint("give each its own"));
        }
        callers.push((token, identity));
    }
    Ok(Some(Access::Callers(callers)))
}

fn named(fields: &Fields, default: &Caller) -> Result<Caller> {
    let name = |key, default: &String| {
        let given = fields.read(key, |node| located(node, checked_name(key, node.text()?)));
        given.map(|given| given.unwrap_or_else(|| default.clone()))
    };
    Ok(Caller {
        agent: name("agent", &default.agent)?,
        tenant: name("tenant", &default.tenant)?,
        environment: name("environment", &default.environment)?,
    })
}

fn at_most_one(fields: &Fields, keys: &[&str]) -> Result<()> {
    let mut given = keys.iter().filter_map(|key| Some((key, fields.get(key)?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, node))) => Err(node
            .error(format_args!("`{second}` cannot be used with `{first}`"))
            .hint("remove one of them")),
        _ => Ok(()),
    }
}

fn pairs(node: &Node) -> Result<Vec<(String, String)>> {
    let pair = |(key, value): &(Node, Node)| Ok((key.text()?.to_owned(), value.text()?.to_owned()));
    node.entries()?.iter().map(pair).collect()
}

fn located<T>(node: &Node, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| error.prefixed(format_args!("{}: ", node.position)))
}
