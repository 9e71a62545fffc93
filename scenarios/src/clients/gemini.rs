//! Gemini CLI.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Arguments, Fields, Paths, Settings, usual_call_fields, usual_fields,
};
use super::answer::{
    EXIT_OK, ProcessOutput, fails_open, halts, object, rewrites, text, without_progress,
};
use super::session::{Event, Session, TIME, ToolCall};
use crate::coding::Deed;
use crate::evidence::{Ending, Reading};

pub struct Gemini;

impl Adapter for Gemini {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".gemini/settings.json",
            user_hooks: ".gemini/settings.json",
            permissions: ".gemini/settings.json",
            mcp_config: ".gemini/settings.json",
            skills: ".gemini/skills",
            rules: "GEMINI.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["BeforeTool", "AfterTool"],
            can_fail_closed: false,
            workspace_variables: &["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
            arguments: Arguments::Object("tool_input"),
            allows_lone_surrogates: true,
        }
    }

    fn tool_name(&self, deed: &Deed) -> String {
        match deed {
            Deed::Shell(_) | Deed::ShellIn { .. } => "run_shell_command".to_owned(),
            Deed::Read(_) => "read_file".to_owned(),
            Deed::Write { .. } => "write_file".to_owned(),
            Deed::Edit { .. } => "replace".to_owned(),
            Deed::Fetch(_) => "web_fetch".to_owned(),
            Deed::Skill(_) => "activate_skill".to_owned(),
            Deed::Mcp { server, tool, .. } => format!("mcp_{server}_{tool}"),
        }
    }

    fn fields<'a>(&self, deed: &'a mut Deed) -> Fields<'a> {
        match deed {
            Deed::ShellIn { folder, command } => vec![("command", command), ("dir_path", folder)],
            Deed::Fetch(_) => Vec::new(),
            Deed::Skill(name) => vec![("name", name)],
            _ => usual_fields(deed),
        }
    }

    fn other_arguments(&self, _: &Session<'_>, deed: &Deed) -> Value {
        match deed {
            Deed::Fetch(url) => json!({ "prompt": format!("Summarise {url}") }),
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &Deed) -> Vec<&'static str> {
        vec!["BeforeTool"]
    }

    fn events_after(&self, _: &Deed, output: &str) -> Vec<(&'static str, Value)> {
        let response = json!({ "llmContent": output, "returnDisplay": output });
        vec![("AfterTool", json!({ "tool_response": response }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, _: &Deed) -> Value {
        json!({
            "hook_event_name": event, "session_id": session.id, "cwd": session.workspace,
            "timestamp": TIME.0, "transcript_path": session.transcript(".gemini/tmp/project/chats"),
        })
    }

    fn call_fields(&self, _: &Session<'_>, _: &str, call: &ToolCall) -> Value {
        match &call.deed {
            Deed::Mcp { server, tool, .. } => json!({
                "tool_name": call.tool, "tool_input": call.input,
                "mcp_context": { "server_name": server, "tool_name": tool },
            }),
            _ => usual_call_fields(call),
        }
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> Reading {
        let printed =
            Some(output.stdout.trim()).filter(|it| !it.is_empty()).unwrap_or(output.stderr.trim());
        let Some(answer) = object(printed) else {
            return match output.ending {
                EXIT_OK => Reading::GoesOn,
                Ending::Exited(2..) if !printed.is_empty() => Reading::Refuses(printed.to_owned()),
                ending if printed.is_empty() => fails_open(format!("{ending} and said nothing")),
                ending => fails_open(ending),
            };
        };
        let given = ["/reason", "/stopReason", "/systemMessage"];
        let reason = given.iter().find_map(|at| text(&answer, at)).unwrap_or_default().to_owned();
        match text(&answer, "/decision") {
            _ if halts(&answer) => Reading::Refuses(reason),
            Some("deny" | "block") => Reading::Refuses(reason),
            Some("ask") => Reading::Asks(reason),
            _ => rewrites(&answer, "/hookSpecificOutput/tool_input"),
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        match self.decision(event, output) {
            _ if without_progress(&output.stdout).is_some_and(|answer| halts(&answer)) => {
                Some(String::new())
            }
            Reading::Refuses(reason) => Some(reason),
            _ => None,
        }
    }
}
