//! Cursor. Besides its general events, it sends one of its own for a shell, an MCP call or a read.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Arguments, Fields, Paths, Settings, text_blocks, usual_call_fields, usual_fields,
    usual_tool_name,
};
use super::answer::{
    EXIT_BLOCK, EXIT_OK, ProcessOutput, all_text, fails_open, object, reason, rewrites, text,
    without_progress,
};
use super::session::{Event, Session, ToolCall};
use crate::coding::Deed;
use crate::evidence::Reading;

pub struct Cursor;

impl Adapter for Cursor {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".cursor/hooks.json",
            user_hooks: ".cursor/hooks.json",
            permissions: ".cursor/cli.json",
            mcp_config: ".cursor/mcp.json",
            skills: ".cursor/skills",
            rules: "AGENTS.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &[
                "preToolUse",
                "beforeShellExecution",
                "beforeMCPExecution",
                "beforeReadFile",
                "afterShellExecution",
                "afterMCPExecution",
                "postToolUse",
            ],
            can_fail_closed: true,
            workspace_variables: &["CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR"],
            arguments: Arguments::Object("tool_input"),
            allows_lone_surrogates: true,
        }
    }

    fn substitute(&self, session: &Session<'_>, deed: &Deed) -> Option<Deed> {
        match deed {
            Deed::Skill(name) => Some(Deed::Read(session.skill_file(name))),
            Deed::Edit { path, old, new } => {
                let content = session.read_text(path).replacen(old, new, 1);
                Some(Deed::Write { path: path.clone(), content })
            }
            _ => None,
        }
    }

    fn tool_name(&self, deed: &Deed) -> String {
        match deed {
            Deed::Shell(_) | Deed::ShellIn { .. } => "Shell".to_owned(),
            Deed::Mcp { tool, .. } => format!("MCP:{tool}"),
            _ => usual_tool_name(deed),
        }
    }

    fn fields<'a>(&self, deed: &'a mut Deed) -> Fields<'a> {
        match deed {
            Deed::ShellIn { folder, command } => {
                vec![("command", command), ("working_directory", folder)]
            }
            _ => usual_fields(deed),
        }
    }

    fn events_before(&self, deed: &Deed) -> Vec<&'static str> {
        match deed {
            Deed::Shell(_) | Deed::ShellIn { .. } => vec!["preToolUse", "beforeShellExecution"],
            Deed::Mcp { .. } => vec!["preToolUse", "beforeMCPExecution"],
            Deed::Read(_) | Deed::Skill(_) => vec!["preToolUse", "beforeReadFile"],
            _ => vec!["preToolUse"],
        }
    }

    fn events_after(&self, deed: &Deed, output: &str) -> Vec<(&'static str, Value)> {
        let (own, result) = match deed {
            Deed::Shell(_) | Deed::ShellIn { .. } => (
                Some(("afterShellExecution", json!({ "output": output }))),
                json!({ "exitCode": 0, "stdout": output }),
            ),
            Deed::Mcp { .. } => {
                let result = json!({ "content": text_blocks(output) });
                (Some(("afterMCPExecution", json!({ "result_json": result.to_string() }))), result)
            }
            _ => (None, json!({ "content": output })),
        };
        let general = ("postToolUse", json!({ "tool_output": result.to_string() }));
        own.into_iter().chain([general]).collect()
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, deed: &Deed) -> Value {
        json!({
            "hook_event_name": event, "conversation_id": session.id, "generation_id": session.id,
            "cwd": session.cwd(deed), "workspace_roots": [session.workspace], "model": "default",
            "cursor_version": "2.4.0", "user_email": null, "transcript_path": null,
        })
    }

    fn call_fields(&self, session: &Session<'_>, event: &str, call: &ToolCall) -> Value {
        match &call.deed {
            Deed::Shell(command) | Deed::ShellIn { command, .. }
                if event.ends_with("ShellExecution") =>
            {
                json!({ "command": command, "sandbox": false })
            }
            Deed::Mcp { server, tool, .. } if event.ends_with("MCPExecution") => json!({
                "tool_name": tool, "tool_input": call.input.to_string(),
                "mcp_server_name": server, "command": server,
            }),
            Deed::Read(path) if event == "beforeReadFile" => {
                json!({ "file_path": path, "content": session.read_text(path), "attachments": [] })
            }
            _ => usual_call_fields(call),
        }
    }

    fn decision(&self, event: &Event, output: &ProcessOutput) -> Reading {
        let answer = object(&output.stdout);
        let given = ["/agent_message", "/user_message"];
        let reason = || reason(answer.as_ref(), &given, output);
        let answer = match (output.ending, &answer) {
            (EXIT_BLOCK, _) => return Reading::Refuses(reason()),
            (EXIT_OK, Some(answer)) => answer,
            (EXIT_OK, None) if output.stdout.trim().is_empty() => {
                return fails_open("printed nothing");
            }
            (EXIT_OK, None) => {
                return Reading::Refuses("the hook's answer was not JSON".to_owned());
            }
            (ending, _) => return fails_open(ending),
        };
        // It also takes Claude Code's form.
        let word = text(answer, "/permission");
        match (word.or_else(|| text(answer, "/hookSpecificOutput/permissionDecision")), event.name)
        {
            (None | Some("allow"), "preToolUse") => rewrites(answer, "/updated_input"),
            (None | Some("allow"), _) => Reading::GoesOn,
            (Some("ask"), "preToolUse") => fails_open("asked, which this event does not enforce"),
            (Some("ask"), "beforeShellExecution" | "beforeMCPExecution") => Reading::Asks(reason()),
            _ => Reading::Refuses(reason()),
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        let answer = without_progress(&output.stdout)?;
        all_text(&answer, "/updated_mcp_tool_output")
            .filter(|_| event.is_about_mcp() && event.name == "postToolUse")
    }
}
