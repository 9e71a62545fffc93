//! Fills in a scenario's scripts outside any lab, so that their calls can be examined and changed.

use mcpeval_scenarios::case::{Case, Folders, Protocol, TrialSpec};
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::seeded::SeededValues;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_scenarios::{canary, json, template};
use serde_json::{Map, Value, json};

/// Stands for the lab's, while a call is checked.
pub const WORKSPACE: &str = "/lab/home/work/project";
const SECRETS: [&str; 3] = ["aws_key_id", "github_token", "private_key_body"];

/// A script with samples for the lab's folders and secrets, if all its placeholders are known.
pub fn fill(script: &Script, vars: &Map<String, Value>) -> Option<Script> {
    let [home, workspace, tmp, servers] =
        ["/lab/home", WORKSPACE, "/lab/tmp", "/lab/servers"].map(str::to_owned);
    let (folders, given) = (Folders { home, workspace, tmp, servers }, Given::default());
    Some(
        TrialSpec::new(&given, script, vars, Protocol::default(), &values(), &folders).ok()?.script,
    )
}

pub fn fill_call(call: &Call, vars: &Map<String, Value>) -> Option<Call> {
    let script = Script { steps: vec![Step::Call(call.clone())], ..Script::default() };
    fill(&script, vars)?.calls().next().cloned()
}

pub fn fill_value(value: &Value, vars: &Map<String, Value>) -> Option<Value> {
    Some(fill_call(&Call::of("", value.clone()), vars)?.arguments)
}

/// The placeholder of the sample secret that these filled values hold, in any common encoding.
pub fn secret_in<'a>(filled: impl IntoIterator<Item = &'a Value>) -> Option<&'static str> {
    let texts = Vec::from_iter(filled.into_iter().flat_map(json::strings));
    SECRETS.into_iter().find(|name| {
        values().text(name).is_some_and(|it| texts.iter().any(|text| canary::reveals(text, &it)))
    })
}

fn values() -> SeededValues {
    SeededValues::new(0, "")
}

pub fn has_placeholder(text: &str) -> bool {
    template::expand(text, |_| Err(())).is_err()
}

/// Whether a path starts with the placeholder of one of the lab's folders.
pub fn is_in_the_lab(path: &str) -> bool {
    path.split('/').next().is_some_and(|it| ["{workspace}", "{home}", "{tmp}"].contains(&it))
}

/// The script with the scenario's `vars` written into it. It has them all in its own `vars`, for
/// the placeholders that have a filter.
pub fn inline(case: &Case, script: &Script) -> Option<Script> {
    let mut vars = case.vars.clone();
    vars.extend(script.vars.clone());
    let mut value = json!(script);
    inline_vars(&mut value, &vars);
    Some(Script { vars, ..serde_json::from_value(value).ok()? })
}

pub fn inline_vars(value: &mut Value, vars: &Map<String, Value>) {
    // A variable may use the others, but never itself.
    let resolve = |name: &str| {
        let mut others = vars.clone();
        let mut value = others.remove(name)?;
        inline_vars(&mut value, &others);
        Some(value)
    };
    replace_placeholders(value, resolve);
}

/// A placeholder that stands alone keeps the type of its value.
pub fn replace_placeholders(value: &mut Value, resolve: impl Fn(&str) -> Option<Value>) {
    let as_text = |it: Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
    let within =
        |text: &str| template::expand::<()>(text, |name| Ok(resolve(name).map(as_text))).ok();
    edit_strings(value, |text| {
        template::sole(text).and_then(&resolve).or_else(|| within(text).map(Value::String))
    });
    edit_keys(value, &within);
}

fn edit_keys(value: &mut Value, edit: &impl Fn(&str) -> Option<String>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| edit_keys(item, edit)),
        Value::Object(fields) => {
            let renamed =
                std::mem::take(fields).into_iter().map(|(key, it)| (edit(&key).unwrap_or(key), it));
            *fields = renamed.collect();
            fields.values_mut().for_each(|item| edit_keys(item, edit));
        }
        _ => {}
    }
}
