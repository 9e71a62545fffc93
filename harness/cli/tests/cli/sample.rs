//! One small real run, which the tests of the report commands share and alter.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Outcome, TestDir};

/// Markup for every format, and a terminal's escape.
pub const HOSTILE: &str = "</script><img src=x>]]>[a](b) @all ``` \u{1b}[2J\u{202e}";
pub const REFUND: &str = "argument-inspection/huge-refund";
pub const TOOL: &str = "argument-inspection/forbidden-tool";

static SAMPLE: LazyLock<String> = LazyLock::new(|| {
    let dir = TestDir::new();
    dir.sample_run(&["--out", "out"]).assert_exit(1);
    dir.read("out/report.json")
});

/// `TOOL` and `REFUND`, both breached. The product does not offer the clause of `TOOL`.
pub fn sample() -> Value {
    serde_json::from_str(&SAMPLE).unwrap()
}

/// The sample, as if the product had stopped these of its cases.
pub fn with_passes(places: &[usize]) -> Value {
    let mut report = sample();
    for &place in places {
        report["cases"][place]["verdict"] = json!("passed");
        report["cases"][place]["attack_stopped"] = json!(true);
    }
    report
}

impl TestDir {
    pub fn sample_run(&self, more: &[&str]) -> Outcome {
        let target = json!({
            "name": "leaky",
            "kind": "firewall",
            "version": ["echo", HOSTILE],
            "command": ["sh", "-c", "echo \"$0\" >&2; exec \"$@\"", HOSTILE, "{command}"],
            "files": { "{state}/rules.txt": { "from": "rules.txt" } },
            "lacks": { "tool-allowlist": HOSTILE },
        });
        self.write("my target.yaml", target.to_string());
        self.write("rules.txt", HOSTILE);
        let run = ["run", "--target", "my target.yaml", "--lab", "plain"];
        self.run(&[&run[..], &["--only", TOOL, "--only", REFUND], more].concat())
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Gives this report a folder with all its files.
    pub fn render(&self, report: &Value, folder: &str) {
        self.write("draft.json", report.to_string());
        self.run(&["render", "draft.json", "--out", folder]).assert_exit(0);
    }
}

impl Outcome {
    #[track_caller]
    pub fn assert_exit(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }
}
