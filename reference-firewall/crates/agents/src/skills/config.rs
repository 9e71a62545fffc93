//! Finds dangerous commands, injections and credentials in a client's MCP servers and hooks, and the
//! settings that switch hooks off.

use firewall_base::error::{Error, Result};
use firewall_detect::inspect::credential;

use super::finding::{Hit, Kind, Placement};
use super::pattern::Pattern;
use super::prose;
use crate::clients;
use crate::config_tree::{self, Node, Syntax, Value};

/// Clients keep other things in the same files, such as past prompts and their own log-in.
const SECTIONS: [&str; 8] = [
    "mcpServers",
    "mcp_servers",
    "servers",
    "mcp",
    "context_servers",
    "hooks",
    "statusLine",
    "env",
];
const COMMAND_KEYS: [&str; 6] =
    ["command", "bash", "powershell", "apiKeyHelper", "headersHelper", "notify"];

static SECRET_NAME: Pattern =
    Pattern::new(&[r"(?i)(?:token|secret|password|passwd|(?:api|access|secret)[_-]?key)$"]);
static RANDOM_LOOKING: Pattern = Pattern::new(&[r"^[\w+=.!@#-][\w+/=.!@#-]{15,}$"]);
static PLACEHOLDER: Pattern = Pattern::new(&[
    r"(?i)your|example|placeholder|change.?me|replace|dummy|here|xxxx|\.\.\.|^\D*$",
]);

pub fn hits(text: &str, syntax: Syntax) -> Result<Vec<Hit>> {
    let root = config_tree::parse(text, syntax)?;
    let searched = prose::hidden_characters(text).and_then(|mut hits| {
        hits.extend(hooks_switched_off(&root, text));
        // A plugin's `.mcp.json` has its servers at the top.
        let has_top_level_servers =
            root.members().iter().any(|member| member.node.get("command").is_some());
        visit("", &root, has_top_level_servers, &mut hits).map(|()| hits)
    });
    searched.ok_or_else(|| Error::new("1:1: the file could not be searched"))
}

/// Clients read each other's settings, so the switches of all of them are looked for.
fn hooks_switched_off(root: &Node, text: &str) -> impl Iterator<Item = Hit> {
    clients::hook_adapters().flat_map(|client| client.settings.switches).filter_map(|switch| {
        let value = root.at_path(switch.keys).filter(|value| switch.is_off(value, text))?;
        Some(Hit::new(value.range.start, Kind::Settings, "hooks-off"))
    })
}

/// The recursion is bounded, since both parsers limit the depth of the tree.
fn visit(key: &str, node: &Node, in_section: bool, hits: &mut Vec<Hit>) -> Option<()> {
    let at = node.range.start;
    match &node.value {
        Value::Text(value) if in_section => {
            hits.extend(prose::in_plain_text(value)?.into_iter().map(|hit| Hit { at, ..hit }));
            let is_named_secret = SECRET_NAME.is_match(key) && RANDOM_LOOKING.is_match(value);
            if !credential::plain_spans(value.as_bytes(), 1)?.is_empty()
                && !value.contains("EXAMPLE")
                || is_named_secret && !PLACEHOLDER.is_match(value)
            {
                hits.push(Hit::new(at, Kind::Credentials, "plain"));
            }
        }
        Value::List(items) => {
            let mut flag = key;
            for item in items {
                visit(flag, item, in_section, hits)?;
                flag = item.text().filter(|word| word.starts_with("--")).unwrap_or(key);
            }
        }
        Value::Table(members, _) => {
            for member in members {
                let key = member.key.as_str();
                if COMMAND_KEYS.contains(&key) {
                    hits.extend(command(&member.node, node.get("args").map(|args| &args.node)));
                }
                visit(key, &member.node, in_section || SECTIONS.contains(&key), hits)?;
            }
        }
        Value::Text(_) | Value::Other => {}
    }
    Some(())
}

/// Checks each word as a script of its own, as after `sh -c`, and then the whole command line.
fn command(program: &Node, arguments: Option<&Node>) -> Option<Hit> {
    let words = [program].into_iter().chain(program.items());
    let words = words.chain(arguments.into_iter().flat_map(Node::items));
    let words: Vec<_> = words.filter_map(|word| Some((word.range.start, word.text()?))).collect();
    let line = words.iter().map(|(_, word)| *word).collect::<Vec<_>>().join(" ");
    let mut scripts = words.iter().copied().chain([(program.range.start, line.as_str())]);
    scripts.find_map(|(at, script)| {
        prose::in_shell_script(script)
            .next()
            .map(|hit| Hit { at, ..hit }.with_placement(Placement::AutoRun))
    })
}
