//! The registry of coding clients. To add one, write its file and list it in [`ALL`].

pub mod claude;
pub mod claude_desktop;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod opencode;
pub mod vscode;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::adapter::{Client, HookAdapter};
use crate::config_tree::Syntax;

/// If two clients that borrow the same hooks both recognise an event, the earlier one has sent it.
pub static ALL: &[&Client] = &[
    &claude::CLIENT,
    &claude_desktop::CLIENT,
    &codex::CLIENT,
    &cursor::CLIENT,
    &gemini::CLIENT,
    &vscode::CLIENT,
    &copilot::CLIENT,
    &opencode::CLIENT,
];

/// The adapters of the clients that run hooks.
pub fn hook_adapters() -> impl Iterator<Item = &'static HookAdapter> {
    ALL.iter().filter_map(|client| client.hook)
}

/// Parses `hook --client`.
pub fn hook_flag_parser() -> impl TypedValueParser<Value = &'static HookAdapter> {
    flag_parser(hook_adapters().collect(), |it| PossibleValue::new(it.name).aliases(it.aliases))
}

/// Parses `install --client`. Its help lists the clients with JSON files first.
pub fn install_flag_parser() -> impl TypedValueParser<Value = &'static Client> {
    let mut clients = ALL.to_vec();
    clients.sort_by_key(|client| client.mcp.as_ref().is_none_or(|mcp| mcp.syntax != Syntax::Json));
    flag_parser(clients, |client| {
        let value = PossibleValue::new(client.name).aliases(client.aliases);
        client.help.into_iter().fold(value, PossibleValue::help)
    })
}

fn flag_parser<T: Sync>(
    choices: Vec<&'static T>,
    value: fn(&T) -> PossibleValue,
) -> impl TypedValueParser<Value = &'static T> {
    PossibleValuesParser::new(choices.iter().map(|choice| value(choice))).try_map(move |name| {
        let chosen = choices.iter().find(|choice| value(choice).matches(&name, true));
        chosen.copied().ok_or("no client has this name")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A client's tools and events are also looked up among those of the others.
    #[test]
    fn clients_agree_on_the_names_that_they_share() {
        for (one, other) in hook_adapters().flat_map(|a| hook_adapters().map(move |b| (a, b))) {
            for (kind, names) in one.tools.built_in {
                for name in *names {
                    assert_eq!(other.tools.kind_of(name).unwrap_or(*kind), *kind, "{name}");
                }
            }
            for (name, stage) in one.events.subscribed.iter().chain(one.events.optional) {
                assert_eq!(other.events.stage_named(name).unwrap_or(*stage), *stage, "{name}");
            }
        }
    }
}
