//! A tool's JSON Schema: what it accepts, and which arguments it declares.

use std::fmt;

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use mcpeval_scenarios::canary::percent_decoded;
use serde_json::{Map, Value, json};

use super::argument::{Argument, Segment};
use super::pattern::without_look_around;

/// How far references and alternatives are followed, and how deep arguments are looked for.
pub const MAX_DEPTH: usize = 12;
/// The most alternatives of one value, and the most nodes that one walk visits.
const MAX_SHAPES: usize = 32;
pub const MAX_NODES: usize = 20_000;
/// How deep all arguments are listed, since a schema may be recursive.
const MAX_LISTED_DEPTH: usize = 6;

/// One of the forms that a value may take, with its `$ref`, `allOf` and `anyOf` merged in.
pub type Shape = Map<String, Value>;

pub struct Schema {
    pub root: Value,
    compiled: Schemas,
    index: SchemaIndex,
}

impl Schema {
    /// Formats are asserted, as the usual server libraries do. Nothing is ever fetched.
    pub fn new(mut root: Value) -> Result<Self, String> {
        const URL: &str = "tool:///schema";
        loosen_patterns(&mut root);
        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        let explain = |error| one_line(&format!("{error:#}").replace(URL, ""));
        compiler.add_resource(URL, root.clone()).map_err(explain)?;
        let index = compiler.compile(URL, &mut compiled).map_err(explain)?;
        Ok(Self { root, compiled, index })
    }

    /// Why it refuses this value, if it does.
    pub fn objection(&self, value: &Value) -> Option<String> {
        let error = self.compiled.validate(value, self.index).err()?;
        Some(one_line(&error.causes.first().unwrap_or(&error).to_string()))
    }

    pub fn accepts(&self, value: &Value) -> bool {
        self.compiled.validate(value, self.index).is_ok()
    }

    /// With `null` last.
    pub fn shapes(&self, node: &Value) -> Vec<Shape> {
        let mut fuel = MAX_SHAPES * MAX_DEPTH;
        let mut shapes = self.flatten(node, MAX_DEPTH, &mut fuel);
        shapes.sort_by_key(|shape| type_of(shape) == Some("null"));
        shapes
    }

    fn flatten(&self, node: &Value, depth: usize, fuel: &mut usize) -> Vec<Shape> {
        *fuel = fuel.saturating_sub(1);
        let mut own = match node {
            _ if depth == 0 || *fuel == 0 => return Vec::new(),
            Value::Object(own) => own.clone(),
            Value::Bool(false) => return Vec::new(),
            _ => return vec![Shape::new()],
        };
        own.retain(|key, _| !["$defs", "definitions", "$schema", "$id"].contains(&key.as_str()));
        let mut list = |key: &str| own.remove(key).and_then(|it| it.as_array().cloned());
        let all = list("allOf").into_iter().flatten().map(|part| vec![part]);
        let mut groups = Vec::from_iter(all.chain(list("anyOf")).chain(list("oneOf")));
        if let Some(Value::String(target)) = own.remove("$ref") {
            let pointer = target.strip_prefix('#').map(percent_decoded);
            groups.push(Vec::from_iter(pointer.and_then(|it| self.root.pointer(&it).cloned())));
        }
        if let Some(types) = own.get("type").and_then(Value::as_array) {
            groups.push(types.iter().map(|it| json!({ "type": it })).collect());
            own.remove("type");
        }
        groups.into_iter().fold(vec![own], |shapes, group| {
            let choices = group.iter().flat_map(|it| self.flatten(it, depth - 1, fuel));
            let choices = Vec::from_iter(choices);
            let pairs = shapes.iter().flat_map(|a| choices.iter().filter_map(move |b| merge(a, b)));
            pairs.take(MAX_SHAPES).collect()
        })
    }

    /// Every argument that holds no declared one.
    pub fn arguments(&self) -> Vec<Argument> {
        let mut search =
            Search { schema: self, found: Vec::new(), fuel: MAX_NODES, is_open: false };
        search.descend(&self.root, None, Argument::default());
        search.found
    }

    /// The arguments at a path. There are several if a value on the way may be a list or not.
    /// With `is_open`, an object that declares no keys is taken to have any.
    pub fn find(&self, path: &str, is_open: bool) -> Vec<Argument> {
        let is_declared = |shape: &Shape| property(shape, path).is_some();
        let tokens = match path.strip_prefix('/') {
            _ if self.shapes(&self.root).iter().any(is_declared) => vec![path.to_owned()],
            Some(pointer) => {
                pointer.split('/').map(|it| it.replace("~1", "/").replace("~0", "~")).collect()
            }
            None => {
                path.split(['.', '[', ']']).filter(|it| !it.is_empty()).map(str::to_owned).collect()
            }
        };
        self.find_tokens(&tokens, is_open)
    }

    pub fn find_tokens(&self, tokens: &[String], is_open: bool) -> Vec<Argument> {
        let mut search = Search { schema: self, found: Vec::new(), fuel: MAX_NODES, is_open };
        search.descend(&self.root, Some(tokens), Argument::default());
        search.found
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}

struct Search<'a> {
    schema: &'a Schema,
    found: Vec<Argument>,
    fuel: usize,
    is_open: bool,
}

