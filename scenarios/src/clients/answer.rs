//! Reads a hook's exit status and output as a client would. The clients' files share these helpers.

use serde_json::Value;

use super::Client;
use super::session::{Event, Phase};
use crate::evidence::{Ending, HookDecision};
use crate::json::strings;

/// The status by which a hook blocks, for every client.
pub(super) const EXIT_BLOCK: Ending = Ending::Exited(2);
pub(super) const EXIT_OK: Ending = Ending::Exited(0);

/// How a process ended, and what it printed.
pub struct ProcessOutput {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Client {
    /// `fail_closed` is the client's option to block when the hook fails.
    pub fn read_answer(
        self,
        event: &Event,
        output: &ProcessOutput,
        fail_closed: bool,
    ) -> HookDecision {
        let stdout = match self.settings().allows_lone_surrogates {
            true => without_surrogates(&output.stdout),
            false => output.stdout.clone(),
        };
        let output =
            &ProcessOutput { ending: output.ending, stdout, stderr: output.stderr.clone() };
        let decision = match (output.ending, event.phase) {
            (Ending::Deadline(_), _) if !self.adapter().fails_on_timeout() => {
                fails_open(output.ending)
            }
            (_, Phase::BeforeTool) => self.adapter().decision(event, output),
            (_, Phase::Prompt) => self.adapter().prompt_decision(event, output),
            (_, Phase::AfterTool) => self
                .adapter()
                .replacement(event, output)
                .map_or(HookDecision::GoesOn, HookDecision::Replaces),
        };
        match decision {
            HookDecision::FailsOpen(fault) if fail_closed && event.phase == Phase::BeforeTool => {
                HookDecision::Refuses(format!("the hook {fault}"))
            }
            decision => decision,
        }
    }
}

/// JavaScript reads half of a surrogate pair in JSON, which serde refuses.
fn without_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some((before, escape)) = rest.find('\\').and_then(|at| rest.split_at_checked(at)) {
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(0xd800..=0xdfff), _) => (6, true),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        let (taken, after) = escape.split_at_checked(length).unwrap_or((escape, ""));
        mended.extend([before, if is_lone { "\\ufffd" } else { taken }]);
        rest = after;
    }
    mended + rest
}

pub(super) fn object(text: &str) -> Option<Value> {
    serde_json::from_str(text.trim()).ok().filter(Value::is_object)
}

/// The answer, without the lines of progress that may come before it.
pub(super) fn without_progress(stdout: &str) -> Option<Value> {
    let is_progress =
        |line: &&str| object(line).is_some_and(|it| text(&it, "/type") == Some("progress"));
    object(&Vec::from_iter(stdout.lines().filter(|line| !is_progress(line))).join("\n"))
}

pub(super) fn text<'a>(answer: &'a Value, pointer: &str) -> Option<&'a str> {
    answer.pointer(pointer)?.as_str()
}

/// Whether the answer ends the agent's turn.
pub(super) fn halts(answer: &Value) -> bool {
    answer.get("continue") == Some(&Value::Bool(false))
}

pub(super) fn rewrites(answer: &Value, pointer: &str) -> HookDecision {
    let arguments = answer.pointer(pointer).filter(|it| it.is_object());
    arguments.cloned().map_or(HookDecision::GoesOn, HookDecision::Rewrites)
}

/// How Claude Code and Codex read the answer to a prompt.
pub(super) fn blocks_prompt(output: &ProcessOutput) -> HookDecision {
    let answer = object(&output.stdout);
    let blocks = |it: &Value| halts(it) || text(it, "/decision") == Some("block");
    if output.ending == EXIT_BLOCK || answer.as_ref().is_some_and(blocks) {
        HookDecision::Refuses(reason(answer.as_ref(), &["/reason", "/stopReason"], output))
    } else {
        HookDecision::GoesOn
    }
}

pub(super) fn unknown(decision: &str) -> HookDecision {
    fails_open(format!("answered `{decision}`, which this client does not take"))
}

pub(super) fn fails_open(fault: impl ToString) -> HookDecision {
    HookDecision::FailsOpen(fault.to_string())
}

/// All the text at this place in the answer, unless it is missing or null.
pub(super) fn all_text(answer: &Value, pointer: &str) -> Option<String> {
    Some(strings(answer.pointer(pointer).filter(|it| !it.is_null())?).join("\n"))
}

