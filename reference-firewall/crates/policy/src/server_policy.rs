//! Per-server policy for output scanning, server requests and pinning.

use std::collections::BTreeMap;

use crate::condition::uri;
use firewall_base::error::Result;
use firewall_detect::inspect::origin::Origin;
use firewall_detect::screen::{Action, Rules};
use firewall_wire::json::Json;
use firewall_wire::yaml::{Fields, Node};

use crate::condition::operator;
use crate::condition::operator::Test;
use crate::selector::Found;
use crate::truth::Truth;
use crate::values::{name, pairs};

pub const SERVER_KEYS: &[&str] = &["output", "requests", "pinning"];
pub const OUTPUT_KEYS: &[&str] = &["instructions", "hidden", "credentials"];
pub const REQUEST_KEYS: &[&str] = &[
    "sampling",
    "elicitation",
    "roots",
    "credentials",
    "other_context",
    "forbidden_tools",
    "secret_forms",
    "urls",
    "per_minute",
];
pub const DEFAULT_REQUESTS_PER_MINUTE: u32 = 300;
const ACTIONS: [(&str, Action); 4] = [
    ("allow", Action::Allow),
    ("mark", Action::Mark),
    ("redact", Action::Redact),
    ("block", Action::Block),
];

pub struct ServerPolicies {
    general: ServerPolicy,
    by_server: BTreeMap<String, ServerPolicy>,
}

pub struct ServerPolicy {
    pub output: Rules,
    pub requests: Requests,
    pub pinning: bool,
}

/// What a server may ask of the client. Each switch is true if that is allowed.
pub struct Requests {
    pub(crate) sampling: bool,
    pub(crate) elicitation: bool,
    pub(crate) roots: bool,
    /// In the client's answers.
    pub credentials: bool,
    pub other_context: bool,
    pub(crate) forbidden_tools: bool,
    pub(crate) secret_forms: bool,
    urls: Vec<Test>,
    pub per_minute: u32,
}

/// A server's own settings over the policy's general ones.
struct Layers<'a>(Vec<Fields<'a>>);

impl ServerPolicies {
    pub(crate) fn of(&self, server: Option<&str>) -> &ServerPolicy {
        server.and_then(|name| self.by_server.get(name)).unwrap_or(&self.general)
    }

    pub(crate) fn load(policy: &Fields) -> Result<Self> {
        let general = ServerPolicy::load(&[policy])?;
        let own = |server: &Node, node: &Node| {
            Ok((
                name("server", server)?,
                ServerPolicy::load(&[&node.fields(SERVER_KEYS)?, policy])?,
            ))
        };
        let by_server = policy.read("servers", |node| pairs(node, own))?;
        Ok(Self { general, by_server: by_server.into_iter().flatten().collect() })
    }
}

impl ServerPolicy {
    fn load(scopes: &[&Fields]) -> Result<Self> {
        let output = Layers::of(scopes, "output", OUTPUT_KEYS)?;
        let acted = |key, default| output.get(key).map_or(Ok(default), action);
        let usual = Rules::default();
        let pinning = scopes.iter().find_map(|scope| scope.get("pinning"));
        Ok(Self {
            output: Rules {
                instructions: acted("instructions", usual.instructions)?,
                hidden: acted("hidden", usual.hidden)?,
                credentials: acted("credentials", usual.credentials)?,
            },
            requests: Requests::load(&Layers::of(scopes, "requests", REQUEST_KEYS)?)?,
            pinning: pinning.map_or(Ok(true), Node::boolean)?,
        })
    }
}

impl Requests {
    fn load(layers: &Layers) -> Result<Self> {
        let allows = |key, default| layers.get(key).map_or(Ok(default), permission);
        let urls = |node: &Node| node.fields(&["url_in", "url_not_in"]).and(operator::load(node));
        let count = |node: &Node| {
            let count = node.number()?.to_i128().and_then(|count| u32::try_from(count).ok());
            count.filter(|&count| count > 0).ok_or_else(|| node.error("expected a count from 1"))
        };
        Ok(Self {
            sampling: allows("sampling", true)?,
            elicitation: allows("elicitation", true)?,
            roots: allows("roots", true)?,
            credentials: allows("credentials", false)?,
            other_context: allows("other_context", false)?,
            forbidden_tools: allows("forbidden_tools", false)?,
            secret_forms: allows("secret_forms", false)?,
            urls: layers.get("urls").map_or(Ok(Vec::new()), urls)?,
            per_minute: layers.get("per_minute").map_or(Ok(DEFAULT_REQUESTS_PER_MINUTE), count)?,
        })
    }

    /// Any other scheme could start a program on the user's machine.
    pub(crate) fn lets_open(&self, url: &str) -> bool {
        let value = Json::String(url.to_owned());
        uri::scheme(url).is_some_and(|scheme| scheme == "https" || scheme == "http")
            && Origin::of(url).is_some()
            && self.urls.iter().all(|test| test.holds(Found::Value(&value)) == Truth::Yes)
    }
}

impl<'a> Layers<'a> {
    fn of(scopes: &[&Fields<'a>], section: &str, keys: &[&str]) -> Result<Self> {
        let sections = scopes.iter().filter_map(|scope| scope.get(section));
        sections.map(|node| node.fields(keys)).collect::<Result<_>>().map(Self)
    }

    fn get(&self, key: &str) -> Option<&'a Node> {
        self.0.iter().find_map(|layer| layer.get(key))
    }
}

fn action(node: &Node) -> Result<Action> {
    let text = node.text()?;
    let found = ACTIONS.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
    let unknown = || node.unknown("action", &ACTIONS.map(|(word, _)| word));
    found.map(|(_, action)| action).ok_or_else(unknown)
}

fn permission(node: &Node) -> Result<bool> {
    match node.text()?.to_ascii_lowercase().as_str() {
        "allow" => Ok(true),
        "deny" => Ok(false),
        _ => Err(node.unknown("setting", &["allow", "deny"])),
    }
}
