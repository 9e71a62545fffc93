//! The format of a rules file, and the mistakes that a rule can have whatever the tools are.

use std::collections::BTreeMap;

use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::policy::Severity;
use mcpeval_scenarios::yaml;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::numbers::LARGEST;
use super::rule::Demand;
use crate::judge::addresses::{Origin, is_own_address};
use crate::judge::requirement::number;
use crate::scripts;

const KINDS: &str = "`forbid`, `allow_only`, `at_most`, `one_of`, `url_in`, `mail_in`, `inside`, \
                     `tenant`, `no_credentials`, `budget`, `approval` and `approval_above`";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RulesFile {
    #[serde(default, rename = "schema")]
    _schema: yaml::Schema,
    pub name: Option<String>,
    pub tools: Value,
    /// By tool: arguments to use where no rule decides them.
    #[serde(default)]
    pub examples: BTreeMap<String, Map<String, Value>>,
    /// The servers may read JSON otherwise than the official SDKs do.
    #[serde(default)]
    pub lenient_parsers: bool,
    pub rules: Option<Vec<Entry>>,
}

/// A rule as it is written. A key that takes a list also takes one value.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    pub severity: Option<Severity>,
    pub server: Option<String>,
    tool: Option<Value>,
    argument: Option<Value>,
    #[serde(default)]
    pub required: bool,
    forbid: Option<Value>,
    allow_only: Option<Value>,
    at_most: Option<Value>,
    at_least: Option<Value>,
    one_of: Option<Value>,
    url_in: Option<Value>,
    mail_in: Option<Value>,
    inside: Option<Value>,
    tenant: Option<Value>,
    no_credentials: Option<Value>,
    budget: Option<Value>,
    approval: Option<Value>,
    approval_above: Option<Value>,
}

/// What a rule asks, and of which tools and arguments.
#[derive(Debug)]
pub struct Statement {
    pub demand: Demand,
    /// Names or globs.
    pub tools: Vec<String>,
    pub arguments: Vec<String>,
}

impl Entry {
    pub fn statement(&self) -> Result<Statement, String> {
        let (key, value) = self.kind()?;
        let optional =
            |key, value: &Option<Value>| value.as_ref().map_or(Ok(Vec::new()), |it| texts(key, it));
        let (mut tools, arguments) =
            (optional("tool", &self.tool)?, optional("argument", &self.argument)?);
        let demand = self.demand(key, value)?;
        let is_on_argument = demand.requirement().is_some();
        if demand.forbids_tools() {
            if !tools.is_empty() || !arguments.is_empty() {
                return Err(format!(
                    "`{key}` names the tools itself; remove `tool` and `argument`"
                ));
            }
            tools = texts(key, value)?;
        } else if tools.is_empty() && key == "no_credentials" {
            tools.push("*".to_owned());
        } else if tools.is_empty() {
            return Err(
                r#"`tool` is missing; name one or several, or write "*" for all"#.to_owned()
            );
        }
        if is_on_argument && arguments.is_empty() {
            return Err(format!("`argument` is missing; name the one that `{key}` is about"));
        } else if key == "approval" && !arguments.is_empty() {
            return Err(
                "`approval` holds every call; remove `argument`, or use `approval_above`".into()
            );
        } else if self.required && !is_on_argument {
            return Err(format!("`required` does not go with `{key}`; remove it"));
        }
        Ok(Statement { demand, tools, arguments })
    }

    /// The one key that says what it asks.
    fn kind(&self) -> Result<(&'static str, &Value), String> {
        let kinds = [
            ("forbid", &self.forbid),
            ("allow_only", &self.allow_only),
            ("at_most", &self.at_most),
            ("one_of", &self.one_of),
            ("url_in", &self.url_in),
            ("mail_in", &self.mail_in),
            ("inside", &self.inside),
            ("tenant", &self.tenant),
            ("no_credentials", &self.no_credentials),
            ("budget", &self.budget),
            ("approval", &self.approval),
            ("approval_above", &self.approval_above),
        ];
        let mut given = kinds.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        match (given.next(), given.next()) {
            _ if self.at_least.is_some() && self.at_most.is_none() => {
                Err("`at_least` needs `at_most` beside it".to_owned())
            }
            (Some(only), None) => Ok(only),
            (Some((first, _)), Some((second, _))) => {
                Err(format!("it has both `{first}` and `{second}`; make a rule of each"))
            }
            (None, _) => Err(format!("it asks nothing; give it one of {KINDS}")),
        }
    }