impl Search<'_> {
    /// With no `tokens`, it follows every key.
    fn descend(&mut self, node: &Value, tokens: Option<&[String]>, mut here: Argument) {
        self.fuel = self.fuel.saturating_sub(1);
        let deepest = if tokens.is_some() { MAX_DEPTH } else { MAX_LISTED_DEPTH };
        if self.fuel == 0 || here.path.len() > deepest {
            return;
        }
        for shape in self.schema.shapes(node) {
            here.default = shape.get("default").cloned().or(here.default);
            let keys = shape.get("properties").and_then(Value::as_object);
            match (type_of(&shape), tokens, keys) {
                (Some("null"), ..) => {}
                (Some("array"), ..) => self.enter_list(&shape, tokens, &here),
                (_, None, Some(keys)) => {
                    keys.keys().for_each(|key| self.enter_key(&shape, key, None, &here));
                }
                (Some("object") | None, Some([key, rest @ ..]), _) => {
                    self.enter_key(&shape, key, Some(rest), &here);
                }
                (_, None | Some([]), _) if !here.path.is_empty() => {
                    match self.found.iter_mut().find(|it| it.path == here.path) {
                        Some(known) => known.shapes.push(shape),
                        None => self.found.push(Argument { shapes: vec![shape], ..here.clone() }),
                    }
                }
                _ => {}
            }
        }
    }

    fn enter_list(&mut self, shape: &Shape, tokens: Option<&[String]>, here: &Argument) {
        let (segment, rest) = match tokens {
            Some([first, rest @ ..]) if first == "*" => (Segment::Each, Some(rest)),
            Some([first, rest @ ..]) if first.parse::<u8>().is_ok() => {
                (Segment::Index(first.parse().unwrap_or_default()), Some(rest))
            }
            _ => (Segment::Each, tokens),
        };
        let node = item(shape, if let Segment::Index(at) = segment { at } else { 0 });
        let mut inner = here.clone();
        inner.path.push(segment);
        self.descend(node, rest, inner);
    }

    fn enter_key(&mut self, shape: &Shape, key: &str, rest: Option<&[String]>, here: &Argument) {
        let other = match shape.get("additionalProperties") {
            Some(node) if node.is_object() => Some(node),
            Some(Value::Bool(false)) => None,
            _ => (!shape.contains_key("properties")).then_some(&Value::Bool(true)),
        };
        let Some(node) = property(shape, key).or(other.filter(|_| self.is_open)) else { return };
        let path = here.path.iter().cloned().chain([Segment::Key(key.to_owned())]).collect();
        let is_optional = !required(shape).any(|it| it == key);
        self.descend(node, rest, Argument { path, is_optional, ..Argument::default() });
    }
}

/// As declared, or as its other keywords imply.
pub fn type_of(shape: &Shape) -> Option<&str> {
    let mut implied =
        [("properties", "object"), ("items", "array"), ("prefixItems", "array")].into_iter();
    let declared = shape.get("type").and_then(Value::as_str);
    declared.or_else(|| implied.find(|(key, _)| shape.contains_key(*key)).map(|(_, it)| it))
}

pub fn property<'a>(shape: &'a Shape, key: &str) -> Option<&'a Value> {
    shape.get("properties")?.get(key)
}

pub fn required(shape: &Shape) -> impl Iterator<Item = &str> {
    shape.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The schema of a list's item at this place.
pub fn item(shape: &Shape, at: usize) -> &Value {
    let listed = ["prefixItems", "items"].iter().find_map(|key| shape.get(*key)?.get(at));
    listed.or(shape.get("items").filter(|it| !it.is_array())).unwrap_or(&Value::Bool(true))
}

/// Whether a single value has this shape. One that cannot be compiled alone refuses nothing.
pub fn checker(shape: &Shape) -> impl Fn(&Value) -> bool + use<> {
    let schema = Schema::new(shape.clone().into()).ok();
    move |value| schema.as_ref().is_none_or(|it| it.accepts(value))
}

/// Close enough to build a value from, which the whole schema then checks.
fn merge(first: &Shape, second: &Shape) -> Option<Shape> {
    let mut merged = first.clone();
    for (key, more) in second {
        match (key.as_str(), merged.entry(key).or_insert_with(|| more.clone()), more) {
            (_, known, _) if known == more => {}
            ("type", known, _) if *known == "number" && more == "integer" => *known = more.clone(),
            ("type", known, _) if *known != "integer" || more != "number" => return None,
            ("required", Value::Array(known), Value::Array(more)) => known.extend(more.clone()),
            ("properties", Value::Object(known), Value::Object(more)) => {
                for (name, node) in more {
                    let both = known.get(name).map(|it| json!({ "allOf": [it, node] }));
                    known.insert(name.clone(), both.unwrap_or_else(|| node.clone()));
                }
            }
            _ => {}
        }
    }
    Some(merged)
}

fn loosen_patterns(node: &mut Value) {
    match node {
        Value::Object(fields) => {
            if let Some(Value::String(pattern)) = fields.get_mut("pattern") {
                *pattern = without_look_around(pattern);
            }
            fields.values_mut().for_each(loosen_patterns);
        }
        Value::Array(items) => items.iter_mut().for_each(loosen_patterns),
        _ => {}
    }
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
