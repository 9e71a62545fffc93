//! Paths into a call, such as `args.items[*].price`.

use firewall_base::error::Result;
use firewall_base::invisible::has_hidden;
use firewall_wire::json::{Json, member};
use firewall_wire::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Key(String),
    Index(usize),
    /// Every item of a list.
    Each,
}

/// What a path leads to.
#[derive(Clone, Copy)]
pub enum Found<'a> {
    Value(&'a Json),
    Missing,
    /// The path crosses a value of another shape, or a key has a look-alike beside it.
    Ambiguous,
}

const MAX_STEPS: usize = 32;

impl<'a> From<Option<&'a Json>> for Found<'a> {
    fn from(value: Option<&'a Json>) -> Self {
        value.map_or(Self::Missing, Self::Value)
    }
}

/// The steps after `root`, or `None` if the path starts elsewhere.
pub fn load(node: &Node, root: &str) -> Result<Option<Vec<Step>>> {
    let Some(rest) = node.text()?.strip_prefix(root).filter(|rest| rest.starts_with(['.', '[']))
    else {
        return Ok(None);
    };
    parse(rest).filter(|steps| steps.len() <= MAX_STEPS).map(Some).ok_or_else(|| {
        node.error(format_args!("`{root}{rest}` is not a path, or has over {MAX_STEPS} steps")).hint(
            "write `args.options.force`, `args.items[*].price`, `args.items[0]` or `args['a.b']`",
        )
    })
}

/// A path that must lead into the arguments.
pub fn load_argument(node: &Node) -> Result<Vec<Step>> {
    load(node, "args")?
        .ok_or_else(|| node.error("expected an argument").hint("name one as `args.NAME`"))
}

fn parse(mut rest: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    if has_hidden(rest) {
        return None;
    }
    while !rest.is_empty() {
        let (step, after) = if let Some(dotted) = rest.strip_prefix('.') {
            let end = dotted.find(['.', '[']).unwrap_or(dotted.len());
            let (key, after) = dotted.split_at_checked(end)?;
            if key.is_empty() || key.contains(['*', ']', ' ']) {
                return None;
            }
            (Step::Key(key.to_owned()), after)
        } else {
            let (inside, after) = rest.strip_prefix('[')?.split_once(']')?;
            let quoted = |quote| inside.strip_prefix(quote)?.strip_suffix(quote);
            match quoted('\'').or_else(|| quoted('"')) {
                Some(key) => (Step::Key(key.to_owned()), after),
                None if inside == "*" => (Step::Each, after),
                None => (Step::Index(inside.parse().ok()?), after),
            }
        };
        steps.push(step);
        rest = after;
    }
    Some(steps)
}

/// One result, or one for each item where the path has `[*]`.
pub fn find<'a>(root: Found<'a>, steps: &[Step]) -> Vec<Found<'a>> {
    steps.iter().fold(vec![root], |reached, step| {
        let mut next = Vec::with_capacity(reached.len());
        for found in reached {
            match (found, step) {
                (Found::Value(Json::Array(items)), Step::Each) => {
                    next.extend(items.iter().map(Found::Value));
                }
                _ => next.push(follow(found, step)),
            }
        }
        next
    })
}

/// The result, unless the path has `[*]`.
pub fn find_one<'a>(root: Found<'a>, steps: &[Step]) -> Option<Found<'a>> {
    (!steps.contains(&Step::Each)).then(|| steps.iter().fold(root, follow))
}

fn follow<'a>(found: Found<'a>, step: &Step) -> Found<'a> {
    match (found, step) {
        (Found::Value(Json::Object(object)), Step::Key(key)) => {
            member(object, key).map_or(Found::Ambiguous, Found::from)
        }
        (Found::Value(Json::Array(items)), Step::Index(index)) => items.get(*index).into(),
        (Found::Missing | Found::Value(Json::Null), _) => Found::Missing,
        (Found::Value(_) | Found::Ambiguous, _) => Found::Ambiguous,
    }
}
