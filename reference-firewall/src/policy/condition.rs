//! The conditions under a rule's `when`, in three-valued logic.

use std::cmp::Ordering;

use super::names::Names;
use crate::caller::Caller;
use crate::inspect::credential;
use crate::inspect::mail::{self, AddressPattern};
use crate::inspect::origin::{Origin, OriginPattern};
use crate::number::Number;
use crate::wire::json::{Json, member};
use crate::wire::message::Call;

/// `Unclear` is what keeps a malformed value from slipping between a test and its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unclear,
    Yes,
}

pub enum Condition {
    Tool(Names),
    Agent(Names),
    Tenant(Names),
    Environment(Names),
    Argument(Vec<String>, Test),
    WholeCall(Test),
}

pub enum Test {
    Present,
    OneOf(Vec<Json>),
    /// Holds when the value compares to the limit in one of these ways.
    Compare(&'static [Ordering], Number),
    UrlIn(Vec<OriginPattern>),
    MailIn(Vec<AddressPattern>),
    Credential,
    Not(Box<Test>),
}

/// What an argument path leads to.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Value(&'a Json),
    Missing,
    /// The path crosses something that is not an object, or a key has a look-alike beside it.
    Ambiguous,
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

    fn of(known: Option<bool>) -> Self {
        match known {
            Some(true) => Self::Yes,
            Some(false) => Self::No,
            None => Self::Unclear,
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            Self::Unclear => Self::Unclear,
        }
    }
}

impl Condition {
    pub fn holds(&self, caller: &Caller, call: &Call) -> Truth {
        match self {
            Self::Tool(names) => names.contain(call.tool()),
            Self::Agent(names) => names.contain(&caller.agent),
            Self::Tenant(names) => names.contain(&caller.tenant),
            Self::Environment(names) => names.contain(&caller.environment),
            Self::Argument(path, test) => test.holds(find(call.arguments(), path)),
            Self::WholeCall(test) => test.holds(Found::Value(call.message())),
        }
    }

    pub fn named_tools(&self) -> Option<Vec<String>> {
        match self {
            Self::Tool(names) => names.literals(),
            _ => None,
        }
    }
}

pub fn find<'a>(root: &'a Json, path: &[String]) -> Found<'a> {
    path.iter().fold(Found::Value(root), |found, key| match found {
        Found::Value(Json::Object(object)) => match member(object, key) {
            Ok(value) => value.map_or(Found::Missing, Found::Value),
            Err(_) => Found::Ambiguous,
        },
        Found::Missing | Found::Value(Json::Null) => Found::Missing,
        Found::Value(_) | Found::Ambiguous => Found::Ambiguous,
    })
}

impl Test {
    fn holds(&self, found: Found) -> Truth {
        match found {
            Found::Value(value) => self.on_value(value),
            Found::Missing => self.on_missing(),
            Found::Ambiguous => Truth::Unclear,
        }
    }

    /// The server may put a default of its own in place of a missing value, so a limit or an
    /// allowlist cannot be known to hold.
    fn on_missing(&self) -> Truth {
        match self {
            Self::Present | Self::Credential | Self::OneOf(_) => Truth::No,
            Self::Not(test) if matches!(**test, Self::Present | Self::Credential) => Truth::Yes,
            Self::Not(_) | Self::Compare(..) | Self::UrlIn(_) | Self::MailIn(_) => Truth::Unclear,
        }
    }

    fn on_value(&self, value: &Json) -> Truth {
        match self {
            Self::Present => Truth::of((*value != Json::Null).then_some(true)),
            Self::OneOf(options) => Truth::of(is_one_of(value, options)),
            Self::Compare(accepted, limit) => Truth::of(compares(value, accepted, limit)),
            Self::UrlIn(patterns) => {
                let origin = value.as_str().and_then(Origin::of);
                Truth::of(
                    origin.map(|origin| patterns.iter().any(|pattern| pattern.matches(&origin))),
                )
            }
            Self::MailIn(patterns) => Truth::of(delivers_within(value, patterns)),
            Self::Credential => Truth::of(credential::in_json(value)),
            Self::Not(test) => test.on_value(value).opposite(),
        }
    }
}

fn is_one_of(value: &Json, options: &[Json]) -> Option<bool> {
    if options.contains(value) {
        return Some(true);
    }
    // `"1"` is not `1` here, but a server that coerces would disagree: every option must be of
    // the value's type before the answer is a clear no.
    let clearly_differs = |option: &Json| match (value, option) {
        (Json::Number(value), Json::Number(option)) => !rounds_to(value, option),
        _ => *option == Json::Null || option.same_type(value),
    };
    options.iter().all(clearly_differs).then_some(false)
}

fn compares(value: &Json, accepted: &[Ordering], limit: &Number) -> Option<bool> {
    let Json::Number(number) = value else { return None };
    let exact = accepted.contains(&number.cmp(limit));
    let disputed = rounds_to(number, limit) && accepted.contains(&Ordering::Equal) != exact;
    (!disputed).then_some(exact)
}

/// Whether a receiver would read this fraction as `target`, like 9.99999999999999999 as 10.
fn rounds_to(number: &Number, target: &Number) -> bool {
    !number.is_integer() && number.to_f64() == target.to_f64()
}

/// `None` also when only some recipients match: that must trip a denylist and fail an allowlist.
fn delivers_within(value: &Json, patterns: &[AddressPattern]) -> Option<bool> {
    let headers = match value {
        Json::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    let (mut inside, mut outside) = (false, patterns.is_empty());
    for header in headers {
        for address in mail::recipients(header.as_str()?)? {
            let listed = patterns.iter().any(|pattern| pattern.matches(&address));
            inside |= listed;
            outside |= !listed;
        }
    }
    (!(inside && outside)).then_some(!outside)
}
