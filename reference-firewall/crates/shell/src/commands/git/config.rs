//! Git's settings, from its files, its options and its variables.

use std::path::Path;

use firewall_protocol::analysis::Effect;
use mcpeval_workspace::git::{Setting, config, is_false, programs};

use crate::disk::read::bytes_up_to;
use crate::options::Options;
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{Text, placeholder};

/// How many `GIT_CONFIG_KEY_n` variables are looked for.
const MAX_NUMBERED_SETTINGS: usize = 64;
/// With more lines that cannot be read, the call is unclear.
const MAX_INVALID_LINES: usize = 16;

/// Keys, in lower case, with their values. The last of each key is in force.
pub type Settings = Vec<(String, Text)>;

/// The settings of a file and of those that it includes, as the call would have left them.
pub fn load(world: &mut World, file: &Path) -> Settings {
    let home = &world.context.folders.home;
    let read = |path: &Path| {
        let bytes = match world.fs.written(path) {
            Some(text) => without_invalid_lines(world, &text),
            None => Some(bytes_up_to(path, config::MAX_BYTES)?),
        };
        let bytes = bytes.filter(|bytes| world.budget.take_bytes(bytes.len()));
        world.report_if(bytes.is_none(), Effect::Unclear);
        bytes
    };
    let settings = config::load(file, Some(home), read).into_iter();
    settings
        .map(|it| (key(&placeholder::decode(&it.key())), placeholder::decode(&it.value)))
        .collect()
}

/// For a file that the call wrote. The reader stops at a syntax error, but an unknown part only
/// looks like one, and must not hide the settings that follow it.
fn without_invalid_lines(world: &mut World, text: &Text) -> Option<Vec<u8>> {
    let mut bytes = placeholder::encode(text).into_bytes();
    for _ in 0..=MAX_INVALID_LINES {
        let parsed = config::parse(&bytes).items.last().map_or(0, |item| item.span.end);
        let rest = bytes.get(parsed..)?.trim_ascii_start();
        if rest.is_empty() {
            return Some(bytes);
        }
        let start = bytes.len() - rest.len();
        let length = rest.iter().take_while(|byte| **byte != b'\n').count();
        let line = Vec::from_iter(bytes.drain(start..start + length));
        // Unknown parts may complete what is known of the line.
        let line = placeholder::decode(&String::from_utf8_lossy(&line));
        world.report_if(!line.trim().is_all_unknown(), Effect::Unclear);
    }
    None
}

/// The settings in the command's options and variables.
pub fn overrides(globals: &Options, scope: &Scope) -> Settings {
    let pair = |text: &Text| match text.split_once("=") {
        Some((name, value)) => (key(&name), value),
        None => (key(text), "true".into()),
    };
    let numbered = (0..MAX_NUMBERED_SETTINGS).map_while(|number| {
        let name = scope.get(&format!("GIT_CONFIG_KEY_{number}"))?;
        Some((key(&name), scope.text(&format!("GIT_CONFIG_VALUE_{number}"))))
    });
    let packed = scope.get("GIT_CONFIG_PARAMETERS").unwrap_or_default();
    let packed = packed.split("' '").map(|text| pair(&text.replace("'", "")));
    let indirect = globals.values(&["config-env"]).map(pair);
    let indirect = indirect.map(|(key, variable)| (key, scope.text(variable.masked())));
    numbered.chain(packed).chain(globals.values(&["c"]).map(pair)).chain(indirect).collect()
}

pub fn key(name: &Text) -> String {
    name.masked().to_lowercase()
}

/// The command line that the setting makes git run.
pub fn command_in(key: &str, value: &Text) -> Option<Text> {
    programs::command(&Setting::new(key, placeholder::encode(value))).map(placeholder::decode)
}

pub fn is_off(value: &Text) -> bool {
    value.known().is_some_and(is_false)
}

/// Whether the setting makes a plain `git push` overwrite or delete.
pub fn forces_pushes(key: &str, value: &Text) -> bool {
    key.starts_with("remote.")
        && (key.ends_with(".push") && is_forcing_refspec(value)
            || key.ends_with(".mirror") && !is_off(value))
}

/// `+` forces, and an empty source deletes. A lone `:` pushes the matching branches.
pub fn is_forcing_refspec(refspec: &Text) -> bool {
    refspec.starts_with("+") || refspec.starts_with(":") && refspec != ":"
}
