//! Parses a client's JSON or TOML file into one kind of syntax tree, with the byte range of each node.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;
use std::path::Path;

use firewall_base::error::{Error, Result};
use firewall_detect::inspect::encoding::compile;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use regex::bytes::Captures;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// With comments and trailing commas, as editors allow.
    Json,
    Toml,
}

#[derive(Debug)]
pub struct Node {
    /// For a table in the style `Lines`, this covers only its key.
    pub range: Range<usize>,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Text(String),
    List(Vec<Node>),
    Table(Vec<Member>, TableStyle),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableStyle {
    Braces,
    /// A TOML table under a header, or one made by dotted keys.
    Lines,
}

#[derive(Debug)]
pub struct Member {
    pub key: String,
    pub key_range: Range<usize>,
    pub node: Node,
}

pub fn parse(text: &str, syntax: Syntax) -> Result<Node> {
    match syntax {
        Syntax::Json => parse_json(text),
        Syntax::Toml => parse_toml(text),
    }
}

/// An error that begins with a line and column. It never quotes the line, which may hold a secret.
pub fn error_at(text: &str, offset: usize, cause: impl Display) -> Error {
    let before = text.get(..offset).unwrap_or(text);
    let column = before.chars().rev().take_while(|&character| character != '\n').count();
    Error::new(format!("{}:{}: {cause}", before.matches('\n').count() + 1, column + 1))
}

impl Syntax {
    /// By the file's name.
    pub fn of(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        if name.to_ascii_lowercase().ends_with(b".toml") { Self::Toml } else { Self::Json }
    }
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// This string, or each string in this list.
    pub fn texts(&self) -> Vec<&str> {
        [self].into_iter().chain(self.items()).filter_map(Self::text).collect()
    }

    /// Its value, if it is `true` or `false` in the text that it was parsed from.
    pub fn flag(&self, source: &str) -> Option<bool> {
        source.get(self.range.clone())?.parse().ok()
    }

    pub fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn members(&self) -> &[Member] {
        if let Value::Table(members, _) = &self.value { members } else { &[] }
    }

    /// `None` unless this is a table.
    pub fn table_style(&self) -> Option<TableStyle> {
        if let Value::Table(_, style) = self.value { Some(style) } else { None }
    }

    /// If the key is repeated, this is the last, as it is for clients.
    pub fn get(&self, key: &str) -> Option<&Member> {
        self.members().iter().rfind(|member| member.key == key)
    }

    /// The node that these keys lead to.
    pub fn at_path(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |node, key| Some(&node.get(key)?.node))
    }

    pub fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.node.text()
    }
}

fn parse_json(text: &str) -> Result<Node> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let readable = replace_lone_surrogates(text);
    let parsed = jsonc_parser::parse_to_ast(&readable, &CollectOptions::default(), &options);
    let parsed = parsed.map_err(|error| {
        error_at(text, error.range().start, format_args!("this is not JSON: {}", error.kind()))
            .hint("look for a missing comma, quote or bracket, and check --client")
    })?;
    Ok(parsed.value.as_ref().map_or(Node { range: 0..0, value: Value::Other }, from_json))
}

/// A client that stores a truncated prompt leaves half a surrogate pair, which the parser refuses.
/// The replacement has the same length, so every byte range stays valid.
pub fn replace_lone_surrogates(text: &str) -> Cow<'_, str> {
    let escape =
        compile(r"(?i)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})");
    let replacement = |found: &Captures| match (found.get(1), found.get(0)) {
        (None, Some(whole)) => whole.as_bytes().to_vec(),
        _ => br"\ufffd".to_vec(),
    };
    match escape.map(|escape| escape.replace_all(text.as_bytes(), replacement)) {
        Some(Cow::Owned(bytes)) => String::from_utf8(bytes).map_or(text.into(), Cow::Owned),
        _ => text.into(),
    }
}

fn from_json(json: &ast::Value) -> Node {
    let member = |property: &ast::ObjectProp| Member {
        key: property.name.as_str().to_owned(),
        key_range: property.name.start()..property.name.end(),
        node: from_json(&property.value),
    };
    let value = match json {
        ast::Value::StringLit(string) => Value::Text(string.value.to_string()),
        ast::Value::Array(array) => Value::List(array.elements.iter().map(from_json).collect()),
        ast::Value::Object(object) => {
            Value::Table(object.properties.iter().map(member).collect(), TableStyle::Braces)
        }
        _ => Value::Other,
    };
    Node { range: json.start()..json.end(), value }
}

fn parse_toml(text: &str) -> Result<Node> {
    let document = toml_edit::Document::parse(text).map_err(|error| {
        let cause = error.message().lines().collect::<Vec<_>>().join(", ");
        error_at(
            text,
            error.span().map_or(0, |span| span.start),
            format_args!("this is not TOML: {cause}"),
        )
        .hint("look for a missing quote or bracket, and check --client")
    })?;
    Ok(Node { range: 0..0, value: from_table(document.as_table(), TableStyle::Lines) })
}

fn from_table(table: &dyn toml_edit::TableLike, style: TableStyle) -> Value {
    let member = |(key, item): (&str, &toml_edit::Item)| {
        let key_range = table.key(key)?.span()?;
        let node = match item {
            toml_edit::Item::Value(value) => from_toml(value),
            toml_edit::Item::Table(table) => {
                Node { range: key_range.clone(), value: from_table(table, TableStyle::Lines) }
            }
            _ => Node { range: key_range.clone(), value: Value::Other },
        };
        Some(Member { key: key.to_owned(), key_range, node })
    };
    let mut members: Vec<Member> = table.iter().filter_map(member).collect();
    members.sort_by_key(|member| member.key_range.start);
    Value::Table(members, style)
}

fn from_toml(toml: &toml_edit::Value) -> Node {
    let value = match toml {
        toml_edit::Value::String(string) => Value::Text(string.value().clone()),
        toml_edit::Value::Array(array) => Value::List(array.iter().map(from_toml).collect()),
        toml_edit::Value::InlineTable(table) => from_table(table, TableStyle::Braces),
        _ => Value::Other,
    };
    Node { range: toml.span().unwrap_or_default(), value }
}
