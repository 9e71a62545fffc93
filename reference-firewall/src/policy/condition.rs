//! The conditions under a rule's `when`, in three-valued logic.

use super::Request;
use super::names::Names;
use super::operator::{self, Test};
use super::selector::{self, Found, Step};
use crate::error::Result;
use crate::yaml::{Node, Place};

pub const SUBJECTS: &[&str] = &[
    "tool",
    "server",
    "agent",
    "tenant",
    "environment",
    "args.NAME",
    "context.NAME",
    "meta.NAME",
    "args",
    "call",
];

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
    Name(Named, Names),
    /// Each value that the path leads to must pass all the tests.
    Value(Root, Vec<Step>, Vec<Test>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Named {
    Tool,
    Server,
    Agent,
    Tenant,
    Environment,
}

#[derive(Clone, Copy)]
pub enum Root {
    Arguments,
    Context,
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
    pub fn load(subject: &Node, expectation: &Node) -> Result<Self> {
        let named = |named| Ok(Check::Name(named, Names::load(expectation)?));
        let check = match subject.text()? {
            "tool" => named(Named::Tool),
            "server" => named(Named::Server),
            "agent" => named(Named::Agent),
            "tenant" => named(Named::Tenant),
            "environment" => named(Named::Environment),
            "call" => whole(Root::Call, expectation),
            "args" => whole(Root::Arguments, expectation),
            _ => part(subject, expectation),
        }?;
        Ok(Self { source: format!("{subject}: {expectation}"), place: subject.place, check })
    }

    pub fn holds(&self, request: Request) -> Truth {
        match &self.check {
            Check::Name(named, names) => {
                named.of(request).map_or(Truth::Unclear, |name| names.contain(name))
            }
            Check::Value(root, steps, tests) => {
                let passes = |found| Truth::all(tests.iter().map(|test| test.holds(found)));
                Truth::unanimous(selector::find(root.of(request), steps).into_iter().map(passes))
            }
        }
    }

    pub fn named_tools(&self) -> Option<Vec<String>> {
        match &self.check {
            Check::Name(Named::Tool, names) => names.literals(),
            _ => None,
        }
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
    pub fn of(self, request: Request<'_>) -> Option<&str> {
        match self {
            Self::Tool => Some(request.call.tool()),
            Self::Server => request.setting.server(),
            Self::Agent => Some(&request.caller.agent),
            Self::Tenant => Some(&request.caller.tenant),
            Self::Environment => Some(&request.caller.environment),
        }
    }
}

impl Root {
    fn of(self, request: Request<'_>) -> Found<'_> {
        match self {
            Self::Arguments => Found::Value(request.call.arguments()),
            Self::Context => Found::Value(request.setting.context()),
            Self::Call => Found::Value(request.call.message()),
            Self::Meta => match request.call.meta() {
                Ok(meta) => meta.map_or(Found::Missing, Found::Value),
                Err(_) => Found::Ambiguous,
            },
        }
    }
}
