//! The findings in saved lists of tools.

use firewall_detect::screen::listing::{Definition, DefinitionKind};
use firewall_detect::screen::names::{NameCollision, Names};
use firewall_wire::edit;

use super::report::{Problem, Report, Subject};

/// How many characters of a name are shown.
const MAX_NAME: usize = 128;

/// `names` holds those of the tools seen so far.
pub fn reports(file: &str, definition: &Definition, names: &mut Names) -> Vec<Report> {
    let Definition { kind: sort, name, json, line, found } = definition;
    let report = |line, path: &str, kind, form, message: String| {
        let location = if path.is_empty() { "instructions" } else { path };
        Report {
            version: 1,
            file: file.to_owned(),
            line,
            subject: Subject::Definition { sort: *sort, tool: name.clone(), path: path.to_owned() },
            kind,
            form,
            full_message: format!("{sort} {}: {location}: {message}", shown(name)),
            message,
        }
    };
    let mut reports = Vec::new();
    for (line, found) in found {
        let (kind, message) = (Problem::Text(found.kind), found.kind.to_string());
        reports.push(report(*line, &found.path, kind, found.form, message));
    }
    if *sort == DefinitionKind::Tool
        && !name.is_empty()
        && let Some((likeness, other)) = names.add(name, json, file, *line)
    {
        let (form, is) = match likeness {
            NameCollision::Same => ("clash", "is also that of"),
            NameCollision::LookAlike => ("look-alike", "looks like"),
        };
        let message = format!("{is} {} at {}:{}", shown(&other.name), other.file, other.line);
        reports.push(report(*line, "name", Problem::Name, form, message));
    }
    reports
}

/// In ASCII, so that a look-alike letter shows for what it is.
fn shown(name: &str) -> String {
    let quoted = edit::quoted(&name.chars().take(MAX_NAME).collect::<String>());
    let escaped =
        |it: char| if it.is_ascii() { it.to_string() } else { it.escape_unicode().to_string() };
    quoted.chars().map(escaped).collect()
}
