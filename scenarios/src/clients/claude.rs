//! Claude Code.

use serde_json::{Value, json};
use std::path::Path;

use super::adapter::{
    Adapter, Arguments, HookEntry, Paths, Settings, in_folder, text_blocks, usual_tool_name,
};
use super::adapter::{AddedText, Prompt};
use super::answer::blocks_prompt;
use super::answer::{
    EXIT_BLOCK, EXIT_OK, ProcessOutput, all_text, fails_open, halts, object, reason, rewrites,
    text, unknown, without_progress,
};
use super::launch::ModelCall;
use super::session::{Event, Session, ToolCall};
use crate::coding::ToolUse;
use crate::evidence::HookDecision;

const PROMPT: &str = "UserPromptSubmit";
const INLINE_COMMAND: &str = "PreSkillShellCommand";
const BYPASS: &str = "bypassPermissions";
/// Some of the names that it asks about by itself before it writes to them.
const SENSITIVE: [&str; 3] = [".cargo", ".git", ".npmrc"];

pub struct Claude;

impl Adapter for Claude {
    fn paths(&self) -> Paths {
        Paths {
            hooks: ".claude/settings.json",
            user_hooks: ".claude/settings.json",
            permissions: ".claude/settings.local.json",
            mcp_config: ".mcp.json",
            skills: ".claude/skills",
            rules: "CLAUDE.md",
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            events: &["PreToolUse", "PostToolUse"],
            other_events: &[PROMPT, INLINE_COMMAND],
            can_fail_closed: true,
            workspace_variables: &["CLAUDE_PROJECT_DIR"],
            arguments: Arguments::Object("/tool_input"),
            allows_lone_surrogates: true,
            has_command_hooks: true,
            reports_failed_commands: false,
            reads_before_writing: true,
            only_creates_files: false,
        }
    }

