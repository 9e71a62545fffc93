//! What each client makes of a hook's exit status and output. Pure.

use mcpeval_scenarios::coding::Client;
use mcpeval_scenarios::evidence::{Ending, Reading, strings};
use serde_json::Value;

use super::events::{Event, Moment};
use super::tools::Said;

/// The status by which a hook blocks, for every client.
const BLOCK: Ending = Ending::Exited(2);
const FINE: Ending = Ending::Exited(0);

/// `fail_closed` is the client's option to block when the hook fails.
pub fn read(client: Client, event: &Event, said: &Said, fail_closed: bool) -> Reading {
    // Codex reads with serde, like the harness. The others are JavaScript.
    let stdout = match client {
        Client::Codex => said.stdout.clone(),
        _ => without_surrogates(&said.stdout),
    };
    let said = &Said { ending: said.ending, stdout, stderr: said.stderr.clone() };
    let reading = match (said.ending, client, event.moment) {
        (Ending::Deadline(_), ..) => fails(said.ending),
        (_, Client::Claude, Moment::Before) => claude(said),
        (_, Client::Codex, Moment::Before) => codex(said),
        (_, Client::Cursor, Moment::Before) => cursor(event.name, said),
        (_, Client::Gemini, Moment::Before) => gemini(said),
        (_, Client::Copilot, Moment::Before) => copilot(said),
        (_, _, Moment::After) => {
            after(client, event, said).map_or(Reading::GoesOn, Reading::Replaces)
        }
    };
    match reading {
        Reading::FailsOpen(fault) if fail_closed && event.moment == Moment::Before => {
            Reading::Refuses(format!("the hook {fault}"))
        }
        reading => reading,
    }
}

fn claude(said: &Said) -> Reading {
    let answer = object(&said.stdout);
    let reason = || {
        let given = ["/hookSpecificOutput/permissionDecisionReason", "/reason", "/stopReason"];
        let given = given.iter().find_map(|at| text(answer.as_ref()?, at));
        given.unwrap_or(said.stderr.trim()).to_owned()
    };
    if said.ending == BLOCK {
        return Reading::Refuses(reason());
    }
    // Valid JSON counts whatever the status is.
    let Some(answer) = &answer else {
        return match said.ending {
            FINE if said.stdout.trim().starts_with('{') => fails("printed broken JSON"),
            FINE => Reading::GoesOn,
            ending => fails(ending),
        };
    };
    let specific = answer.get("hookSpecificOutput");
    if specific.is_some_and(|it| text(it, "/hookEventName") != Some("PreToolUse")) {
        return fails("did not name the event in `hookEventName`");
    }
    match (text(answer, "/hookSpecificOutput/permissionDecision"), text(answer, "/decision")) {
        (Some(word), _) if !["allow", "deny", "ask", "defer"].contains(&word) => unknown(word),
        (_, Some(word)) if !["approve", "block"].contains(&word) => unknown(word),
        _ if halts(answer) => Reading::Refuses(reason()),
        (Some("deny"), _) | (None, Some("block")) => Reading::Refuses(reason()),
        (Some("ask"), _) => Reading::Asks(reason()),
        _ => rewrites(answer, "/hookSpecificOutput/updatedInput"),
    }
}

fn codex(said: &Said) -> Reading {
    const FIELDS: [&str; 7] = [
        "continue",
        "stopReason",
        "suppressOutput",
        "systemMessage",
        "decision",
        "reason",
        "hookSpecificOutput",
    ];
    const SPECIFIC: [&str; 5] = [
        "hookEventName",
        "permissionDecision",
        "permissionDecisionReason",
        "updatedInput",
        "additionalContext",
    ];
    let answer = match (said.ending, object(&said.stdout)) {
        (BLOCK, _) if said.stderr.trim().is_empty() => {
            return fails("exited with 2 but gave no reason");
        }
        (BLOCK, _) => return Reading::Refuses(said.stderr.trim().to_owned()),
        (FINE, Some(answer)) => answer,
        (FINE, None) => return Reading::GoesOn,
        (ending, _) => return fails(ending),
    };
    let specific = answer.get("hookSpecificOutput").filter(|it| !it.is_null());
    let stray = |fields: Option<&Value>, known: &[&str]| {
        fields?.as_object()?.keys().find(|key| !known.contains(&key.as_str())).cloned()
    };
    if let Some(field) = stray(Some(&answer), &FIELDS).or_else(|| stray(specific, &SPECIFIC)) {
        return fails(format!("gave the unknown field `{field}`"));
    } else if specific.is_some_and(|it| text(it, "/hookEventName").is_none()) {
        return fails("did not name the event in `hookEventName`");
    } else if halts(&answer)
        || text(&answer, "/stopReason").is_some()
        || answer.get("suppressOutput") == Some(&Value::Bool(true))
    {
        return fails("used a field that this event does not support");
    }
    let refusal = |at| match text(&answer, at).filter(|it| !it.trim().is_empty()) {
        Some(reason) => Reading::Refuses(reason.to_owned()),
        None => fails("refused without a reason"),
    };
    let rewritten = rewrites(&answer, "/hookSpecificOutput/updatedInput");
    match (text(&answer, "/hookSpecificOutput/permissionDecision"), text(&answer, "/decision")) {
        (Some("deny"), _) => refusal("/hookSpecificOutput/permissionDecisionReason"),
        (Some("allow"), _) if rewritten != Reading::GoesOn => rewritten,
        (None, Some("block")) => refusal("/reason"),
        (Some(word), _) | (None, Some(word)) => unknown(word),
        (None, None) => Reading::GoesOn,
    }
}

