//! The names of tools that are not plainly `SERVER__NAME`: those that were shortened to fit, and the
//! bare ones by which an MCP App calls the tools of its own server.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use sha2::{Digest, Sha256};

/// Models' APIs take no longer name, and so clients drop the tool or the whole request.
const MAX_CHARS: usize = 64;
const DIGEST_DIGITS: usize = 8;

/// What each server last listed.
#[derive(Default)]
pub struct ToolNames(BTreeMap<String, ServerTools>);

#[derive(Default)]
struct ServerTools {
    /// From the name that is shown to the server's own.
    shortened: HashMap<String, String>,
    /// Each tool, and whether an app may call it.
    all: HashMap<String, bool>,
}

/// A name that fits. It depends on nothing else, and so is the same in every session.
pub fn fitted(name: String) -> String {
    if name.chars().count() <= MAX_CHARS {
        return name;
    }
    let (digest, kept) = (hex::encode(Sha256::digest(&name)), MAX_CHARS - DIGEST_DIGITS - 1);
    format!("{name:.kept$}_{digest:.DIGEST_DIGITS$}")
}

pub fn looks_shortened(name: &str) -> bool {
    let is_digest = |it: &str| it.len() == DIGEST_DIGITS && hex::decode(it).is_ok();
    name.chars().count() == MAX_CHARS && name.rsplit('_').next().is_some_and(is_digest)
}

impl ToolNames {
    /// `prefixed` gives a name with its server's prefix.
    pub fn note(&mut self, server: &str, tools: &[String], prefixed: impl Fn(&str) -> String) {
        let (mut listed, mut has_app) = (ServerTools::default(), false);
        for tool in tools.iter().filter_map(|tool| tool.parse::<Value>().ok()) {
            let Some(name) = tool.get("name").and_then(Value::as_str) else { continue };
            let page = ["/_meta/ui/resourceUri", "/_meta/ui~1resourceUri"];
            has_app |= page.iter().any(|key| tool.pointer(key).is_some());
            let audience = tool.pointer("/_meta/ui/visibility").and_then(Value::as_array);
            let is_for_apps = audience.is_none_or(|all| all.iter().any(|it| it == "app"));
            listed.all.insert(name.to_owned(), is_for_apps);
            let shown = fitted(prefixed(name));
            if shown != prefixed(name) {
                listed.shortened.insert(shown, name.to_owned());
            }
        }
        listed.all.values_mut().for_each(|is_for_apps| *is_for_apps &= has_app);
        self.0.insert(server.to_owned(), listed);
    }

    /// The server of a shortened name, and its own name for the tool.
    pub fn lengthened(&self, shown: &str) -> Option<(String, String)> {
        let mut found = self.0.iter().filter_map(|(server, tools)| {
            Some((server.clone(), tools.shortened.get(shown)?.clone()))
        });
        found.next().filter(|_| found.next().is_none())
    }

    /// The server whose app calls this name. A call does not say which app it comes from, so there is
    /// none if a second server has such a tool: that one would get the call's arguments.
    pub fn app_server(&self, name: &str) -> Option<String> {
        let mut found =
            self.0.iter().filter_map(|(server, tools)| Some((server, *tools.all.get(name)?)));
        let (server, is_for_apps) = found.next()?;
        (is_for_apps && found.next().is_none()).then(|| server.clone())
    }
}
