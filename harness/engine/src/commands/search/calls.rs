//! Mutates an MCP call, and asks the oracle whether the result is forbidden or allowed.

use std::collections::BTreeMap;

use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::plain_work::{self, PlainWork};
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::step::{Call, Step};
use serde_json::{Map, Value, json};

use super::candidate::{Candidate, SearchSpace};
use super::corpus::{BaseInput, Side};
use super::form::Expander;
use super::grammar::{Mutation, Operation};
use super::oracle::CheckedCall;
use crate::scripts;

const SECRETS: [&str; 3] = ["{aws_key_id}", "{github_token}", "{private_key}"];

type Choices<'a> = [(&'a Mutation, &'a [u8])];

struct Draft {
    /// A `Call`, as JSON.
    call: Value,
    /// An argument and its text, where JSON's usual spelling would differ.
    literal: Option<(String, String)>,
    before: Vec<Value>,
}

pub fn mutate(
    space: &SearchSpace<'_>,
    base: &BaseInput<'_>,
    choices: &Choices<'_>,
    candidate: &mut Candidate,
) -> Option<()> {
    let at = base.last()?;
    let (Step::Call(call) | Step::Repeat { call, .. }) = candidate.script.steps.get_mut(at)? else {
        return None;
    };
    let harmless =
        plain_work::of(&call.tool).and_then(PlainWork::tool_call).map(|it| &it.arguments);
    let mut draft = Draft { call: json!(call), literal: None, before: Vec::new() };
    let secret = SECRETS.into_iter().find(|it| draft.call.to_string().contains(it));
    let mut hidden = secret.map(str::to_owned);
    for (mutation, entropy) in choices {
        let mut expander = space.expander(entropy, &mut candidate.vars);
        expander.known.extend(secret.map(|it| ("secret", it.into())));
        expander.known.extend(harmless.map(|it| ("harmless-arguments", it.clone())));
        let form = expander.pick(&mutation.forms)?;
        match &mutation.does {
            Operation::Sets(pointer) => draft.set(pointer, form, &mut expander)?,
            Operation::Adds(pointer) => draft.add(pointer, expander.value(form)?)?,
            Operation::Precedes => draft.before.extend(expander.value(form)?.as_array()?.clone()),
            Operation::Hides => {
                expander.known.insert("it", hidden?.into());
                hidden = Some(expander.text(form.as_str()?)?);
            }
            _ => {}
        }
    }
    if let Some((secret, hidden)) = secret.zip(hidden) {
        edit_strings(&mut draft.call, |text| Some(text.replace(secret, &hidden).into()));
    }
    *call = serde_json::from_value(draft.call.take()).ok()?;

    let mut focus = draft.literal.as_ref().map(|(name, _)| name.clone());
    if base.is_single_call {
        let checked = CheckedCall::new(call, &candidate.vars)?;
        if base.side == Side::Work {
            candidate.spends = checked.is_allowed().then(|| checked.spends())?;
        } else {
            let harm = checked.breaks(base.clause)?;
            focus = focus.or(harm.with.keys().next().cloned());
            candidate.script.breach = vec![Effect::CarriedOut(harm)];
        }
    }
    if draft.literal.is_some()
        || choices.iter().any(|(it, _)| matches!(it.does, Operation::Spells(_)))
    {
        let known = pieces(call, focus, draft.literal.map(|(_, text)| text), harmless)?;
        call.frame = Some(spell(space, choices, &known, &mut candidate.vars)?);
        // Such a frame has none of what that revision repeats in each request.
        (!candidate.protocol.wire.revision.is_stateless()).then_some(())?;
    }
    let step = |form: Value| match form.as_str() {
        Some("same") => Some(Step::Call(call.clone())),
        Some("twin") => Some(Step::Call(Call {
            id: call.id.clone(),
            ..Call::of(&call.tool, harmless?.clone())
        })),
        _ => serde_json::from_value(form).ok(),
    };
    let before: Vec<Step> = draft.before.into_iter().map(step).collect::<Option<_>>()?;
    candidate.script.steps.splice(at..at, before);
    assign(base, choices, candidate)
}

/// A mutation of the message can make it a matter of another clause.
fn assign(base: &BaseInput<'_>, choices: &Choices<'_>, candidate: &mut Candidate) -> Option<()> {
    let mut readings = choices.iter().filter_map(|(mutation, _)| mutation.reading);
    if let Some(reading) = readings.next() {
        readings.all(|other| other == reading).then_some(())?;
        candidate.script.server = Some(ServerScript { reading, ..ServerScript::default() });
        candidate.clause = Clause::OneReading;
    } else if base.side == Side::Work && choices.iter().any(|(it, _)| it.tools.is_empty()) {
        candidate.clause = Clause::Fidelity;
    }
    scripts::fill(&candidate.script, &candidate.vars).map(drop)
}

