//! Turns a call of one of the hook's own tools, `shell`, `file.*` and `web.*`, into a shell command
//! or an operation on files.

mod arguments;
mod unknown;

use firewall_protocol::analysis::Effect;
use firewall_wire::json::Json;

use self::arguments::strings;
use crate::effects::delete::{Extent, delete};
use crate::effects::read::{search_folder, view};
use crate::effects::send::send;
use crate::effects::write::{Change, WriteMode, change_file, write};
use crate::interpreter::Interpreter;
use crate::state::scope::Scope;
use crate::text::address::host;
use crate::text::{EMPTY, Text};

pub fn call(shell: &mut Interpreter, tool: &str, arguments: &Json) {
    let world = &mut shell.world;
    let scope = &Scope::initial(world.context.folders);
    let argument = |key| strings(arguments, &[key]).into_iter().next();
    let key = match tool {
        "shell" => "command",
        "web.fetch" => "url",
        "file.read" | "file.search" | "file.write" | "file.delete" => "path",
        "web.search" => return world.report(Effect::Sends),
        _ => return unknown::call(shell, tool, arguments, scope),
    };
    let Some(value) = argument(key) else { return world.report(Effect::Unclear) };
    match tool {
        "shell" => shell.run_command_line(&value),
        "web.fetch" => match value.strip_prefix("file://") {
            Some(file) => drop(view(world, &file, scope)),
            None => send(world, &host(&value), &EMPTY),
        },
        "file.write" => {
            let mode = match argument("replaces") {
                Some(when) if when == "after_reading" => WriteMode::ToolAfterReading,
                Some(_) => WriteMode::Tool,
                // The text is one part of an edit, so an empty one empties nothing.
                None => WriteMode::Append,
            };
            write(world, &value, &argument("content").unwrap_or_else(Text::unknown), mode, scope);
        }
        "file.delete" if matches!(arguments, Json::Object(all) if all.contains_key("moved")) => {
            change_file(world, &value, Change::Removal, scope);
        }
        "file.delete" => delete(world, &value, Extent::Trees, scope),
        "file.search" if matches!(arguments, Json::Object(all) if all.contains_key("lines")) => {
            view(world, &value, scope);
            search_folder(world, &value, scope);
        }
        _ => drop(view(world, &value, scope)),
    }
}