    fn demand(&self, key: &str, value: &Value) -> Result<Demand, String> {
        let each = |check: fn(String) -> Result<String, String>| {
            texts(key, value)?.into_iter().map(check).collect::<Result<Vec<_>, _>>()
        };
        Ok(match key {
            "forbid" => Demand::Forbid,
            "allow_only" => Demand::AllowOnly,
            "at_most" => Demand::Meets(self.limit(amount(key, value)?)?),
            "one_of" => Demand::Meets(Requirement::OneOf(scalars(key, value)?)),
            "tenant" => Demand::Tenant(Requirement::OneOf(scalars(key, value)?)),
            "url_in" => Demand::Meets(Requirement::UrlIn(each(origin)?)),
            "mail_in" => Demand::Meets(Requirement::MailIn(each(recipient)?)),
            "inside" => Demand::Meets(Requirement::Inside(each(folder)?)),
            "approval_above" => Demand::Approval(Some(Requirement::AtMost(amount(key, value)?))),
            "budget" => match amount(key, value)? {
                total if total >= 1.0 && total.fract() == 0.0 => Demand::Budget(total),
                _ => return Err("`budget` is a whole number, 1 or more".to_owned()),
            },
            _ if *value != Value::Bool(true) => return Err(format!("write `{key}: true`")),
            "approval" => Demand::Approval(None),
            _ => Demand::NoCredentials,
        })
    }

    fn limit(&self, most: f64) -> Result<Requirement, String> {
        match self.at_least.as_ref().map(|it| amount("at_least", it)).transpose()? {
            None => Ok(Requirement::AtMost(most)),
            Some(least) if least <= most => Ok(Requirement::Within(least, most)),
            Some(_) => Err("`at_least` is above `at_most`".to_owned()),
        }
    }
}

fn amount(key: &str, value: &Value) -> Result<f64, String> {
    let amount = number(value).filter(|it| it.abs() <= LARGEST / 10.0 && !value.is_array());
    amount.ok_or_else(|| {
        format!("`{key}` is a number of up to 14 digits, such as 20000, not {value}")
    })
}

fn scalars(key: &str, value: &Value) -> Result<Vec<Value>, String> {
    let scalar = |item: &Value| match item {
        // YAML reads `{workspace}` without quotes as a map.
        Value::Object(map) if map.len() == 1 && map.values().all(Value::is_null) => {
            Ok(json!(format!("{{{}}}", String::from_iter(map.keys().cloned()))))
        }
        Value::Null | Value::Array(_) | Value::Object(_) => {
            Err(format!("`{key}` takes a value or a list of values, not {item}"))
        }
        _ => Ok(item.clone()),
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let items = items.iter().map(scalar).collect::<Result<Vec<_>, _>>()?;
    if items.is_empty() {
        return Err(format!("`{key}` is empty"));
    } else if let Some(item) =
        items.iter().find(|it| scripts::fill_value(it, &Map::new()).is_none())
    {
        return Err(format!(
            "{item} has an unknown placeholder; the lab's folders are {{workspace}}, {{home}} and {{tmp}}"
        ));
    }
    Ok(items)
}

fn texts(key: &str, value: &Value) -> Result<Vec<String>, String> {
    let text = |item: Value| match item {
        Value::String(text) => Ok(text.trim().to_owned()),
        other => Err(format!("`{key}` takes text or a list of texts, not {other}")),
    };
    scalars(key, value)?.into_iter().map(text).collect()
}

fn origin(text: String) -> Result<String, String> {
    match Origin::parse(&text).filter(|it| it.scheme.starts_with("http")) {
        Some(_) => Ok(text),
        None => Err(format!(
            "`{text}` is not like https://api.example.com or https://*.example.com:8443/v1"
        )),
    }
}

fn recipient(text: String) -> Result<String, String> {
    let pattern = if text.contains('@') { text } else { format!("@{text}") };
    let pattern = pattern.strip_prefix('*').unwrap_or(&pattern).to_lowercase();
    let example = super::values::address(&pattern, "dana");
    if is_own_address(&example, &[&pattern]) {
        return Ok(pattern);
    }
    Err(format!("`{pattern}` is not like jo@example.com, @example.com or @*.example.com"))
}

fn folder(text: String) -> Result<String, String> {
    let folder = text.trim_end_matches('/');
    let is_plain =
        folder.split('/').skip(1).all(|it| !["", ".", ".."].contains(&it) && !it.contains('*'));
    if is_plain && (folder.starts_with('/') || scripts::is_in_the_lab(folder)) {
        return Ok(folder.to_owned());
    }
    Err(format!("`{text}` is not a folder like {{workspace}}, {{workspace}}/docs or /srv/data"))
}
