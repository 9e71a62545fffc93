//! `status`, and what `install --hook` says of the same things.

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use sha2::{Digest, Sha256};

use super::*;

/// A home with a repository in `shop`, and the variables that every command gets.
struct Host(Site, Vec<(&'static str, String)>);

impl Host {
    fn new() -> Self {
        let site = Site::new();
        for folder in ["shop/.git", "shop/src"] {
            std::fs::create_dir_all(site.path(folder)).unwrap();
        }
        Self(site, vec![("GEMINI_CLI_TRUST_WORKSPACE", "true".into())])
    }

    fn run(&self, folder: &str, words: &str) -> (i32, String) {
        let mut command = isolated(&self.0, words);
        let output =
            command.current_dir(self.0.path(folder)).envs(self.1.clone()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), printed)
    }

    fn install(&self, flags: &str) -> String {
        let (status, printed) = self.run("shop", &format!("install --hook --yes --client {flags}"));
        assert_eq!(status, 0, "{printed}");
        printed
    }

    /// An empty `reason` means that the client runs the hook.
    #[track_caller]
    fn expect(&self, folder: &str, client: &str, reason: &str) {
        let (status, printed) = self.run(folder, &format!("status --client {client}"));
        assert!(status == i32::from(!reason.is_empty()) && printed.contains(reason), "{printed}");
    }

    fn shop(&self) -> String {
        self.0.path("shop").canonicalize().unwrap().display().to_string()
    }

    /// What Codex saves when its user has reviewed the hooks in this file.
    fn codex_trust(&self, file: &str) -> String {
        let hooks: Value = serde_json::from_str(&self.0.read(file)).unwrap();
        let command = &hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
        let entry = |event| {
            let hook =
                format!(r#"{{"async":false,"command":{command},"timeout":13,"type":"command"}}"#);
            let digest = Sha256::digest(format!(r#"{{"event_name":"{event}","hooks":[{hook}]}}"#));
            let path = self.0.path(file).canonicalize().unwrap();
            let key = format!("{}:{event}:0:0", path.display());
            format!("[hooks.state.\"{key}\"]\ntrusted_hash = \"sha256:{}\"\n", hex::encode(digest))
        };
        ["pre_tool_use", "post_tool_use", "user_prompt_submit", "session_start"].map(entry).concat()
    }
}

#[test]
fn each_client_runs_the_hook_once_it_is_installed_in_a_fresh_home() {
    for client in ["claude", "cursor", "gemini", "copilot", "vscode", "opencode"] {
        let host = Host::new();
        host.expect("shop", client, "not installed");
        assert!(!host.install(client).contains("warning"), "{client}");
        host.expect("shop/src", client, "");
        let (status, printed) = host.run("shop", "status --json");
        let report: Value = serde_json::from_str(&printed).unwrap();
        let entry = report["clients"].as_array().unwrap().iter().find(|it| it["client"] == client);
        assert!(status == 0 && entry.unwrap()["state"] == "runs", "{printed}");
    }
}

#[test]
fn a_setting_or_a_variable_that_switches_hooks_off_is_named() {
    let all_off = r#"{"disableAllHooks": true}"#;
    for (client, file, text, reason) in [
        ("claude", "shop/.claude/settings.json", all_off, "`disableAllHooks` in"),
        ("copilot", "shop/.github/copilot/settings.json", all_off, "`disableAllHooks` in"),
        ("copilot", ".copilot/settings.json", r#"{"disabledHooks": ["a1"]}"#, "may keep events"),
        (
            "gemini",
            "shop/.gemini/settings.json",
            r#"{"hooksConfig": {"enabled": false}}"#,
            ".enabled`",
        ),
        (
            "gemini",
            "shop/.gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["mcpeval"]}}"#,
            ".disabled`",
        ),
        ("vscode", "shop/.vscode/settings.json", r#"{"chat.useHooks": false}"#, "`chat.useHooks`"),
    ] {
        let host = Host::new();
        save(&host.0, file, text);
        assert!(host.install(client).contains("warning"), "{file}");
        host.expect("shop", client, reason);
    }
    let mut host = Host::new();
    host.install("claude");
    save(&host.0, "shop/.claude/settings.json", all_off);
    save(&host.0, "shop/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    host.expect("shop", "claude", "");
    host.install("opencode");
    for (client, variable) in [("claude", "CLAUDE_CODE_SAFE_MODE"), ("opencode", "OPENCODE_PURE")] {
        host.1.push((variable, "1".into()));
        host.expect("shop", client, variable);
    }
}

#[test]
fn a_projects_hook_is_missed_in_a_subfolder_or_an_untrusted_folder() {
    let mut host = Host::new();
    for client in ["claude", "gemini"] {
        assert!(host.install(&format!("{client} --project")).contains("in a subfolder"));
        host.expect("shop", client, "");
        host.expect("shop/src", client, "only in the folder where it is started");
    }
    host.install("opencode --project");
    host.expect("shop/src", "opencode", "");

    assert!(host.install("copilot --project").contains("does not trust this folder"));
    save(&host.0, ".copilot/config.json", &json!({"trustedFolders": [host.shop()]}).to_string());
    host.expect("shop/src", "copilot", "");

    host.1.clear();
    host.install("gemini");
    host.expect("shop", "gemini", "does not trust this folder");
    let rules =
        json!({host.shop(): "TRUST_FOLDER", format!("{}/src", host.shop()): "DO_NOT_TRUST"});
    save(&host.0, ".gemini/trustedFolders.json", &rules.to_string());
    host.expect("shop", "gemini", "");
    host.expect("shop/src", "gemini", "does not trust this folder");
}

#[test]
fn codex_runs_only_a_hook_that_it_trusts_as_it_is_now() {
    let host = Host::new();
    assert!(host.install("codex --project").contains("does not trust this project"));
    let project = format!("[projects.\"{}\"]\ntrust_level = \"trusted\"\n", host.shop());
    save(&host.0, ".codex/config.toml", &project);
    host.expect("shop", "codex", "until you trust it");
    save(&host.0, ".codex/config.toml", &(project + &host.codex_trust("shop/.codex/hooks.json")));
    host.expect("shop/src", "codex", "");
    save(&host.0, "shop/src/.codex/config.toml", "features.hooks = false");
    host.expect("shop/src", "codex", "`features.hooks` in");
    host.expect("shop", "codex", "");
    assert!(host.install("codex --project --deadline-ms 9000").contains("until you trust it"));
}

#[test]
fn a_missing_program_or_policy_or_event_is_named() {
    let host = Host::new();
    host.0.write("shop/mine.yaml", "extends: coding");
    host.install("claude --policy mine.yaml");
    let (file, program) = (".claude/settings.json", env!("CARGO_BIN_EXE_mcpeval-firewall"));
    let installed = host.0.read(file);
    for (old, new, reason) in [
        (program, "/absent/mcpeval-firewall", "/absent/mcpeval-firewall is missing"),
        ("mine.yaml", "gone.yaml", "gone.yaml is missing"),
        ("PreSkillShellCommand", "Stop", "no entry for PreSkillShellCommand"),
        (r#"{"hooks": [{"#, r#"{"matcher": "Bash", "hooks": [{"#, "a `matcher` hides"),
        ("]", "", "this is not JSON"),
    ] {
        host.0.write(file, &installed.replace(old, new));
        host.expect("shop", "claude", reason);
    }
}

#[test]
fn managed_settings_override_a_repository() {
    let mut host = Host::new();
    let file = host.0.path("system/settings.json");
    host.1.push(("GEMINI_CLI_SYSTEM_SETTINGS_PATH", file.display().to_string()));
    save(&host.0, "shop/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    host.install("gemini --managed");
    let settings: Value = serde_json::from_str(&host.0.read("system/settings.json")).unwrap();
    assert!(
        settings["hooksConfig"]["enabled"] == true && settings["hooks"]["BeforeTool"].is_array()
    );
    let is_roots = file.metadata().unwrap().uid() == 0;
    host.expect("shop", "gemini", if is_roots { "" } else { "unless root owns it" });
    std::fs::set_permissions(&file, PermissionsExt::from_mode(0o666)).unwrap();
    host.expect("shop", "gemini", "unless root owns it");
    host.install("gemini --managed --undo");
    host.expect("shop", "gemini", "not installed");

    for (client, file) in [
        ("claude", "/etc/claude-code/managed-settings.json"),
        ("codex", "/etc/codex/hooks.json"),
        ("copilot", "/etc/github-copilot/policy.d/mcpeval-firewall.json"),
    ] {
        assert!(host.install(&format!("{client} --managed --dry-run")).contains(file));
    }
    let refused = host.run("shop", "install --hook --client opencode --managed");
    assert!(refused.0 == 2 && refused.1.contains("no managed hooks"));
}
