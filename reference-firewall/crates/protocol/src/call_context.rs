//! What an enforcer says about a call: which server it is for, and in what context it is made.
//! The model cannot write these, but unlike the caller's identity no certificate proves them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use firewall_base::error::{Error, Result};
use firewall_wire::json::Json;

use crate::caller::checked_name;
use crate::rpc;

const MAX_PROXY_FILES: usize = 4096;
const MAX_CONTEXT_ENTRIES: usize = 64;
const MAX_CONTEXT_VALUE_BYTES: usize = 1024;

/// The context values that a hook sends, and that the analysis of a call relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContextKey {
    /// The coding client's name.
    Client,
    /// The folder that the call runs in.
    Cwd,
    /// The project's top folder.
    Workspace,
    Home,
    /// The hook's policy or config file.
    Policy,
    /// The local kernel's state folder.
    State,
    /// A sentence about planted instructions in a file that the call would load.
    Planted,
}

impl ContextKey {
    /// As rules spell it, after `context.`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Client => "client",
            Self::Cwd => "cwd",
            Self::Workspace => "workspace",
            Self::Home => "home",
            Self::Policy => "policy",
            Self::State => "state",
            Self::Planted => "planted",
        }
    }

    /// An entry of a call's context.
    pub fn with(self, value: impl Into<String>) -> (String, String) {
        (self.name().to_owned(), value.into())
    }
}

pub struct CallContext {
    server: Option<Json>,
    identity: Option<String>,
    context: Json,
    pub is_hook: bool,
    pub proxy_files: Vec<PathBuf>,
}

impl CallContext {
    pub fn new(server: Option<&str>, context: &BTreeMap<String, String>) -> Result<Self> {
        if context.len() > MAX_CONTEXT_ENTRIES
            || context.values().any(|value| value.len() > MAX_CONTEXT_VALUE_BYTES)
        {
            return Err(Error::new(format!(
                "a context may hold {MAX_CONTEXT_ENTRIES} values of {MAX_CONTEXT_VALUE_BYTES} bytes"
            )));
        }
        let entry = |(key, text): (&String, &String)| {
            let value = match Json::parse(text) {
                Ok(value @ (Json::Number(_) | Json::Bool(_))) => value,
                _ => Json::String(text.clone()),
            };
            Ok((checked_name("context", key)?, value))
        };
        Ok(Self {
            server: server.map(|name| checked_name("server", name)).transpose()?.map(Json::String),
            identity: None,
            context: Json::Object(context.iter().map(entry).collect::<Result<_>>()?),
            is_hook: false,
            proxy_files: Vec::new(),
        })
    }

    pub fn of(call: &rpc::ToolCall) -> Result<Self> {
        if let Some(identity) = &call.identity {
            let (program, digest) = identity.split_once('+').unwrap_or_default();
            checked_name("server identity", &format!("{program}{digest}"))?;
        }
        let setting = Self::new(call.server.as_deref(), &call.context)?;
        let files = call.hook.iter().flat_map(|hook| &hook.proxy_files).take(MAX_PROXY_FILES);
        let (is_hook, proxy_files) = (call.hook.is_some(), files.map(PathBuf::from).collect());
        Ok(Self { identity: call.identity.clone(), is_hook, proxy_files, ..setting })
    }

    /// What the server's pins are kept under.
    pub fn identity(&self) -> &str {
        self.server().or(self.identity.as_deref()).unwrap_or(crate::pin::NAMELESS)
    }

    pub fn server(&self) -> Option<&str> {
        self.server.as_ref().and_then(Json::as_str)
    }

    pub fn server_value(&self) -> Option<&Json> {
        self.server.as_ref()
    }

    /// The value of this key, if it is an absolute path.
    pub fn path(&self, key: ContextKey) -> Option<&Path> {
        let Json::Object(members) = &self.context else { return None };
        members.get(key.name())?.as_str().map(Path::new).filter(|path| path.is_absolute())
    }

    /// Always an object.
    pub fn values(&self) -> &Json {
        &self.context
    }
}
