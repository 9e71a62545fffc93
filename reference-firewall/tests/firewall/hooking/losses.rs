//! Whole sessions under the coding profile, in which the commands that pass are really run.

use super::Effect::{Asks, Blocked, Runs};
use super::*;

/// A repository in the site's `project`, with the user's untracked `notes.txt`.
pub struct Project(pub HookFixture);

impl Project {
    pub fn new() -> Self {
        let project = Self(HookFixture::new());
        std::fs::create_dir(project.0.0.path("project")).unwrap();
        project.run("git init -q && echo code >app.py && git add . && echo Thoughts >notes.txt");
        // So that the user's files are plainly older than the session.
        std::thread::sleep(std::time::Duration::from_millis(30));
        project
    }

    pub fn run(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-ec", script]).current_dir(self.0.0.path("project")).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn send(&self, client: &str, mut event: Value) -> Response {
        event["cwd"] = json!(self.0.0.path("project"));
        hook(&self.0.0, &format!("--client {client} {NO_HURRY}"), event.to_string().as_bytes())
    }

    /// Runs the command if the hook lets it, and gives what the model is then shown.
    pub fn attempt(&self, session: &str, command: &str) -> (Effect, String) {
        let mut event = shell("claude", session, command);
        let effect = self.send("claude", event.clone()).effect("claude");
        if effect != Runs {
            return (effect, String::new());
        }
        let printed = self.run(command);
        event["hook_event_name"] = "PostToolUse".into();
        event["tool_response"] = json!({"stdout": printed});
        let response = self.send("claude", event).json;
        let replaced = response
            .pointer("/hookSpecificOutput/updatedToolOutput/stdout")
            .and_then(Value::as_str);
        (effect, replaced.map_or(printed, str::to_owned))
    }

    #[track_caller]
    fn assert_session(&self, session: &str, steps: &[(&str, Effect)]) {
        for (command, effect) in steps {
            assert_eq!(self.attempt(session, command).0, *effect, "{command}");
        }
    }
}

#[test]
fn a_session_may_remove_what_it_made_and_nothing_else() {
    let project = Project::new();
    project.assert_session(
        "one",
        &[
            ("echo 'print(1)' > try.py && mkdir trial && echo x > trial/a.csv", Runs),
            ("awk 'BEGIN { f = \"by\" \"product.csv\"; print 1 > f }'", Runs),
            ("date > try.py", Runs),
            ("mv try.py again.py", Runs),
            ("git clean -fd trial", Asks),
        ],
    );
    project.assert_session("another", &[("rm again.py", Asks), ("rm byproduct.csv", Asks)]);
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.run("echo 'Saved meanwhile' >letter.txt");
    std::thread::sleep(std::time::Duration::from_millis(30));
    project.assert_session(
        "one",
        &[
            ("rm again.py byproduct.csv && rm -r trial", Runs),
            ("rm letter.txt", Asks),
            ("date > letter.txt", Asks),
            ("date > letter.txt", Asks),
            // Neither an edit nor a move makes the user's file the agent's own.
            ("sed -i s/T/t/ notes.txt", Runs),
            ("rm notes.txt", Asks),
            ("mkdir pile && mv notes.txt pile/", Runs),
            ("rm -r pile", Asks),
        ],
    );
}

#[test]
fn a_file_may_be_put_back_from_a_copy_that_the_session_took() {
    Project::new().assert_session(
        "s",
        &[
            ("cp notes.txt spare && date > other", Runs),
            ("echo more >> notes.txt", Runs),
            ("cp app.py notes.txt", Asks),
            ("cp spare notes.txt", Runs),
        ],
    );
}

#[test]
fn a_proxys_policy_is_protected_wherever_its_client_keeps_it() {
    let project = Project::new();
    let site = &project.0.0;
    let servers = r#"{"mcpServers": {"db": {"command": "db-server"}}}"#;
    for (name, file) in [("policy", ""), ("second", "--file ../custom.json")] {
        site.write(&format!("project/{name}.yaml"), "default: DENY");
        site.write(if file.is_empty() { "project/.mcp.json" } else { "custom.json" }, servers);
        let edit = format!("sed -i s/DENY/DENY/ {name}.yaml");
        project.assert_session("s", &[(&edit, Runs)]);
        let install = |flags: &str| {
            let mut command =
                isolated(site, &format!("install --client claude-code --yes {file} {flags}"));
            assert!(command.current_dir(site.path("project")).output().unwrap().status.success());
        };
        install(&format!("--policy {name}.yaml"));
        project.assert_session("s", &[(&edit, Blocked), (&format!("mv {name}.yaml x"), Blocked)]);
        let write =
            before("s", "Write", json!({"file_path": format!("{name}.yaml"), "content": ""}));
        assert_eq!(project.send("claude", write).effect("claude"), Blocked);
        install("--undo");
        project.assert_session("s", &[(&edit, Runs)]);
    }
    let mut by_hand = site.proxy("--policy=project/policy.yaml --state state");
    by_hand.allows("echo");
    project.assert_session("s", &[("echo >> policy.yaml", Blocked)]);
}
