//! What an enforcer says about a call: which server it is for, and in what context it is made.
//! The model cannot write these, but unlike the caller's identity no certificate proves them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::caller::checked;
use crate::error::{Error, Result};
use crate::rpc;
use crate::shell::history::{self, LazyHistory};
use crate::wire::json::Json;

const MAX_PROXY_FILES: usize = 4096;
const MAX_CONTEXT_ENTRIES: usize = 64;
const MAX_CONTEXT_VALUE_BYTES: usize = 1024;

pub struct Setting {
    server: Option<Json>,
    identity: Option<String>,
    context: Json,
    pub is_hook: bool,
    pub proxy_files: Vec<PathBuf>,
    /// That of a hook's session, once the kernel has put it here.
    pub history: LazyHistory,
}

impl Setting {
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
            Ok((checked("context", key)?, value))
        };
        Ok(Self {
            server: server.map(|name| checked("server", name)).transpose()?.map(Json::String),
            identity: None,
            context: Json::Object(context.iter().map(entry).collect::<Result<_>>()?),
            is_hook: false,
            proxy_files: Vec::new(),
            history: history::none(),
        })
    }

    pub fn of(call: &rpc::ToolCall) -> Result<Self> {
        if let Some(identity) = &call.identity {
            let (program, digest) = identity.split_once('+').unwrap_or_default();
            checked("server identity", &format!("{program}{digest}"))?;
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

    /// Always an object.
    pub fn context(&self) -> &Json {
        &self.context
    }
}
