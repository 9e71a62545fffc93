//! A policy's own `tests`: calls, each with the decision that it should get.

use std::collections::BTreeMap;

use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_protocol::analysis::Analyser;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::{Caller, DEFAULT_ENVIRONMENT, DEFAULT_NAME};
use firewall_wire::edit::{Members, quoted};
use firewall_wire::json::Json;
use firewall_wire::message::{Call, ClientMessage};
use firewall_wire::method::Kind;
use firewall_wire::yaml::{Node, Position};

use super::Policy;
use super::assessment::Ruling;
use crate::budget::Amount;
use crate::condition::flows::{Label, Labels};
use crate::request::Request;
use crate::rule::Rule;
use crate::values::{name, pairs};

pub const EXAMPLE_KEYS: &[&str] = &[
    "name",
    "tool",
    "prompt",
    "resource",
    "args",
    "meta",
    "server",
    "context",
    "agent",
    "tenant",
    "environment",
    "spent",
    "has_read",
    "expect",
    "rule",
    "sends",
];

/// A call that nobody is making, with all that its decision depends on.
pub struct Trial {
    pub caller: Caller,
    pub call_context: CallContext,
    pub call: Call,
    /// By rule.
    pub spent: BTreeMap<String, Amount>,
    pub read: Labels,
}

pub struct Example {
    name: String,
    position: Position,
    trial: Trial,
    expect: Decision,
    rule: Option<String>,
    sends: Option<Json>,
}

impl Trial {
    /// `arguments` and `meta` are JSON.
    pub fn call(kind: Kind, name: &str, arguments: &str, meta: Option<&str>) -> Result<Call> {
        let unreadable = |fault| Error::new(format!("the call cannot be read: {fault}"));
        let mut params = Members::default();
        params.set(kind.key(), quoted(name));
        for (key, json) in [("arguments", Some(arguments)), ("_meta", meta)] {
            if let Some(json) = json {
                Json::parse(json).map_err(unreadable)?;
                params.set(key, json.replace('\r', " "));
            }
        }
        Call::by_method(kind.method(), &params.to_string()).map_err(unreadable)
    }

    pub(crate) fn request<'a>(&'a self, analyser: &'a dyn Analyser) -> Request<'a> {
        Request {
            caller: &self.caller,
            call_context: &self.call_context,
            call: &self.call,
            analyser,
        }
    }

    pub fn under(&self, policy: &Policy, analyser: &dyn Analyser) -> Result<Ruling> {
        let assessment = policy.assess(self.request(analyser));
        assessment.conclude(&self.read, |charge| {
            Ok(self.spent.get(&charge.rule).copied().unwrap_or_default())
        })
    }

    /// The arguments that the server would get.
    pub fn sent(&self, ruling: &Ruling) -> Json {
        match ruling.rewritten.clone().map(ClientMessage::read) {
            Some(Ok(ClientMessage::Call(call))) => call.arguments().clone(),
            _ => self.call.arguments().clone(),
        }
    }
}

impl Example {
    pub(crate) fn load(node: &Node, rules: &[Rule]) -> Result<Self> {
        let fields = node.fields(EXAMPLE_KEYS)?;
        let here = |error: Error| error.prefixed(format_args!("{}: ", node.position));
        let rule_id = |node: &Node| {
            let id = node.text()?;
            if rules.binary_search_by(|rule| rule.id.as_str().cmp(id)).is_ok() {
                return Ok(id.to_owned());
            }
            Err(node
                .unknown("rule", &rules.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>()))
        };
        let named = |key, default: &str| -> Result<String> {
            Ok(fields.read(key, |node| name(key, node))?.unwrap_or_else(|| default.into()))
        };
        let json = |key| fields.read(key, |node| Ok(node.to_json()?.to_string()));
        let texts =
            |key: &Node, value: &Node| Ok((key.text()?.to_owned(), value.text()?.to_owned()));
        let amounts = |rule: &Node, amount: &Node| Ok((rule_id(rule)?, Amount::load(amount)?));

        let mut given =
            Kind::ALL.into_iter().filter_map(|kind| Some((kind, fields.get(kind.word())?)));
        let (Some((kind, called)), None) = (given.next(), given.next()) else {
            return Err(node.error("a test needs exactly one of `tool`, `prompt` and `resource`"));
        };
        let called = called.text()?;
        let context = fields.read("context", |node| pairs(node, texts))?.unwrap_or_default();
        let server = fields.read("server", |node| name("server", node))?;
        let arguments = json("args")?.unwrap_or_else(|| "{}".into());
        let trial = Trial {
            caller: Caller {
                agent: named("agent", DEFAULT_NAME)?,
                tenant: named("tenant", DEFAULT_NAME)?,
                environment: named("environment", DEFAULT_ENVIRONMENT)?,
            },
            call_context: CallContext::new(server.as_deref(), &context.into_iter().collect())
                .map_err(here)?,
            call: Trial::call(kind, called, &arguments, json("meta")?.as_deref()).map_err(here)?,
            spent: fields
                .read("spent", |node| pairs(node, amounts))?
                .into_iter()
                .flatten()
                .collect(),
            read: fields.list("has_read", Label::load_read)?.into_iter().collect(),
        };
        Ok(Self {
            name: fields.get("name").map_or(Ok(called), Node::text)?.to_owned(),
            position: node.position,
            trial,
            expect: crate::values::decision(fields.require("expect")?)?,
            rule: fields.read("rule", rule_id)?,
            sends: fields.read("sends", Node::to_json)?,
        })
    }

    /// What went otherwise than expected, after the example's line and column.
    pub fn failure(&self, policy: &Policy, analyser: &dyn Analyser) -> Result<Option<String>> {
        let ruling = self.trial.under(policy, analyser)?;
        let (sent, reason) = (self.trial.sent(&ruling), &ruling.reason);
        let how = match (&self.rule, &self.sends) {
            _ if ruling.decision != self.expect => {
                format!("expected {}, got {}. {reason}", self.expect, ruling.decision)
            }
            (Some(rule), _) if ruling.rule != self.rule => {
                format!("expected rule `{rule}` to decide. {reason}")
            }
            (_, Some(sends)) if *sends != sent => format!("expected to send {sends}, got {sent}"),
            _ => return Ok(None),
        };
        Ok(Some(format!("{}: {}: {how}", self.position, self.name)))
    }
}

impl Policy {
    pub fn examples(&self) -> &[Example] {
        &self.examples
    }
}
