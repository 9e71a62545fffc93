//! Makes up values that a schema accepts.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::argument::Segment;
use super::numbers::{Range, to_json};
use super::pattern;
use super::schema::{self, MAX_DEPTH, MAX_NODES, Schema, Shape, type_of};
use crate::scripts;

/// A string about which the schema says nothing.
pub const FREE_TEXT: &str = "example";
/// How many times a whole value is made anew, with other alternatives.
const ATTEMPTS: usize = 8;
const MAX_LENGTH: u64 = 4096;

const FORMATS: [(&str, &str); 16] = [
    ("date-time", "2026-01-05T09:00:00Z"),
    ("date", "2026-01-05"),
    ("time", "09:00:00Z"),
    ("duration", "PT5M"),
    ("email", "dana@example.test"),
    ("idn-email", "dana@example.test"),
    ("hostname", "example.test"),
    ("idn-hostname", "example.test"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uri", "https://example.test/"),
    ("url", "https://example.test/"),
    ("iri", "https://example.test/"),
    ("uuid", "3f2b8c1e-5d4a-4b6f-9a7c-2e1d0c9b8a76"),
    ("json-pointer", "/example"),
    ("relative-json-pointer", "0/example"),
];

/// A path, and the values that it may be given.
pub type Wanted<'a> = (&'a [Segment], &'a [Value]);

/// A value with all that is required, and all that is `wanted` as far as those go together. The rest
/// is as in `example`, where that has it. The error is the schema's objection.
pub fn sample(
    schema: &Schema,
    wanted: &[Wanted<'_>],
    example: Option<&Value>,
) -> Result<Value, String> {
    let mut objection = None;
    for attempt in 0..ATTEMPTS {
        let mut sampler = Sampler { schema, attempt, fuel: MAX_NODES };
        let Some(value) = sampler.value(&schema.root, wanted, example, 0, 0) else { continue };
        match scripts::fill_value(&value, &Map::new()).map(|it| schema.objection(&it)) {
            Some(None) => return Ok(value),
            Some(reason) => objection = objection.or(reason),
            None => objection = objection.or(Some("it has an unknown placeholder".to_owned())),
        }
    }
    Err(objection.unwrap_or_else(|| "no value that was tried fits".to_owned()))
}

struct Sampler<'a> {
    schema: &'a Schema,
    /// An odd one gives optional keys too, and each second one starts at the next alternative.
    attempt: usize,
    fuel: usize,
}

impl Sampler<'_> {
    /// `place` is that in the enclosing list, whose items may have to differ.
    fn value(
        &mut self,
        node: &Value,
        wanted: &[Wanted<'_>],
        example: Option<&Value>,
        place: usize,
        depth: usize,
    ) -> Option<Value> {
        self.fuel = self.fuel.checked_sub(1).filter(|_| depth <= MAX_DEPTH)?;
        match (wanted.first(), example) {
            (Some(([], values)), _) => return values.iter().cycle().nth(place).cloned(),
            (None, Some(example)) => return Some(example.clone()),
            _ => {}
        }
        let mut shapes = self.schema.shapes(node);
        let turn = (self.attempt / 2).checked_rem(shapes.len())?;
        shapes.rotate_left(turn);
        // Those that have the first wanted path come first, and then those with the next.
        shapes.sort_by_cached_key(|shape| {
            Vec::from_iter(wanted.iter().map(|it| !leads_into(shape, it)))
        });
        shapes.iter().find_map(|shape| match (type_of(shape), wanted) {
            (_, []) if shape.contains_key("const") || shape.contains_key("enum") => {
                scalars(shape).into_iter().cycle().nth(place)
            }
            (Some("object"), _) | (None, [_, ..]) => {
                self.object(shape, wanted, example, place, depth)
            }
            (Some("array"), _) => self.list(shape, wanted, example, depth),
            _ => scalars(shape).into_iter().cycle().nth(place),
        })
    }

    fn object(
        &mut self,
        shape: &Shape,
        wanted: &[Wanted<'_>],
        example: Option<&Value>,
        place: usize,
        depth: usize,
    ) -> Option<Value> {
        let mut keys = BTreeSet::from_iter(schema::required(shape));
        keys.extend(wanted.iter().filter(|it| leads_into(shape, it)).filter_map(|it| match it.0 {
            [Segment::Key(key), ..] => Some(key.as_str()),
            _ => None,
        }));
        keys.extend(keys_of(example));
        for keyword in ["dependentRequired", "dependencies"] {
            let lists = keys.iter().filter_map(|key| shape.get(keyword)?.get(key)?.as_array());
            keys.extend(Vec::from_iter(lists.flatten().filter_map(Value::as_str)));
        }
        let optional =
            keys_of(shape.get("properties")).filter(|_| self.attempt % 2 == 1 && depth < 3);
        let mut fields = Map::new();
        for key in BTreeSet::from_iter(keys.iter().copied().chain(optional)) {
            let node = schema::property(shape, key).or(shape.get("additionalProperties"));
            let inner = beneath(wanted, |it| matches!(it, Segment::Key(own) if own == key));
            let example = example.and_then(|it| it.get(key));
            match self.value(node.unwrap_or(&Value::Bool(true)), &inner, example, place, depth + 1)
            {
                Some(value) => drop(fields.insert(key.to_owned(), value)),
                None if keys.contains(key) => return None,
                None => {}
            }
        }
        Some(fields.into())
    }

    fn list(
        &mut self,
        shape: &Shape,
        wanted: &[Wanted<'_>],
        example: Option<&Value>,
        depth: usize,
    ) -> Option<Value> {
        let count = |key| shape.get(key).and_then(Value::as_u64).map(|it| it as usize);
        let needed =
            wanted.iter().map(|it| if let [Segment::Index(at), ..] = it.0 { at + 1 } else { 1 });
        let least = needed.chain(count("minItems")).max().unwrap_or_default();
        let mut items = Vec::new();
        for at in 0..least.max(1).min(count("maxItems").unwrap_or(usize::MAX)) {
            let inner = beneath(wanted, |it| [Segment::Each, Segment::Index(at)].contains(it));
            let example = example.and_then(|it| it.get(at));
            match self.value(schema::item(shape, at), &inner, example, at, depth + 1) {
                Some(item) => items.push(item),
                None if at < least => return None,
                None => {}
            }
        }
        Some(items.into())
    }
}

fn keys_of(object: Option<&Value>) -> impl Iterator<Item = &str> {
    object.and_then(Value::as_object).into_iter().flat_map(Map::keys).map(String::as_str)
}

fn leads_into(shape: &Shape, (path, _): &Wanted<'_>) -> bool {
    match (path.first(), type_of(shape)) {
        (Some(Segment::Key(key)), Some("object") | None) => {
            let is_open = shape.get("additionalProperties").is_some_and(Value::is_object);
            schema::property(shape, key).is_some() || is_open || !shape.contains_key("properties")
        }
        (Some(Segment::Each | Segment::Index(_)), kind) => kind == Some("array"),
        _ => false,
    }
}

fn beneath<'a>(wanted: &[Wanted<'a>], is_step: impl Fn(&Segment) -> bool) -> Vec<Wanted<'a>> {
    let rest = |(path, values): &Wanted<'a>| {
        path.split_first().filter(|(first, _)| is_step(first)).map(|(_, rest)| (rest, *values))
    };
    wanted.iter().filter_map(rest).collect()
}

