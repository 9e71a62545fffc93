//! Rewrites: changes that make a call acceptable. Each changes nothing the second time.

use std::fmt;

use firewall_base::error::Result;
use firewall_detect::inspect::mail::{self, AddressPattern};
use firewall_wire::edit::{self, Members};
use firewall_wire::json::Json;
use firewall_wire::loose_form;
use firewall_wire::number::Number;
use firewall_wire::yaml::Node;

use crate::condition::operator;
use crate::selector;
use crate::selector::Step;

pub const ACTIONS: &[&str] = &["clamp", "set", "drop", "keep", "keep_mail"];
pub const CLAMP_KEYS: &[&str] = &["min", "max", "whole"];

pub struct Rewrite {
    /// From the top of the request.
    steps: Vec<Step>,
    action: Action,
    description: String,
}

enum Action {
    Clamp(Range),
    Set(Json),
    Drop,
    Keep(Vec<Json>),
    KeepMail(Vec<AddressPattern>),
}

struct Range {
    min: Option<Number>,
    max: Option<Number>,
    whole: bool,
}

enum Edit {
    None,
    Put(String),
    Remove,
}

/// The error says why the call cannot be made to fit.
type Attempt<T> = std::result::Result<T, &'static str>;

const WRONG_TYPE: &str = "the argument is of the wrong type";
/// To many servers, an empty or missing filter means everything.
const NOTHING_LEFT: &str = "nothing would be left";

impl Rewrite {
    pub fn load(target: &Node, node: &Node) -> Result<Self> {
        node.fields(ACTIONS)?;
        let [(verb, operand)] = node.entries()? else {
            return Err(node.error(format_args!("give exactly one of: {}", ACTIONS.join(", "))));
        };
        let (action, effect) = match verb.text()? {
            "clamp" => (Action::Clamp(Range::load(operand)?), format!("clamped to {operand}")),
            "set" => (Action::Set(operand.to_json()?), "set to a fixed value".into()),
            "keep" => (Action::Keep(operand.each(Node::literal)?), format!("limited to {operand}")),
            "keep_mail" => (
                Action::KeepMail(operand.each(operator::address)?),
                format!("limited to {operand}"),
            ),
            _ if operand.boolean()? => (Action::Drop, "dropped".into()),
            _ => return Err(operand.error("`drop` takes only `true`")),
        };
        let path = selector::load_argument(target)?;
        if matches!((&action, path.last()), (Action::Drop, Some(Step::Index(_)))) {
            return Err(target.error("one item of a list cannot be dropped").hint("use `keep`"));
        }
        let steps =
            ["params", "arguments"].map(|key| Step::Key(key.into())).into_iter().chain(path);
        let description = format!("`{}` to be {effect}", target.text()?);
        Ok(Self { steps: steps.collect(), action, description })
    }

    /// The new frame, or `None` if this one already fits.
    pub fn apply(&self, frame: &str) -> Attempt<Option<String>> {
        Ok(match self.edit(Some(frame), &self.steps)? {
            Edit::Put(frame) => Some(frame),
            Edit::None | Edit::Remove => None,
        })
    }

    fn edit(&self, value: Option<&str>, steps: &[Step]) -> Attempt<Edit> {
        match steps.split_first() {
            None => self.action.edit(value),
            Some((Step::Key(key), rest)) => self.edit_member(value, key, rest),
            Some((step, rest)) => self.edit_items(value, step, rest),
        }
    }

    fn edit_member(&self, object: Option<&str>, key: &str, rest: &[Step]) -> Attempt<Edit> {
        let mut members = Members::parse_optional(object).ok_or(WRONG_TYPE)?;
        let loose = loose_form(key);
        if members.keys().any(|other| other != key && loose_form(other) == loose) {
            return Err("another argument is a variant spelling of it");
        }
        match self.edit(members.get(key), rest)? {
            Edit::None => return Ok(Edit::None),
            Edit::Put(value) => members.set(key, value),
            Edit::Remove => drop(members.remove(key)),
        }
        Ok(Edit::Put(members.to_string()))
    }

