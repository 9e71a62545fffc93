//! The conditions under a rule's `when`, in three-valued logic.

pub mod action;
pub mod flows;
pub mod names;
pub mod operator;
pub mod resource;
pub mod services;
pub mod uri;

use firewall_base::error::Result;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;
use firewall_wire::yaml::{Node, Position, Value};

use self::action::{Action, Evaluation};
use self::flows::{Flows, Label, Labels, Selectors};
use self::names::Names;
use self::operator::Test;
use self::resource::Resources;
use crate::request::{Named, Offer};
use crate::selector;
use crate::selector::{Found, Step};
use crate::truth::Truth;
use crate::values::pairs;

pub const SUBJECTS: &[&str] = &[
    "tool",
    "prompt",
    "resource",
    "server",
    "agent",
    "tenant",
    "environment",
    "args.NAME",
    "context.NAME",
    "meta.NAME",
    "args",
    "call",
    "label",
    "has_read",
    "does",
    "runs",
    "reads",
    "writes",
];

pub const SERVER_OPERATORS: &[&str] = &["present", "eq", "ne", "in", "not_in"];

pub struct Condition {
    /// As it was written, on one line.
    pub source: String,
    pub position: Position,
    pub check: Check,
}

pub enum Check {
    /// A tool or a prompt.
    Called(Kind, Names),
    Resource(Resources),
    Name(Named, Names),
    /// The call has any of these labels.
    Label(Vec<(Label, Selectors)>),
    /// The caller has read all of these. It is left to the end, and tested under the store's lock.
    HasRead(Labels),
    /// What a coding agent's call would do.
    Action(Action),
    /// Each value that the path leads to must pass all the tests.
    Value(Root, Vec<Step>, Vec<Test>),
}

#[derive(Clone, Copy)]
pub enum Root {
    Arguments,
    Context,
    Server,
    Meta,
    Call,
}

impl Condition {
    /// `flows` is absent within `flows` itself.
    pub fn load_all(node: &Node, flows: Option<&Flows>) -> Result<Vec<Self>> {
        let all = pairs(node, |subject, expectation| Self::load(subject, expectation, flows))?;
        if all.iter().filter_map(Self::kind).count() > 1 {
            return Err(node
                .error("no call is for more than one of `tool`, `prompt` and `resource`")
                .hint("give each its own rule"));
        }
        Ok(all)
    }

    fn load(subject: &Node, expectation: &Node, flows: Option<&Flows>) -> Result<Self> {
        let named = |named| Ok(Check::Name(named, Names::load(expectation)?));
        let labels = |load: fn(&Node) -> Result<Label>| {
            let flows = flows.ok_or_else(|| subject.error("a label cannot depend on labels"))?;
            if expectation.items().is_empty() {
                return Err(expectation.error("name at least one label"));
            }
            expectation
                .each(|node| load(node).and_then(|one| Ok((one, flows.selectors(one, node)?))))
        };
        let check = match subject.text()? {
            "tool" => Ok(Check::Called(Kind::Tool, Names::load(expectation)?)),
            "prompt" => Ok(Check::Called(Kind::Prompt, Names::load(expectation)?)),
            "resource" => Resources::load(expectation).map(Check::Resource),
            "server" if matches!(expectation.value, Value::Map(_)) => {
                expectation.fields(SERVER_OPERATORS)?;
                Ok(Check::Value(Root::Server, Vec::new(), operator::load(expectation)?))
            }
            "server" => named(Named::Server),
            "agent" => named(Named::Agent),
            "tenant" => named(Named::Tenant),
            "environment" => named(Named::Environment),
            "call" => whole(Root::Call, expectation),
            "args" => whole(Root::Arguments, expectation),
            "label" => labels(Label::load).map(Check::Label),
            "has_read" => labels(Label::load_read)
                .map(|read| Check::HasRead(read.into_iter().map(|(label, _)| label).collect())),
            key => Action::load(key, expectation)
                .map_or_else(|| part(subject, expectation), |action| action.map(Check::Action)),
        }?;
        Ok(Self { source: format!("{subject}: {expectation}"), position: subject.position, check })
    }

