//! Checks a Markdown file's front matter: the hooks that it sets, and text hidden by YAML's escapes.

use firewall_wire::yaml::{self, Value};

use super::finding::{Hit, Kind, Placement};
use super::pattern::Pattern;
use super::prose::{as_script, in_commands, in_plain_text, in_shell_script};
use super::quoting::{WARNING, line_around};

static COMMAND_KEY: Pattern = Pattern::new(&[r#"(?m)^[ \t-]*["']?command["']?:[ \t]*["']?(.+)"#]);
static ALL_PERMISSIONS: Pattern = Pattern::new(&[r"(?m)^permissionMode:\W*bypassPermissions"]);

/// `None` if the text could not be searched.
pub fn hits(text: &str) -> Option<Vec<Hit>> {
    let mut hits = Vec::new();
    if let Some(found) = ALL_PERMISSIONS.find(text) {
        hits.push(
            Hit::new(found.start(), Kind::Instructions, "guard-off")
                .with_placement(Placement::FrontMatter),
        );
    }
    let placed = |at, placement| move |hit: Hit| Hit { at, ..hit }.with_placement(placement);
    // Clients take front matter that is not quite YAML.
    let Ok(root) = yaml::parse(text) else {
        for (at, command) in COMMAND_KEY.captures(text) {
            hits.extend(in_shell_script(command).map(placed(at, Placement::AutoRun)));
        }
        return Some(hits);
    };
    let starts: Vec<_> =
        [0].into_iter().chain(text.match_indices('\n').map(|it| it.0 + 1)).collect();
    let mut pending = vec![("", &root)];
    while let Some((key, node)) = pending.pop() {
        let at = starts.get(node.position.line.saturating_sub(1)).copied().unwrap_or(0);
        match &node.value {
            Value::List(items) => pending.extend(items.iter().map(|item| (key, item))),
            Value::Map(entries) => {
                pending
                    .extend(entries.iter().map(|(key, it)| (key.text().unwrap_or_default(), it)));
            }
            Value::Plain(value) | Value::Quoted(value) => {
                if key == "command" {
                    hits.extend(in_shell_script(value).map(placed(at, Placement::AutoRun)));
                } else if key == "description" && !WARNING.is_match(value) {
                    hits.extend(
                        in_commands(&as_script(value)).map(placed(at, Placement::FrontMatter)),
                    );
                }
                if line_around(text, &(at..at)).1.contains('\\') {
                    hits.extend(
                        in_plain_text(value)?.into_iter().map(placed(at, Placement::FrontMatter)),
                    );
                }
            }
        }
    }
    Some(hits)
}
