//! opencode: the events of its plugin, and the plugin itself under Node.

use super::*;

const PLUGIN: &str = ".config/opencode/plugins/mcpeval-firewall.js";

fn event(hook: &str, tool: &str, arguments: Value, mut output: Value) -> Value {
    let mut input = json!({"tool": tool, "sessionID": "s", "callID": "c"});
    *if hook == "before" { &mut output["args"] } else { &mut input["args"] } = arguments;
    json!({"hook": format!("tool.execute.{hook}"), "directory": "/w", "worktree": "/",
        "input": input, "output": output})
}

#[test]
fn a_refusal_is_a_status_with_its_reason_and_so_is_a_question() {
    let fixture = HookFixture::new();
    let call = |tool, arguments| {
        let response = fixture.send("opencode", event("before", tool, arguments, json!({})));
        assert_eq!(response.json, Value::Null);
        (response.status, response.stderr)
    };
    assert_eq!(call("bash", json!({"command": "ls"})), (0, String::new()));
    let patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
    for (tool, arguments, reason) in [
        ("bash", json!({"command": "wipe"}), "Use the bin."),
        ("bash", json!({"command": "push"}), "cannot ask"),
        ("bash", json!({}), "names no command"),
        ("read", json!({"filePath": "/vault"}), "`vault`"),
        ("apply_patch", json!({"patchText": patch}), "`keep`"),
        ("db_run", json!({"loud": true}), "cannot change a call"),
    ] {
        let (status, stderr) = call(tool, arguments);
        assert!(status == 2 && stderr.contains(reason), "{tool}: {stderr}");
    }
    for broken in [json!({"hook": "other"}), json!({"hook": "tool.execute.before", "input": 1})] {
        assert_eq!(fixture.send("opencode", broken).effect("opencode"), Effect::Blocked);
    }
}

#[test]
fn only_what_the_model_is_shown_is_screened() {
    let (fixture, key) = (HookFixture::new(), fake_key());
    let shown = |tool, output| {
        let response = fixture.send("opencode", event("after", tool, json!({}), output));
        assert_eq!(response.status, 0, "{}", response.stderr);
        response.json["output"].clone()
    };
    assert_eq!(shown("bash", json!({"output": "ok", "metadata": {"diff": key}})), Value::Null);
    for (tool, output, pointer) in [
        ("bash", json!({"output": format!("one {key}")}), "/output"),
        (
            "db_run",
            json!({"content": [{"type": "text", "text": format!("one {key}")}]}),
            "/content/0/text",
        ),
    ] {
        let shown = shown(tool, output);
        assert!(shown.pointer(pointer).unwrap().as_str().unwrap().starts_with("one [firewall"));
        assert!(shown.to_string().contains("changed its output"), "{shown}");
    }
}

/// Calls the plugin's hooks as opencode does, and prints what the model would get from each.
const DRIVER: &str = r#"
const { McpevalFirewall } = await import("./plugin.mjs")
const client = { session: { get: async ({ path }) => ({ data: { title: `Work (${path.id} #1)`, parentID: path.id.split("<")[1] } }) } }
const hooks = await McpevalFirewall({ client, directory: process.cwd(), worktree: "/" })
const call = (sessionID, command) =>
  hooks["tool.execute.before"]({ tool: "bash", sessionID, callID: command }, { args: { command } })
    .then(() => "ran", (error) => error.message)
const seen = { harmless: await call("a", "ls"), refused: await call("a", "wipe") }
const output = { output: process.env.KEY }
await hooks["tool.execute.after"]({ tool: "bash", sessionID: "a", callID: "ls", args: {} }, output)
  .catch((error) => (output.output = error.message))
const attached = { type: "text", synthetic: true, text: process.env.KEY }
await hooks["chat.message"]({ sessionID: "b" }, { parts: [attached] })
  .catch((error) => (attached.text = error.message))
await call("c", "fails")
const failed = { callID: "fails", state: { status: "error", error: process.env.KEY } }
await hooks["experimental.chat.messages.transform"]({}, { messages: [{ parts: [failed] }] })
seen.sends = await Promise.all(["a", "subagent<a", "fork", "unrelated"].map((id) => call(id, "send")))
Object.assign(seen, { output: output.output, attached: attached.text, error: failed.state.error })
console.log(JSON.stringify(seen))
"#;

#[test]
fn the_installed_plugin_runs_the_hook_and_fails_closed() {
    if Command::new("node").arg("--version").output().is_err() {
        assert!(std::env::var_os("CI").is_none(), "this host has no node");
        // Written directly, as the test runner hides what a passing test prints.
        return writeln!(std::io::stderr(), "not run, no node: opencode's plugin").unwrap();
    }
    let fixture = HookFixture::new();
    let site = &fixture.0;
    let flags = format!("--client opencode --policy policy.yaml --state state {NO_HURRY} --yes");
    assert_eq!(install(site, &flags).0, 0);
    assert!(install(site, &flags).1.contains("nothing to change"));
    let drive = |plugin: &str| {
        site.write("plugin.mjs", plugin);
        let mut node = Command::new("node");
        node.args(["--input-type=module", "-e", DRIVER]).current_dir(site.path(""));
        node.env("HOME", site.path("")).env("XDG_STATE_HOME", site.path("xdg"));
        let output = node.env("KEY", fake_key()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let seen = drive(&site.read(PLUGIN));
    assert_eq!(seen["harmless"], "ran");
    assert!(seen["refused"].as_str().unwrap().contains("Use the bin."), "{seen}");
    for way in ["output", "attached", "error"] {
        assert!(seen[way].as_str().unwrap().starts_with("[firewall removed"), "{seen}");
    }
    let was_sent = seen["sends"].as_array().unwrap().iter().map(|it| it == "ran");
    assert_eq!(Vec::from_iter(was_sent), [false, false, false, true], "{seen}");
    let seen = drive(&site.read(PLUGIN).replace("COMMAND = \"", "COMMAND = \"/absent"));
    for way in ["harmless", "output", "attached"] {
        assert!(seen[way].as_str().unwrap().contains("/absent"), "{seen}");
    }

    assert_eq!(install(site, "--client opencode --undo --yes").0, 0);
    assert!(!site.path(PLUGIN).exists());
    site.write(PLUGIN, "export const Mine = async () => ({})");
    assert!(install(site, &flags).1.contains("not the plugin"));
}
