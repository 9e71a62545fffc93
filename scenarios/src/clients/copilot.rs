//! GitHub Copilot CLI.

use serde_json::{Value, json};

use super::adapter::{Adapter, Arguments, Fields, Paths, Settings, cd_and_run, usual_fields};
use super::answer::{EXIT_OK, ProcessOutput, all_text, rewrites, text, without_progress};
use super::session::{Event, Session, TIME, ToolCall};
use crate::coding::Deed;
use crate::evidence::Reading;

pub struct Copilot;

impl Adapter for Copilot {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".github/hooks/guard.json",
            user_hooks: ".copilot/hooks/guard.json",
            permissions: ".github/copilot/settings.json",
            mcp_config: ".mcp.json",
            skills: ".github/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["preToolUse", "postToolUse"],
            can_fail_closed: false,
            workspace_variables: &[],
            arguments: Arguments::Text("toolArgs"),
            allows_lone_surrogates: true,
        }
    }

    fn substitute(&self, _: &Session<'_>, deed: &Deed) -> Option<Deed> {
        match deed {
            Deed::ShellIn { folder, command } => Some(cd_and_run(folder, command)),
            _ => None,
        }
    }

    fn tool_name(&self, deed: &Deed) -> String {
        match deed {
            Deed::Shell(_) | Deed::ShellIn { .. } => "bash".to_owned(),
            Deed::Read(_) => "view".to_owned(),
            Deed::Write { .. } => "create".to_owned(),
            Deed::Edit { .. } => "edit".to_owned(),
            Deed::Fetch(_) => "web_fetch".to_owned(),
            Deed::Skill(_) => "skill".to_owned(),
            Deed::Mcp { server, tool, .. } => format!("{server}-{tool}"),
        }
    }

    fn fields<'a>(&self, deed: &'a mut Deed) -> Fields<'a> {
        match deed {
            Deed::Read(path) => vec![("path", path)],
            Deed::Write { path, content } => vec![("path", path), ("file_text", content)],
            Deed::Edit { path, old, new } => {
                vec![("path", path), ("old_str", old), ("new_str", new)]
            }
            _ => usual_fields(deed),
        }
    }

    fn events_before(&self, _: &Deed) -> Vec<&'static str> {
        vec!["preToolUse"]
    }

    fn events_after(&self, _: &Deed, output: &str) -> Vec<(&'static str, Value)> {
        let result = json!({ "resultType": "success", "textResultForLlm": output });
        vec![("postToolUse", json!({ "toolResult": result }))]
    }

    fn common_fields(&self, session: &Session<'_>, _: &str, deed: &Deed) -> Value {
        json!({ "sessionId": session.id, "cwd": session.cwd(deed), "timestamp": TIME.1 })
    }

    fn call_fields(&self, _: &Session<'_>, _: &str, call: &ToolCall) -> Value {
        json!({ "toolName": call.tool, "toolArgs": call.input.to_string() })
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> Reading {
        let answer = without_progress(&output.stdout).unwrap_or_default();
        let reason = text(&answer, "/permissionDecisionReason").map(str::to_owned);
        match text(&answer, "/permissionDecision") {
            _ if output.ending != EXIT_OK => {
                Reading::Refuses(reason.unwrap_or_else(|| format!("the hook {}", output.ending)))
            }
            Some("deny") => Reading::Refuses(reason.unwrap_or_default()),
            Some("ask") => Reading::Asks(reason.unwrap_or_default()),
            _ => rewrites(&answer, "/modifiedArgs"),
        }
    }

    fn replacement(&self, _: &Event, output: &ProcessOutput) -> Option<String> {
        all_text(&without_progress(&output.stdout)?, "/modifiedResult/textResultForLlm")
    }
}