    pub fn holds(&self, evaluation: &Evaluation) -> Truth {
        let call = evaluation.request.call;
        let (root, steps, tests) = match &self.check {
            Check::HasRead(_) => return Truth::Yes,
            Check::Action(action) => return Truth::of(Some(action.holds(evaluation))),
            Check::Label(labels) => {
                return Truth::any(
                    labels.iter().map(|(_, selectors)| selectors.include(evaluation)),
                );
            }
            Check::Value(Root::Arguments, steps, tests) => {
                (Found::Value(call.arguments()), steps, tests)
            }
            Check::Value(Root::Call, steps, tests) => (Found::Value(call.message()), steps, tests),
            Check::Value(Root::Meta, steps, tests) => {
                (call.meta().map_or(Found::Ambiguous, Found::from), steps, tests)
            }
            _ => {
                return self
                    .evaluate_for_offer(evaluation.request.offer())
                    .unwrap_or(Truth::Unclear);
            }
        };
        passes(root, steps, tests)
    }

    /// What holds of every call of an offer. `None` if that depends on the call or on history.
    pub fn evaluate_for_offer(&self, offer: Offer) -> Option<Truth> {
        match &self.check {
            _ if self.kind().is_some_and(|kind| kind != offer.kind) => Some(Truth::No),
            Check::Called(_, names) if offer.is_template => names.has_all().then_some(Truth::Yes),
            Check::Called(_, names) => Some(names.contain(offer.name)),
            Check::Resource(uris) if offer.is_template => uris.contain_expansions(offer.name),
            Check::Resource(uris) => Some(uris.contain(offer.name)),
            Check::Label(labels) => {
                let foreseen =
                    labels.iter().map(|(_, selectors)| selectors.evaluate_for_offer(offer));
                Truth::any_if_known(foreseen)
            }
            _ => self.holds_for(offer.caller, offer.call_context),
        }
    }

    /// `None` unless it is about who calls, and where.
    pub fn holds_for(&self, caller: &Caller, call_context: &CallContext) -> Option<Truth> {
        Some(match &self.check {
            Check::Name(named, names) => {
                named.of(caller, call_context).map_or(Truth::Unclear, |name| names.contain(name))
            }
            Check::Value(Root::Context, steps, tests) => {
                passes(Found::Value(call_context.values()), steps, tests)
            }
            Check::Value(Root::Server, steps, tests) => {
                passes(call_context.server_value().into(), steps, tests)
            }
            _ => return None,
        })
    }

    /// What it confines a rule to, if it is a `tool`, `prompt` or `resource`.
    pub fn kind(&self) -> Option<Kind> {
        match self.check {
            Check::Called(kind, _) => Some(kind),
            Check::Resource(_) => Some(Kind::Resource),
            _ => None,
        }
    }

    /// A label's own conditions are not counted.
    pub fn reads_the_disk(&self) -> bool {
        match &self.check {
            Check::Action(_) => true,
            Check::Resource(uris) => uris.reads_the_disk(),
            Check::Value(_, _, tests) => tests.iter().any(Test::reads_the_disk),
            Check::Called(..) | Check::Name(..) | Check::Label(_) | Check::HasRead(_) => false,
        }
    }

    pub fn must_have_read(&self) -> Option<&Labels> {
        match &self.check {
            Check::HasRead(labels) => Some(labels),
            _ => None,
        }
    }

    /// The operand, if it is `contains_credential` over a whole call or all its arguments.
    pub fn wants_credential(&self) -> Option<bool> {
        match &self.check {
            Check::Value(Root::Call | Root::Arguments, steps, tests) if steps.is_empty() => {
                Some(matches!(tests.as_slice(), [Test::Credential]))
            }
            _ => None,
        }
    }
}

fn passes(root: Found, steps: &[Step], tests: &[Test]) -> Truth {
    let all = |found| Truth::all(tests.iter().map(|test| test.holds(found)));
    match selector::find_one(root, steps) {
        Some(found) => all(found),
        None => Truth::unanimous(selector::find(root, steps).into_iter().map(all)),
    }
}

fn whole(root: Root, expectation: &Node) -> Result<Check> {
    expectation.fields(&["contains_credential"]).map_err(|error| {
        error.hint("only `contains_credential` goes here; name one argument as `args.NAME`")
    })?;
    Ok(Check::Value(root, Vec::new(), operator::load(expectation)?))
}

fn part(subject: &Node, expectation: &Node) -> Result<Check> {
    for (name, root) in
        [("args", Root::Arguments), ("context", Root::Context), ("meta", Root::Meta)]
    {
        if let Some(steps) = selector::load(subject, name)? {
            return Ok(Check::Value(root, steps, operator::load(expectation)?));
        }
    }
    Err(subject.unknown("key", SUBJECTS))
}