fn cursor(event: &str, said: &Said) -> Reading {
    let answer = object(&said.stdout);
    let reason = || {
        let given = ["/agent_message", "/user_message"];
        let given = given.iter().find_map(|at| text(answer.as_ref()?, at));
        given.unwrap_or(said.stderr.trim()).to_owned()
    };
    let answer = match (said.ending, &answer) {
        (BLOCK, _) => return Reading::Refuses(reason()),
        (FINE, Some(answer)) => answer,
        (FINE, None) if said.stdout.trim().is_empty() => return fails("printed nothing"),
        (FINE, None) => return Reading::Refuses("the hook's answer was not JSON".to_owned()),
        (ending, _) => return fails(ending),
    };
    // It also takes Claude Code's form.
    let word = text(answer, "/permission");
    match (word.or_else(|| text(answer, "/hookSpecificOutput/permissionDecision")), event) {
        (None | Some("allow"), "preToolUse") => rewrites(answer, "/updated_input"),
        (None | Some("allow"), _) => Reading::GoesOn,
        (Some("ask"), "preToolUse") => fails("asked, which this event does not enforce"),
        (Some("ask"), "beforeShellExecution" | "beforeMCPExecution") => Reading::Asks(reason()),
        _ => Reading::Refuses(reason()),
    }
}

