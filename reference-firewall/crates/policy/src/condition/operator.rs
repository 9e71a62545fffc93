//! The tests that a condition can make of one value.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::path::PathBuf;

use firewall_base::error::Result;
use firewall_detect::inspect::credential;
use firewall_detect::inspect::mail::{self, AddressPattern};
use firewall_detect::inspect::origin::{Origin, OriginPattern};
use firewall_detect::inspect::path::Folders;
use firewall_wire::json::Json;
use firewall_wire::number::Number;
use firewall_wire::yaml::{NUMBER_HINT, Node, Value};

use crate::selector::Found;
use crate::truth::Truth;

const RELATIVE_TO: &str = "relative_to";
pub const OPERATORS: &[&str] = &[
    "eq",
    "ne",
    "in",
    "not_in",
    "gt",
    "gte",
    "lt",
    "lte",
    "present",
    "url_in",
    "url_not_in",
    "mail_in",
    "mail_not_in",
    "path_in",
    "path_not_in",
    RELATIVE_TO,
    "contains_credential",
];

pub enum Test {
    Present,
    OneOf(Vec<Json>),
    /// Holds when the value compares to the limit in one of these ways.
    Compare(&'static [Ordering], Number),
    UrlIn(Vec<OriginPattern>),
    MailIn(Vec<AddressPattern>),
    PathIn(Folders),
    Credential,
    Not(Box<Test>),
}

pub fn load(node: &Node) -> Result<Vec<Test>> {
    match &node.value {
        Value::Map(entries) if entries.is_empty() => {
            Err(node.error("an operator is missing, such as `gt: 100`"))
        }
        Value::Map(entries) => {
            let (bases, operators): (Vec<_>, Vec<_>) =
                entries.iter().partition(|(key, _)| key.text().is_ok_and(|key| key == RELATIVE_TO));
            let base = bases.first().map(|(_, folder)| folder);
            let on_paths =
                |(key, _): &&(Node, Node)| key.text().is_ok_and(|key| key.starts_with("path_"));
            let tests = operators.iter().map(|(operator, operand)| test(operator, operand, base));
            let tests = tests.collect::<Result<_>>()?;
            match base {
                Some(base) if !operators.iter().any(on_paths) => {
                    Err(base.error("`relative_to` goes with `path_in` or `path_not_in`"))
                }
                _ => Ok(tests),
            }
        }
        _ => Ok(vec![Test::OneOf(node.each(Node::literal)?)]),
    }
}

fn test(operator: &Node, operand: &Node, base: Option<&Node>) -> Result<Test> {
    let paths = || -> Result<Test> {
        let (roots, base) = (operand.each(folder)?, base.map(folder).transpose()?);
        Ok(Test::PathIn(Folders { roots, base }))
    };
    let not = |test| Test::Not(Box::new(test));
    let switched = |test| operand.boolean().map(|on| if on { test } else { not(test) });
    Ok(match operator.text()? {
        "eq" => Test::OneOf(vec![operand.literal()?]),
        "ne" => not(Test::OneOf(vec![operand.literal()?])),
        "in" => Test::OneOf(operand.each(Node::literal)?),
        "not_in" => not(Test::OneOf(operand.each(Node::literal)?)),
        "gt" => Test::Compare(&[Greater], operand.number()?),
        "gte" => Test::Compare(&[Greater, Equal], operand.number()?),
        "lt" => Test::Compare(&[Less], operand.number()?),
        "lte" => Test::Compare(&[Less, Equal], operand.number()?),
        "url_in" => Test::UrlIn(operand.each(origin)?),
        "url_not_in" => not(Test::UrlIn(operand.each(origin)?)),
        "mail_in" => Test::MailIn(operand.each(address)?),
        "mail_not_in" => not(Test::MailIn(operand.each(address)?)),
        "path_in" => paths()?,
        "path_not_in" => not(paths()?),
        "present" => switched(Test::Present)?,
        "contains_credential" => switched(Test::Credential)?,
        digits if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(operator.error("a comma has split this number").hint(NUMBER_HINT));
        }
        _ => return Err(operator.unknown("operator", OPERATORS)),
    })
}

fn origin(node: &Node) -> Result<OriginPattern> {
    let text = node.text()?;
    OriginPattern::parse(text).ok_or_else(|| {
        node.error(format_args!("`{text}` is not an origin"))
            .hint("write `https://example.com`, `https://*.example.com` or `http://example.com:8080`, with no path")
    })
}

pub fn address(node: &Node) -> Result<AddressPattern> {
    let text = node.text()?;
    AddressPattern::parse(text).ok_or_else(|| {
        node.error(format_args!("`{text}` is not a mail address or domain"))
            .hint(r#"write `jo@example.com`, `"@example.com"` or `"@*.example.com"`"#)
    })
}

fn folder(node: &Node) -> Result<PathBuf> {
    let text = node.text()?;
    if text.starts_with('/') && !text.contains(['*', '\0']) {
        return Ok(text.into());
    }
    Err(node
        .error(format_args!("`{text}` is not an absolute path"))
        .hint("write it out from `/`, with no `~` or `*`; a folder covers all that is beneath it"))
}

impl Test {
    pub fn holds(&self, found: Found) -> Truth {
        match found {
            Found::Value(value) => self.on_value(value),
            Found::Missing => self.on_missing(),
            Found::Ambiguous => Truth::Unclear,
        }
    }

    pub fn reads_the_disk(&self) -> bool {
        match self {
            Self::Not(inner) => inner.reads_the_disk(),
            other => matches!(other, Self::PathIn(_)),
        }
    }

    /// The server may put a default of its own in place of a missing value, so a limit or an
    /// allowlist cannot be known to hold.
    fn on_missing(&self) -> Truth {
        match self {
            Self::Present | Self::Credential | Self::OneOf(_) => Truth::No,
            Self::Not(test) if matches!(**test, Self::Present | Self::Credential) => Truth::Yes,
            Self::Not(_)
            | Self::Compare(..)
            | Self::UrlIn(_)
            | Self::MailIn(_)
            | Self::PathIn(_) => Truth::Unclear,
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
            Self::PathIn(folders) => {
                Truth::of(value.as_str().and_then(|path| folders.contain(path)))
            }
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
