//! From the ways of naming servers to the servers themselves.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firewall_base::error::{Error, Result};
use firewall_protocol::caller::checked_name;
use firewall_protocol::pin::identity_of;

use super::server_list::{self, Connection, Entry};
use super::variables::expand;
use crate::gateway::check_server_name;
use crate::http::client::Endpoint;
use crate::upstream::process::{Environment, Launch};
use crate::upstream::{Server, ServerTransport};

#[derive(Clone)]
pub enum Upstreams {
    Command(Vec<OsString>),
    Url { url: String, headers: Vec<(String, String)>, is_sse: bool },
    List { path: PathBuf, only: Option<String> },
}

impl Upstreams {
    /// What the pins of a server with no name are kept under. A new secret must not change it.
    pub fn identity(&self) -> Option<String> {
        match self {
            Self::Command(words) => Some(identity_of(words)),
            Self::Url { url, .. } => Some(identity_of(&["http".into(), hex::encode(url).into()])),
            Self::List { .. } => None,
        }
    }

    pub fn resolve(self) -> Result<Vec<Server>> {
        let transport = match self {
            Self::List { path, only } => return listed(&path, only.as_deref()),
            Self::Url { url, headers, is_sse } => remote(&url, &headers, is_sse)?,
            Self::Command(words) => {
                let mut words = words.into_iter();
                let program = words.next().ok_or_else(|| Error::new("no server is named"))?;
                let (arguments, environment) = (words.collect(), Environment::Inherited);
                ServerTransport::Process(Launch {
                    program,
                    arguments,
                    environment,
                    folder: None,
                    sandbox: None,
                })
            }
        };
        Ok(vec![Server { name: None, transport }])
    }
}

fn listed(path: &Path, only: Option<&str>) -> Result<Vec<Server>> {
    let entries = server_list::read(path)?;
    let is_chosen = |entry: &&Entry| !entry.is_disabled && only.is_none_or(|it| it == entry.name);
    let chosen: Vec<_> = entries.iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        let names: Vec<_> = entries.iter().map(|entry| entry.name.as_str()).collect();
        let file = path.display();
        return Err(match only {
            Some(name) if names.contains(&name) => {
                Error::new(format!("`{name}` is disabled in {file}"))
            }
            Some(name) => Error::new(format!("{file} has no server `{name}`"))
                .hint(firewall_base::suggest::suggest(name, &names)),
            None => Error::new(format!("{file} has no server that is enabled")),
        });
    }
    let resolve = |entry: &&Entry| {
        let located = |error: Error| {
            firewall_base::text_file::in_file(
                error.prefixed(format_args!("{}: ", entry.position)),
                path,
            )
        };
        server(entry, chosen.len() > 1).map_err(located)
    };
    chosen.iter().map(resolve).collect()
}

fn server(entry: &Entry, is_one_of_several: bool) -> Result<Server> {
    let name = checked_name("server", &entry.name)?;
    if is_one_of_several {
        check_server_name(&name)?;
    }
    Ok(Server { name: Some(name), transport: transport_of(entry)? })
}

pub fn transport_of(entry: &Entry) -> Result<ServerTransport> {
    let name = &entry.name;
    Ok(match &entry.connection {
        Connection::Http { url, headers, is_sse } => remote(url, headers, *is_sse)?,
        Connection::Stdio { command, args, env, cwd } => {
            let word = |text: &String| expand(text).map(OsString::from);
            ServerTransport::Process(Launch {
                program: word(command)?,
                arguments: args.iter().map(word).collect::<Result<_>>()?,
                environment: Environment::Own(BTreeMap::from_iter(expanded(env)?)),
                folder: cwd.as_ref().map(word).transpose()?.map(PathBuf::from),
                sandbox: None,
            })
        }
        Connection::Unsupported { what } => {
            return Err(Error::new(format!("`{name}` needs {what}, which is not supported"))
                .hint("use `stdio` with `env`, `http` or `sse`, or mark it `\"disabled\": true`"));
        }
    })
}

fn remote(url: &str, headers: &[(String, String)], is_sse: bool) -> Result<ServerTransport> {
    Endpoint::new(&expand(url)?, &expanded(headers)?, is_sse).map(ServerTransport::Http)
}

fn expanded(values: &[(String, String)]) -> Result<Vec<(String, String)>> {
    values.iter().map(|(name, value)| Ok((name.clone(), expand(value)?))).collect()
}