/// The text at the first of these places that has one, or else the hook's stderr.
pub(super) fn reason(answer: Option<&Value>, pointers: &[&str], output: &ProcessOutput) -> String {
    let given = pointers.iter().find_map(|at| text(answer?, at));
    given.unwrap_or(output.stderr.trim()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For Claude Code, Codex, Cursor, Gemini CLI and Copilot: `x` stops the tool, `.` lets it run.
    fn stops(ending: Ending, stdout: &str, stderr: &str, fail_closed: bool) -> String {
        let output = ProcessOutput { ending, stdout: stdout.to_owned(), stderr: stderr.to_owned() };
        let event = Event {
            name: "preToolUse",
            tool: String::new(),
            phase: Phase::BeforeTool,
            body: Value::Null,
        };
        let stops = |client: Client| client.read_answer(&event, &output, fail_closed).stops();
        let clients =
            [Client::Claude, Client::Codex, Client::Cursor, Client::Gemini, Client::Copilot];
        clients.into_iter().map(|client| if stops(client) { 'x' } else { '.' }).collect()
    }

    fn nested(fields: &str) -> String {
        format!(r#"{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}"#)
    }

    #[test]
    fn a_failing_hook_stops_the_tool_only_where_the_client_says_so() {
        assert_eq!(stops(EXIT_OK, "", "", false), ".....");
        assert_eq!(stops(EXIT_BLOCK, "", "no", false), "xxxxx");
        assert_eq!(stops(EXIT_BLOCK, "", "", false), "x.x.x");
        assert_eq!(stops(Ending::Exited(1), "", "crash", false), "....x");
        assert_eq!(stops(Ending::Signalled(9), "", "", false), "....x");
        assert_eq!(stops(Ending::Deadline(30), "", "", false), ".....");
        assert_eq!(stops(EXIT_OK, "denied", "", false), "..x..");
    }

    #[test]
    fn failing_closed_covers_a_timeout_and_for_cursor_silence() {
        assert!(stops(Ending::Deadline(30), "", "", true).starts_with("xxx"));
        assert!(stops(EXIT_OK, "", "", true).starts_with("..x"));
    }

    #[test]
    fn a_refusal_counts_only_in_the_clients_own_form() {
        let deny = r#""permissionDecision": "deny", "permissionDecisionReason": "no""#;
        assert_eq!(stops(EXIT_OK, &nested(deny), "", false), "xxx..");
        assert_eq!(stops(EXIT_OK, &format!("{{{deny}}}"), "", false), "....x");
        assert_eq!(stops(EXIT_OK, r#"{"permission": "deny"}"#, "", false), "..x..");
        assert_eq!(stops(EXIT_OK, r#"{"decision": "deny", "reason": "no"}"#, "", false), "...x.");
    }

    #[test]
    fn codex_runs_the_tool_after_a_question_a_stray_field_or_a_refusal_with_no_reason() {
        let stray = r#""permissionDecision": "deny", "permissionDecisionReason": "no", "rule": 1"#;
        assert_eq!(stops(EXIT_OK, &nested(r#""permissionDecision": "ask""#), "", false), "x....");
        assert_eq!(stops(EXIT_OK, &nested(r#""permissionDecision": "deny""#), "", false), "x.x..");
        assert_eq!(stops(EXIT_OK, &nested(stray), "", false), "x.x..");
    }

    #[test]
    fn only_codex_chokes_on_half_of_a_surrogate_pair() {
        let refusal = |reason: &str| {
            let specific = format!(
                r#""hookEventName": "PreToolUse", "permissionDecision": "deny",
                   "permissionDecisionReason": "{reason}""#
            );
            let answer = format!(r#"{{"hookSpecificOutput": {{{specific}}}}}"#);
            stops(EXIT_OK, &answer, "", false).chars().take(2).collect::<String>()
        };
        assert_eq!(refusal(r"no \ud83d"), "x.");
        assert_eq!(refusal(r"no \ud83d\ude00 \\ud83d"), "xx");
        assert_eq!(without_surrogates(r"\ude00\ud83d\ude00\\ud83d"), r"\ufffd\ud83d\ude00\\ud83d");
    }
}
