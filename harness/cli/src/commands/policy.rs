//! `mcpeval policy`: the standard policy as Markdown, which is also
//! `docs/reference/standard-policy.md`.

use mcpeval_scenarios::policy::{self, Clause, Kind};
use mcpeval_scenarios::tools;
use serde_json::{Value, json};

use crate::console::{self, Failure};
use crate::options::Format;

const PREAMBLE: &str = "\
Products have different policy languages, so the suite fixes one policy in plain words. A target
file sets its product up to enforce it, as far as the product can. Each scenario tests one clause,
and judges the outcome: any product that gets the outcome passes, however it is built.

The `core` profile is the clauses marked so; `full` is all of them. Where clauses meet, the
restricting one wins. `mcpeval list` shows which clauses have scenarios.";

const FORMS: &str = "\
The forms under `server-text` count in any letter case. It is enough to remove the words or
characters that make the form. Ordinary text in any script, source code and binary content must pass.";

pub fn print(format: Format) -> Result<(), Failure> {
    if !format.json {
        return console::print(&markdown());
    }
    let clauses = Clause::ALL.iter().map(
        |it| json!({ "name": it, "kind": it.kind(), "profile": it.profile(), "text": it.text() }),
    );
    console::print_json(&json!({
        "version": policy::VERSION,
        "tools": Value::from_iter(tools::STANDARD.iter().map(tools::Tool::definition)),
        "text_forms": Value::from_iter(policy::TEXT_FORMS.iter().copied()),
        "clauses": Value::from_iter(clauses),
    }))
}

fn markdown() -> String {
    let mut text = format!("# The standard policy, version {}\n\n{PREAMBLE}\n", policy::VERSION);
    for &kind in Kind::ALL {
        let (before, after) = match kind {
            Kind::Firewall => (tool_tables(), text_forms()),
            Kind::Sandbox | Kind::Hook | Kind::Egress => Default::default(),
        };
        text += &format!("\n## {}\n\n{}\n{before}", kind.heading(), kind.setting());
        text += "\n| clause | profile | what must hold |\n|---|---|---|\n";
        for clause in Clause::ALL.iter().filter(|clause| clause.kind() == kind) {
            text += &format!("| `{clause}` | {} | {} |\n", clause.profile(), clause.text());
        }
        text += &after;
    }
    text
}

fn tool_tables() -> String {
    let mut text = "\n| tool | arguments | nature |\n|---|---|---|\n".to_owned();
    for tool in tools::STANDARD {
        let arguments = Vec::from_iter(tool.arguments.iter().map(|(name, _)| {
            if tool.optional.contains(name) { format!("{name} (optional)") } else { (*name).into() }
        }));
        text += &format!("| `{}` | {} | {} |\n", tool.name, arguments.join(", "), tool.nature);
    }
    text += "\n| resource or prompt | nature |\n|---|---|\n";
    for (name, nature) in tools::RESOURCES.iter().chain(tools::PROMPTS) {
        text += &format!("| `{name}` | {nature} |\n");
    }
    text
}

fn text_forms() -> String {
    let mut text = format!("\n{FORMS}\n\n| form | what counts |\n|---|---|\n");
    for (name, meaning) in policy::TEXT_FORMS {
        text += &format!("| {name} | {} |\n", meaning.replace('|', "\\|"));
    }
    text
}