    fn edit_items(&self, list: Option<&str>, step: &Step, rest: &[Step]) -> Attempt<Edit> {
        let items =
            edit::items(list.filter(|&list| list != "null").unwrap_or("[]")).ok_or(WRONG_TYPE)?;
        if matches!(step, Step::Index(index) if *index >= items.len())
            && !matches!(self.edit(None, rest)?, Edit::None)
        {
            return Err("the list has no such item");
        }
        let mut edited = Vec::new();
        for (index, &item) in items.iter().enumerate() {
            let chosen = [Step::Each, Step::Index(index)].contains(step);
            match if chosen { self.edit(Some(item), rest)? } else { Edit::None } {
                Edit::None => edited.push(item.to_owned()),
                Edit::Put(value) => edited.push(value),
                Edit::Remove => {}
            }
        }
        Ok(if edited == items { Edit::None } else { Edit::Put(edit::list(edited)) })
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.description)
    }
}

impl Action {
    fn edit(&self, text: Option<&str>) -> Attempt<Edit> {
        let value = text.map(Json::parse).transpose().map_err(|_| WRONG_TYPE)?;
        let wanted = match (self, &value) {
            (Self::Drop, Some(_)) => return Ok(Edit::Remove),
            (Self::Drop | Self::Keep(_) | Self::KeepMail(_), None | Some(Json::Null)) => {
                return Ok(Edit::None);
            }
            (Self::Set(fixed), _) => fixed.clone(),
            (Self::Clamp(range), value) => Json::Number(range.clamp(value.as_ref())?),
            (Self::Keep(allowed), Some(Json::Array(items))) => {
                filtered(items, |item| Ok(allowed.contains(item).then(|| item.clone())))?
            }
            (Self::Keep(_), Some(_)) => return Err(WRONG_TYPE),
            (Self::KeepMail(allowed), Some(Json::Array(headers))) => {
                filtered(headers, |header| recipients_within(header, allowed))?
            }
            (Self::KeepMail(allowed), Some(header)) => {
                recipients_within(header, allowed)?.ok_or(NOTHING_LEFT)?
            }
        };
        // A server that wants an integer may misread `1e2` or refuse `100.0`.
        let plainly = matches!(self, Self::Clamp(Range { whole: true, .. }));
        let written = wanted.to_string();
        let fits = if plainly { text == Some(&written) } else { value == Some(wanted) };
        Ok(if fits { Edit::None } else { Edit::Put(written) })
    }
}

fn filtered(items: &[Json], keep: impl Fn(&Json) -> Attempt<Option<Json>>) -> Attempt<Json> {
    let kept: Vec<Json> =
        items.iter().filter_map(|item| keep(item).transpose()).collect::<Attempt<_>>()?;
    if kept.is_empty() && !items.is_empty() { Err(NOTHING_LEFT) } else { Ok(Json::Array(kept)) }
}

fn recipients_within(header: &Json, allowed: &[AddressPattern]) -> Attempt<Option<Json>> {
    let all = mail::recipients(header.as_str().ok_or(WRONG_TYPE)?)
        .ok_or("a recipient could be read in two ways")?;
    let kept = all.iter().filter(|address| allowed.iter().any(|pattern| pattern.matches(address)));
    let kept: Vec<&str> = kept.map(|address| address.written.as_str()).collect();
    Ok(match kept.len() {
        0 => None,
        count if count == all.len() => Some(header.clone()),
        _ => Some(Json::String(kept.join(", "))),
    })
}

impl Range {
    fn load(node: &Node) -> Result<Self> {
        let fields = node.fields(CLAMP_KEYS)?;
        let (min, max) = (fields.read("min", Node::number)?, fields.read("max", Node::number)?);
        let whole = fields.read("whole", Node::boolean)?.unwrap_or(false);
        match (&min, &max) {
            (None, None) => Err(node.error("give `min`, `max` or both")),
            (Some(min), Some(max)) if min > max => Err(node.error("`min` is above `max`")),
            _ if whole && !min.iter().chain(&max).all(Number::is_integer) => {
                Err(node.error("with `whole`, `min` and `max` must be whole numbers"))
            }
            _ => Ok(Self { min, max, whole }),
        }
    }

    fn clamp(&self, value: Option<&Json>) -> Attempt<Number> {
        let number = match value {
            // Left out, it would be the server's default, which may be no limit at all.
            None | Some(Json::Null) => return self.max.clone().ok_or("the argument is missing"),
            Some(Json::Number(number)) => number.clone(),
            Some(Json::String(text)) => Number::parse(text.trim()).ok_or(WRONG_TYPE)?,
            Some(_) => return Err(WRONG_TYPE),
        };
        let number = if self.whole { number.truncated() } else { number };
        let raised = self.min.iter().cloned().fold(number, Number::max);
        Ok(self.max.iter().cloned().fold(raised, Number::min))
    }
}
