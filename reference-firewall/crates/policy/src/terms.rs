//! The terms on which a server is heard: its output, its own requests, and its pins.

use std::collections::BTreeMap;

use firewall_base::error::Result;
use firewall_detect::inspect::origin::Origin;
use firewall_detect::screen::{Action, Rules};
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::ServerRequest;
use firewall_wire::json::Json;
use firewall_wire::message::is_callable;
use firewall_wire::method::{Kind, Service};
use firewall_wire::yaml::{Fields, Node};

use crate::Policy;
use crate::condition::Truth;
use crate::load::{name, pairs};
use crate::operator::{self, Test};
use crate::reach::Offer;
use crate::selector::Found;

pub const TERM_KEYS: &[&str] = &["output", "requests", "pinning"];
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

pub struct ServerTerms {
    general: Terms,
    by_server: BTreeMap<String, Terms>,
}

pub struct Terms {
    pub output: Rules,
    pub requests: Requests,
    pub pinning: bool,
}

/// What a server may ask of the client. Each switch is true if that is allowed.
pub struct Requests {
    sampling: bool,
    elicitation: bool,
    roots: bool,
    /// In the client's answers.
    pub credentials: bool,
    pub other_context: bool,
    forbidden_tools: bool,
    secret_forms: bool,
    urls: Vec<Test>,
    pub per_minute: u32,
}

/// A server's own settings over the policy's general ones.
struct Layers<'a>(Vec<Fields<'a>>);

impl Policy {
    pub fn terms(&self, setting: &CallContext) -> &Terms {
        let named = setting.server().and_then(|name| self.terms.by_server.get(name));
        named.unwrap_or(&self.terms.general)
    }

    /// Why a server may not ask this of the client. It never quotes the request.
    pub fn objection(
        &self,
        caller: &Caller,
        setting: &CallContext,
        service: Service,
        request: &ServerRequest,
    ) -> Option<String> {
        let allowed = &self.terms(setting).requests;
        let offered = match service {
            Service::Sampling => allowed.sampling,
            Service::Elicitation => allowed.elicitation,
            Service::Roots => allowed.roots,
        };
        let is_forbidden = |name: &String| {
            let offer = Offer { caller, setting, kind: Kind::Tool, name, is_template: false };
            !(is_callable(Kind::Tool, name) && self.may_allow(offer))
        };
        let (setting, what) = if !offered {
            return Some(format!("`requests.{service}` denies it."));
        } else if request.other_context && !allowed.other_context {
            ("other_context", "asks for context from other servers")
        } else if !allowed.forbidden_tools && request.tools.iter().any(is_forbidden) {
            ("forbidden_tools", "offers the model a tool that the caller may not use")
        } else if request.secret_form && !allowed.secret_forms {
            ("secret_forms", "asks for a password, token or key in a form")
        } else if request.url.as_ref().is_some_and(|url| !allowed.lets_open(url)) {
            ("urls", "sends the user to an address that is not allowed, or has two readings")
        } else {
            return None;
        };
        Some(format!("It {what} (`requests.{setting}`)."))
    }
}

impl ServerTerms {
    pub(super) fn load(policy: &Fields) -> Result<Self> {
        let general = Terms::load(&[policy])?;
        let own = |server: &Node, node: &Node| {
            Ok((name("server", server)?, Terms::load(&[&node.fields(TERM_KEYS)?, policy])?))
        };
        let by_server = policy.read("servers", |node| pairs(node, own))?;
        Ok(Self { general, by_server: by_server.into_iter().flatten().collect() })
    }
}

impl Terms {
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
            pinning: pinning.map_or(Ok(true), Node::switch)?,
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
    fn lets_open(&self, url: &str) -> bool {
        let value = Json::String(url.to_owned());
        crate::uri::scheme(url).is_some_and(|scheme| scheme == "https" || scheme == "http")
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
