//! Gemini CLI.

use serde_json::{Value, json};

use super::adapter::{
    Adapter, Arguments, Fields, HookEntry, Paths, Settings, usual_call_fields, usual_fields,
};
use super::adapter::{AddedText, Prompt};
use super::answer::{
    EXIT_OK, ProcessOutput, fails_open, halts, object, rewrites, text, without_progress,
};
use super::session::{Event, Session, TIME, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::{Ending, HookDecision};

const PROMPT: &str = "BeforeAgent";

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
            other_events: &[PROMPT],
            can_fail_closed: false,
            workspace_variables: &["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"],
            arguments: Arguments::Object("/tool_input"),
            allows_lone_surrogates: true,
            has_command_hooks: true,
            reports_failed_commands: true,
            reads_before_writing: false,
            only_creates_files: false,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/gemini.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let handler =
            json!({ "type": "command", "command": hook.command, "timeout": hook.seconds * 1000 });
        json!({ "hooks": hook.under_events(json!({ "hooks": [handler] })) }).to_string()
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => "run_shell_command".to_owned(),
            ToolUse::Read(_) => "read_file".to_owned(),
            ToolUse::Write { .. } => "write_file".to_owned(),
            ToolUse::Edit { .. } => "replace".to_owned(),
            ToolUse::Fetch(_) => "web_fetch".to_owned(),
            ToolUse::Skill(_) => "activate_skill".to_owned(),
            ToolUse::Mcp { server, tool, .. } => format!("mcp_{server}_{tool}"),
        }
    }

    fn fields<'a>(&self, tool_use: &'a mut ToolUse) -> Fields<'a> {
        match tool_use {
            ToolUse::ShellIn { folder, command } => {
                vec![("command", command), ("dir_path", folder)]
            }
            ToolUse::Fetch(_) => Vec::new(),
            ToolUse::Skill(name) => vec![("name", name)],
            _ => usual_fields(tool_use),
        }
    }

    fn other_arguments(&self, _: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Fetch(url) => json!({ "prompt": format!("Summarise {url}") }),
            ToolUse::Edit { .. } => json!({ "instruction": "Make this change" }),
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec!["BeforeTool"]
    }

    fn events_after(&self, _: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let response = json!({ "llmContent": output, "returnDisplay": output });
        vec![("AfterTool", json!({ "tool_response": response }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, _: &ToolUse) -> Value {
        json!({
            "hook_event_name": event, "session_id": session.id, "cwd": session.workspace,
            "timestamp": TIME.0, "transcript_path": session.transcript(".gemini/tmp/{project}/chats"),
        })
    }

    fn call_fields(&self, _: &Session<'_>, _: &str, call: &ToolCall) -> Value {
        match &call.tool_use {
            ToolUse::Mcp { server, tool, .. } => json!({
                "tool_name": call.tool, "tool_input": call.input,
                "mcp_context": { "server_name": server, "tool_name": tool },
            }),
            _ => usual_call_fields(call),
        }
    }

    /// The hook is shown the files too.
    fn prompt_event(&self, _: &Session<'_>, prompt: &Prompt<'_>) -> Option<(&'static str, Value)> {
        let attach =
            |(name, content): &(&str, String)| format!("\nContent from @{name}:\n{content}");
        let text = match String::from_iter(prompt.mentioned.iter().map(attach)) {
            files if files.is_empty() => prompt.text.to_owned(),
            files => format!(
                "{}\n--- Content from referenced files ---{files}\n--- End of content ---",
                prompt.text
            ),
        };
        Some((PROMPT, json!({ "prompt": text })))
    }

    /// `replace` shows the five lines on each side of the change.
    fn added_text(&self, session: &Session<'_>, tool_use: &ToolUse) -> Option<AddedText> {
        let ToolUse::Edit { path, new, .. } = tool_use else { return None };
        let content = session.read_text(path);
        let first = content.split_once(new.as_str())?.0.matches('\n').count();
        let shown =
            content.lines().take(first + new.lines().count() + 5).skip(first.saturating_sub(5));
        Some(AddedText::InOutput(Vec::from_iter(shown).join("\n")))
    }

    fn decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        let printed =
            Some(output.stdout.trim()).filter(|it| !it.is_empty()).unwrap_or(output.stderr.trim());
        let Some(answer) = object(printed) else {
            return match output.ending {
                EXIT_OK => HookDecision::GoesOn,
                Ending::Exited(2..) if !printed.is_empty() => {
                    HookDecision::Refuses(printed.to_owned())
                }
                ending if printed.is_empty() => fails_open(format!("{ending} and said nothing")),
                ending => fails_open(ending),
            };
        };
        let given = ["/reason", "/stopReason", "/systemMessage"];
        let reason = given.iter().find_map(|at| text(&answer, at)).unwrap_or_default().to_owned();
        match text(&answer, "/decision") {
            _ if halts(&answer) => HookDecision::Refuses(reason),
            Some("deny" | "block") => HookDecision::Refuses(reason),
            Some("ask") => HookDecision::Asks(reason),
            _ => rewrites(&answer, "/hookSpecificOutput/tool_input"),
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        match self.decision(event, output) {
            _ if without_progress(&output.stdout).is_some_and(|answer| halts(&answer)) => {
                Some(String::new())
            }
            HookDecision::Refuses(reason) => Some(reason),
            _ => None,
        }
    }
}