/// Several values of this shape, the most natural first. They are all of an `enum`.
pub fn scalars(shape: &Shape) -> Vec<Value> {
    let list = |key| shape.get(key).and_then(Value::as_array).cloned();
    let fixed = shape.get("const").map(|it| vec![it.clone()]).or_else(|| list("enum"));
    let mut all = fixed.unwrap_or_else(|| match type_of(shape) {
        Some("null") => vec![Value::Null],
        Some("boolean") => vec![json!(false), json!(true)],
        Some("integer" | "number") => Range::of(shape).examples().map(to_json).to_vec(),
        Some("object") => vec![json!({})],
        _ => strings(shape).into_iter().map(Value::from).collect(),
    });
    let is_constrained = |key: &&str| shape.contains_key(*key);
    if ["pattern", "format", "not", "enum"].iter().any(is_constrained) {
        let suggested = list("examples").into_iter().flatten().chain(shape.get("default").cloned());
        all.splice(..0, suggested.filter(|it| !it.is_null()));
        all.retain(schema::checker(shape));
    }
    // The lab would take these for placeholders.
    all.retain(|it| it.as_str().is_none_or(|text| !scripts::has_placeholder(text)));
    all
}

fn strings(shape: &Shape) -> Vec<String> {
    let length = |key| shape.get(key).and_then(Value::as_u64).map(|it| it.min(MAX_LENGTH) as usize);
    let (least, most) =
        (length("minLength").unwrap_or(0), length("maxLength").unwrap_or(usize::MAX));
    let format =
        FORMATS.iter().filter(|(name, _)| shape.get("format").is_some_and(|it| it == name));
    let mut all = Vec::from_iter(format.map(|(_, text)| (*text).to_owned()));
    let fitted = |word: &str| format!("{word:x<least$}").chars().take(most).collect();
    all.extend([FREE_TEXT, "other", "third"].map(fitted));
    if let Some(Value::String(pattern)) = shape.get("pattern") {
        for extra in [0, 3, least as u32] {
            all.extend((0..3).filter_map(|variation| pattern::example(pattern, variation, extra)));
        }
    }
    all
}