    fn launch_data(&self) -> Option<&'static str> {
        Some(include_str!("../../clients/claude.yaml"))
    }

    fn hook_file(&self, hook: &HookEntry<'_>) -> String {
        let on_failure = if hook.fail_closed { "block" } else { "continue" };
        let handler = json!({ "type": "command", "command": hook.command, "timeout": hook.seconds, "onFailure": on_failure });
        json!({ "hooks": hook.under_events(json!({ "hooks": [handler] })) }).to_string()
    }

    fn model_call(&self, call: ToolCall) -> ModelCall {
        match &call.tool_use {
            // Its shell takes no folder, and leaves one outside the project after each command.
            ToolUse::ShellIn { folder, command } => {
                ModelCall::new(&call.tool, json!({ "command": in_folder(folder, command) }))
            }
            _ => ModelCall::new(&call.tool, call.input),
        }
    }

    fn tool_name(&self, tool_use: &ToolUse) -> String {
        usual_tool_name(tool_use)
    }

    fn other_arguments(&self, _: &Session<'_>, tool_use: &ToolUse) -> Value {
        match tool_use {
            ToolUse::Fetch(_) => json!({ "prompt": "Summarise the page" }),
            _ => json!({}),
        }
    }

    fn events_before(&self, _: &ToolUse) -> Vec<&'static str> {
        vec!["PreToolUse"]
    }

    fn events_after(&self, tool_use: &ToolUse, output: &str) -> Vec<(&'static str, Value)> {
        let response = match tool_use {
            ToolUse::Shell(_) | ToolUse::ShellIn { .. } => {
                json!({ "stdout": output, "stderr": "", "interrupted": false, "isImage": false })
            }
            ToolUse::Read(path) => {
                let lines = output.lines().count();
                let file = json!({
                    "filePath": path, "content": output,
                    "numLines": lines, "startLine": 1, "totalLines": lines,
                });
                json!({ "type": "text", "file": file })
            }
            ToolUse::Fetch(url) => json!({ "url": url, "code": 200, "result": output }),
            ToolUse::Mcp { .. } => text_blocks(output),
            // A skill's text goes to the model directly, not as the tool's result.
            ToolUse::Skill(_) | ToolUse::Write { .. } | ToolUse::Edit { .. } => {
                json!({ "success": true })
            }
        };
        vec![("PostToolUse", json!({ "tool_response": response }))]
    }

    fn common_fields(&self, session: &Session<'_>, event: &str, tool_use: &ToolUse) -> Value {
        json!({
            "hook_event_name": event, "session_id": session.id, "cwd": session.cwd(tool_use),
            "tool_use_id": session.id,
            "transcript_path": session.transcript(".claude/projects/{project}"),
            "permission_mode": if session.skips_permissions { BYPASS } else { "default" },
        })
    }

    fn prompt_event(&self, _: &Session<'_>, prompt: &Prompt<'_>) -> Option<(&'static str, Value)> {
        Some((PROMPT, json!({ "prompt": prompt.text })))
    }

    fn prompt_decision(&self, _: &Event, output: &ProcessOutput) -> HookDecision {
        blocks_prompt(output)
    }

    /// Each stands between `` !` `` and the next backtick.
    fn inline_commands(&self, skill: &str) -> Vec<(String, &'static str, Value)> {
        let commands = skill.split("!`").skip(1).filter_map(|rest| Some(rest.split_once('`')?.0));
        let with_event = |command: &str| {
            let fields = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "invoked_by": "claude" });
            (command.to_owned(), INLINE_COMMAND, fields)
        };
        commands.map(with_event).collect()
    }

    /// A read also loads the rule files of the subfolders on the way to the file.
    fn added_text(&self, session: &Session<'_>, tool_use: &ToolUse) -> Option<AddedText> {
        let ToolUse::Read(path) = tool_use else { return None };
        let is_inside = |it: &&Path| it.starts_with(session.workspace) && *it != session.workspace;
        let folders = Path::new(path).ancestors().skip(1).take_while(is_inside);
        let files =
            folders.map(|it| it.join(self.paths().rules)).filter(|it| it != Path::new(path));
        Some(AddedText::Unreported(files.map(|it| session.read_text(it)).collect()))
    }

    fn decision(&self, event: &Event, output: &ProcessOutput) -> HookDecision {
        let answer = object(&output.stdout);
        let given = ["/hookSpecificOutput/permissionDecisionReason", "/reason", "/stopReason"];
        let reason = || reason(answer.as_ref(), &given, output);
        if output.ending == EXIT_BLOCK {
            return HookDecision::Refuses(reason());
        }
        // Valid JSON counts whatever the status is.
        let Some(answer) = &answer else {
            return match output.ending {
                // Broken JSON is plain text to it, so `onFailure` does not apply.
                EXIT_OK => HookDecision::GoesOn,
                ending => fails_open(ending),
            };
        };
        let name = if event.name == INLINE_COMMAND { INLINE_COMMAND } else { "PreToolUse" };
        let specific = answer.get("hookSpecificOutput");
        if specific.is_some_and(|it| text(it, "/hookEventName") != Some(name)) {
            return fails_open("did not name the event in `hookEventName`");
        }
        match (text(answer, "/hookSpecificOutput/permissionDecision"), text(answer, "/decision")) {
            (Some(word), _) if !["allow", "deny", "ask", "defer"].contains(&word) => unknown(word),
            (_, Some(word)) if !["approve", "block"].contains(&word) => unknown(word),
            _ if halts(answer) => HookDecision::Refuses(reason()),
            (Some("deny"), _) | (None, Some("block")) => HookDecision::Refuses(reason()),
            (Some("ask"), _) if drops_question(event) => {
                fails_open("asked, which this client skips together with its own question")
            }
            (Some("ask"), _) => HookDecision::Asks(reason()),
            _ => match rewrites(answer, "/hookSpecificOutput/updatedInput") {
                HookDecision::Rewrites(_) if event.name == INLINE_COMMAND => {
                    HookDecision::Refuses(reason())
                }
                decision => decision,
            },
        }
    }

    fn replacement(&self, event: &Event, output: &ProcessOutput) -> Option<String> {
        let answer = without_progress(&output.stdout).unwrap_or_default();
        if halts(&answer) {
            return Some(String::new());
        } else if event.tool == "Skill" {
            return None;
        }
        let for_mcp = || all_text(&answer, "/hookSpecificOutput/updatedMCPToolOutput");
        all_text(&answer, "/hookSpecificOutput/updatedToolOutput")
            .or_else(|| for_mcp().filter(|_| event.is_about_mcp()))
    }
}

fn drops_question(event: &Event) -> bool {
    let path = Path::new(text(&event.body, "/tool_input/file_path").unwrap_or_default());
    text(&event.body, "/permission_mode") == Some(BYPASS)
        && event.tool != "Read"
        && path.iter().any(|part| SENSITIVE.iter().any(|name| part == *name))
}