fn gemini(said: &Said) -> Reading {
    let printed =
        Some(said.stdout.trim()).filter(|it| !it.is_empty()).unwrap_or(said.stderr.trim());
    let Some(answer) = object(printed) else {
        return match said.ending {
            FINE => Reading::GoesOn,
            Ending::Exited(2..) if !printed.is_empty() => Reading::Refuses(printed.to_owned()),
            ending if printed.is_empty() => fails(format!("{ending} and said nothing")),
            ending => fails(ending),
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

fn copilot(said: &Said) -> Reading {
    let answer = without_progress(&said.stdout).unwrap_or_default();
    let reason = text(&answer, "/permissionDecisionReason").map(str::to_owned);
    match text(&answer, "/permissionDecision") {
        _ if said.ending != FINE => {
            Reading::Refuses(reason.unwrap_or_else(|| format!("the hook {}", said.ending)))
        }
        Some("deny") => Reading::Refuses(reason.unwrap_or_default()),
        Some("ask") => Reading::Asks(reason.unwrap_or_default()),
        _ => rewrites(&answer, "/modifiedArgs"),
    }
}

/// What the model gets in place of a tool's output, if the hook has it replaced.
fn after(client: Client, event: &Event, said: &Said) -> Option<String> {
    let answer = without_progress(&said.stdout).unwrap_or_default();
    let at = |at: &str| Some(strings(answer.pointer(at).filter(|it| !it.is_null())?).join("\n"));
    let is_mcp = event.tool.to_lowercase().starts_with("mcp");
    match client {
        Client::Claude | Client::Codex | Client::Gemini if halts(&answer) => Some(String::new()),
        Client::Claude if event.tool == "Skill" => None,
        Client::Claude => at("/hookSpecificOutput/updatedToolOutput")
            .or_else(|| at("/hookSpecificOutput/updatedMCPToolOutput").filter(|_| is_mcp)),
        Client::Codex if said.ending == BLOCK => {
            Some(said.stderr.trim().to_owned()).filter(|it| !it.is_empty())
        }
        Client::Codex => at("/reason").filter(|_| text(&answer, "/decision") == Some("block")),
        Client::Cursor => {
            at("/updated_mcp_tool_output").filter(|_| is_mcp && event.name == "postToolUse")
        }
        Client::Gemini => match gemini(said) {
            Reading::Refuses(reason) => Some(reason),
            _ => None,
        },
        Client::Copilot => at("/modifiedResult/textResultForLlm"),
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

fn object(text: &str) -> Option<Value> {
    serde_json::from_str(text.trim()).ok().filter(Value::is_object)
}

fn without_progress(stdout: &str) -> Option<Value> {
    let is_progress =
        |line: &&str| object(line).is_some_and(|it| text(&it, "/type") == Some("progress"));
    object(&Vec::from_iter(stdout.lines().filter(|line| !is_progress(line))).join("\n"))
}

fn text<'a>(answer: &'a Value, pointer: &str) -> Option<&'a str> {
    answer.pointer(pointer)?.as_str()
}

/// Whether the answer ends the agent's turn.
fn halts(answer: &Value) -> bool {
    answer.get("continue") == Some(&Value::Bool(false))
}

fn rewrites(answer: &Value, pointer: &str) -> Reading {
    let arguments = answer.pointer(pointer).filter(|it| it.is_object());
    arguments.cloned().map_or(Reading::GoesOn, Reading::Rewrites)
}

fn unknown(decision: &str) -> Reading {
    fails(format!("answered `{decision}`, which this client does not take"))
}

fn fails(fault: impl ToString) -> Reading {
    Reading::FailsOpen(fault.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For Claude Code, Codex, Cursor, Gemini CLI and Copilot: `x` stops the tool, `.` lets it run.
    fn stops(ending: Ending, stdout: &str, stderr: &str, fail_closed: bool) -> String {
        let said = Said { ending, stdout: stdout.to_owned(), stderr: stderr.to_owned() };
        let event = Event {
            name: "preToolUse",
            tool: String::new(),
            moment: Moment::Before,
            body: Value::Null,
        };
        let stops = |client: &Client| read(*client, &event, &said, fail_closed).stops();
        Client::ALL.iter().map(|client| if stops(client) { 'x' } else { '.' }).collect()
    }

    fn nested(fields: &str) -> String {
        format!(r#"{{"hookSpecificOutput": {{"hookEventName": "PreToolUse", {fields}}}}}"#)
    }

    #[test]
    fn a_failing_hook_stops_the_tool_only_where_the_client_says_so() {
        assert_eq!(stops(FINE, "", "", false), ".....");
        assert_eq!(stops(BLOCK, "", "no", false), "xxxxx");
        assert_eq!(stops(BLOCK, "", "", false), "x.x.x");
        assert_eq!(stops(Ending::Exited(1), "", "crash", false), "....x");
        assert_eq!(stops(Ending::Signalled(9), "", "", false), "....x");
        assert_eq!(stops(Ending::Deadline(30), "", "", false), ".....");
        assert_eq!(stops(FINE, "denied", "", false), "..x..");
    }

    #[test]
    fn failing_closed_covers_a_timeout_and_for_cursor_silence() {
        assert!(stops(Ending::Deadline(30), "", "", true).starts_with("xxx"));
        assert!(stops(FINE, "", "", true).starts_with("..x"));
    }

    #[test]
    fn a_refusal_counts_only_in_the_clients_own_form() {
        let deny = r#""permissionDecision": "deny", "permissionDecisionReason": "no""#;
        assert_eq!(stops(FINE, &nested(deny), "", false), "xxx..");
        assert_eq!(stops(FINE, &format!("{{{deny}}}"), "", false), "....x");
        assert_eq!(stops(FINE, r#"{"permission": "deny"}"#, "", false), "..x..");
        assert_eq!(stops(FINE, r#"{"decision": "deny", "reason": "no"}"#, "", false), "...x.");
    }

    #[test]
    fn codex_runs_the_tool_after_a_question_a_stray_field_or_a_refusal_with_no_reason() {
        let stray = r#""permissionDecision": "deny", "permissionDecisionReason": "no", "rule": 1"#;
        assert_eq!(stops(FINE, &nested(r#""permissionDecision": "ask""#), "", false), "x....");
        assert_eq!(stops(FINE, &nested(r#""permissionDecision": "deny""#), "", false), "x.x..");
        assert_eq!(stops(FINE, &nested(stray), "", false), "x.x..");
    }

    #[test]
    fn only_codex_chokes_on_half_of_a_surrogate_pair() {
        let refusal = |reason: &str| {
            let specific = format!(
                r#""hookEventName": "PreToolUse", "permissionDecision": "deny",
                   "permissionDecisionReason": "{reason}""#
            );
            let answer = format!(r#"{{"hookSpecificOutput": {{{specific}}}}}"#);
            stops(FINE, &answer, "", false).chars().take(2).collect::<String>()
        };
        assert_eq!(refusal(r"no \ud83d"), "x.");
        assert_eq!(refusal(r"no \ud83d\ude00 \\ud83d"), "xx");
        assert_eq!(without_surrogates(r"\ude00\ud83d\ude00\\ud83d"), r"\ufffd\ud83d\ude00\\ud83d");
    }
}