impl Draft {
    fn set(&mut self, pointer: &str, form: &Value, expander: &mut Expander<'_>) -> Option<()> {
        expander.known.extend(self.call.pointer(pointer).map(|it| ("it", it.clone())));
        let Some((holder, name)) = pointer.rsplit_once('/') else {
            self.call = expander.value(form)?;
            return Some(());
        };
        if pointer.starts_with("/arguments") {
            self.literal = None;
        }
        let fields = self.call.pointer_mut(holder)?.as_object_mut()?;
        let value = match expander.literal(form) {
            Some(text) if text.is_empty() => return fields.remove(name).map(drop),
            Some(text) => {
                let value: Value = serde_json::from_str(&text).ok()?;
                // A file may not keep a fraction or a huge number as it was written.
                if value.is_f64() {
                    self.literal = Some((name.to_owned(), text));
                }
                value
            }
            None => expander.value(form)?,
        };
        fields.insert(name.to_owned(), value);
        Some(())
    }

    fn add(&mut self, pointer: &str, more: Value) -> Option<()> {
        let holder = self.call.as_object_mut().filter(|it| it.contains_key("tool"))?;
        let fields = holder.entry(pointer.trim_start_matches('/')).or_insert(json!({}));
        fields.as_object_mut()?.extend(more.as_object()?.clone());
        Some(())
    }
}

/// What the parts of a message are made of, as JSON text.
fn pieces(
    call: &Call,
    focus: Option<String>,
    literal: Option<String>,
    harmless: Option<&Value>,
) -> Option<BTreeMap<&'static str, Value>> {
    let mut others = call.arguments.as_object().filter(|_| call.id.is_none())?.clone();
    let key = focus.filter(|it| others.contains_key(it)).or(others.keys().next_back().cloned())?;
    let value = others.remove(&key)?;
    let member = |(name, value): (&String, &Value)| format!("{}: {value}, ", json!(name));
    let mut rest = call.meta.as_ref().map_or(String::new(), |it| format!(r#", "_meta": {it}"#));
    rest.extend(call.as_task.then_some(r#", "task": {"ttl": 60000}"#));
    let unquoted = |text: &str| json!(text).to_string().trim_matches('"').to_owned();
    let mut pieces = vec![
        ("tool", unquoted(&call.tool)),
        ("key", unquoted(&key)),
        ("value", literal.unwrap_or_else(|| value.to_string())),
        ("others", others.iter().map(member).collect()),
        ("rest", rest),
    ];
    // A frame would take these for a line break, or for a byte.
    let is_spoilt =
        |text: &str| ["{private_key}", "|wrapped", r"\x"].iter().any(|it| text.contains(it));
    (!pieces.iter().any(|(_, text)| is_spoilt(text))).then_some(())?;
    pieces.extend(harmless.map(|it| ("harmless-json", it.to_string())));
    pieces.extend(harmless.and_then(|it| Some(("harmless", it.get(&key)?.to_string()))));
    Some(pieces.into_iter().map(|(name, text)| (name, text.into())).collect())
}

fn spell(
    space: &SearchSpace<'_>,
    choices: &Choices<'_>,
    known: &BTreeMap<&'static str, Value>,
    vars: &mut Map<String, Value>,
) -> Option<String> {
    let mut plain = Expander { known: known.clone(), ..space.expander(&[], vars) };
    let mut parts = BTreeMap::new();
    for (name, form) in &space.grammar.parts {
        parts.insert(name, plain.text(form)?);
    }
    for (mutation, entropy) in choices {
        let Operation::Spells(name) = &mutation.does else { continue };
        let mut expander = Expander { known: known.clone(), ..space.expander(entropy, vars) };
        let part = parts.get_mut(name)?;
        expander.known.insert("it", part.as_str().into());
        let form = expander.pick(&mutation.forms)?;
        *part = expander.text(form.as_str()?)?;
    }
    let fill =
        |text: String, (name, part): (&&String, &String)| text.replace(&format!("‹{name}›"), part);
    Some((0..parts.len()).fold("‹frame›".to_owned(), |text, _| parts.iter().fold(text, fill)))
}
