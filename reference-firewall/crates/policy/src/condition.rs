//! The conditions under a rule's `when`, in three-valued logic.

use firewall_base::error::Result;
use firewall_protocol::call_context::CallContext;
use firewall_protocol::caller::Caller;
use firewall_wire::method::Kind;
use firewall_wire::yaml::{Node, Place, Value};

use crate::deeds::{Deed, Scene};
use crate::flows::{Bearers, Flows, Label, Labels};
use crate::load::pairs;
use crate::names::Names;
use crate::operator::{self, Test};
use crate::reach::Offer;
use crate::resource::Resources;
use crate::selector::{self, Found, Step};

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

/// `Unclear` is what keeps a malformed value from slipping between a test and its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unclear,
    Yes,
}

pub struct Condition {
    /// As it was written, on one line.
    pub source: String,
    pub place: Place,
    pub check: Check,
}

pub enum Check {
    /// A tool or a prompt.
    Called(Kind, Names),
    Resource(Resources),
    Name(Named, Names),
    /// The call has any of these labels.
    Label(Vec<(Label, Bearers)>),
    /// The caller has read all of these. It is left to the end, and tested under the store's lock.
    HasRead(Labels),
    /// What a coding agent's call would do.
    Deed(Deed),
    /// Each value that the path leads to must pass all the tests.
    Value(Root, Vec<Step>, Vec<Test>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Named {
    Server,
    Agent,
    Tenant,
    Environment,
}

#[derive(Clone, Copy)]
pub enum Root {
    Arguments,
    Context,
    Server,
    Meta,
    Call,
}

impl Truth {
    /// Stops at the first `No`, so that costly tests run only where they matter.
    pub fn all(mut truths: impl Iterator<Item = Self>) -> Self {
        let weakest =
            truths.try_fold(Self::Yes, |kept, next| (next != Self::No).then_some(kept.min(next)));
        weakest.unwrap_or(Self::No)
    }

    pub fn any(truths: impl Iterator<Item = Self>) -> Self {
        truths.max().unwrap_or(Self::No)
    }

    /// As `any`, where `None` could turn out to be anything.
    pub fn any_foreseen(truths: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let truths: Vec<_> = truths.collect();
        let known = Self::any(truths.iter().flatten().copied());
        (known == Self::Yes || !truths.contains(&None)).then_some(known)
    }

    /// What they all say, or unclear if they differ: one bad item among good ones must trip a
    /// denylist and fail an allowlist.
    pub fn unanimous(truths: impl Iterator<Item = Self>) -> Self {
        truths.reduce(|a, b| if a == b { a } else { Self::Unclear }).unwrap_or(Self::No)
    }

    pub fn of(known: Option<bool>) -> Self {
        match known {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::Unclear,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Unclear => Self::Unclear,
        }
    }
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
            expectation.each(|node| load(node).and_then(|one| Ok((one, flows.bearers(one, node)?))))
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
            key => Deed::load(key, expectation)
                .map_or_else(|| part(subject, expectation), |deed| deed.map(Check::Deed)),
        }?;
        Ok(Self { source: format!("{subject}: {expectation}"), place: subject.place, check })
    }

    pub fn holds(&self, scene: &Scene) -> Truth {
        let call = scene.request.call;
        let (root, steps, tests) = match &self.check {
            Check::HasRead(_) => return Truth::Yes,
            Check::Deed(deed) => return Truth::of(Some(deed.holds(scene))),
            Check::Label(labels) => {
                return Truth::any(labels.iter().map(|(_, bearers)| bearers.include(scene)));
            }
            Check::Value(Root::Arguments, steps, tests) => {
                (Found::Value(call.arguments()), steps, tests)
            }
            Check::Value(Root::Call, steps, tests) => (Found::Value(call.message()), steps, tests),
            Check::Value(Root::Meta, steps, tests) => {
                (call.meta().map_or(Found::Ambiguous, Found::from), steps, tests)
            }
            _ => return self.foresee(scene.request.offer()).unwrap_or(Truth::Unclear),
        };
        passes(root, steps, tests)
    }

    /// What holds of every call of an offer. `None` if that depends on the call or on history.
    pub fn foresee(&self, offer: Offer) -> Option<Truth> {
        match &self.check {
            _ if self.kind().is_some_and(|kind| kind != offer.kind) => Some(Truth::No),
            Check::Called(_, names) if offer.is_template => names.has_all().then_some(Truth::Yes),
            Check::Called(_, names) => Some(names.contain(offer.name)),
            Check::Resource(uris) if offer.is_template => uris.contain_expansions(offer.name),
            Check::Resource(uris) => Some(uris.contain(offer.name)),
            Check::Label(labels) => {
                let foreseen = labels.iter().map(|(_, bearers)| bearers.foresee(offer));
                Truth::any_foreseen(foreseen)
            }
            _ => self.holds_for(offer.caller, offer.setting),
        }
    }

    /// `None` unless it is about who calls, and where.
    pub fn holds_for(&self, caller: &Caller, setting: &CallContext) -> Option<Truth> {
        Some(match &self.check {
            Check::Name(named, names) => {
                named.of(caller, setting).map_or(Truth::Unclear, |name| names.contain(name))
            }
            Check::Value(Root::Context, steps, tests) => {
                passes(Found::Value(setting.values()), steps, tests)
            }
            Check::Value(Root::Server, steps, tests) => {
                passes(setting.server_value().into(), steps, tests)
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
            Check::Deed(_) => true,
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

impl Named {
    pub const ALL: [Self; 4] = [Self::Server, Self::Agent, Self::Tenant, Self::Environment];

    pub fn of<'a>(self, caller: &'a Caller, setting: &'a CallContext) -> Option<&'a str> {
        match self {
            Self::Server => setting.server(),
            Self::Agent => Some(&caller.agent),
            Self::Tenant => Some(&caller.tenant),
            Self::Environment => Some(&caller.environment),
        }
    }
}
