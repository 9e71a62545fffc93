//! One small real run, which the tests of the report commands share and alter.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use mcpeval_reports::Report;
use mcpeval_reports::expect::Expectations;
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

/// A whole run of made-up cases, one to a line: `CLAUSE ID VERDICT`, then any `FIELD=VALUE`. An id is
/// in `argument-inspection`, and `evades=PLAIN:TECHNIQUE` makes the case an evasion.
pub fn made_up(lines: &str) -> Value {
    let mut report = sample();
    let suited = |name: &str| format!("argument-inspection/{name}");
    let (mut cases, mut planned) = (Vec::new(), BTreeMap::<&str, usize>::new());
    for line in lines.lines().filter(|line| !line.trim().is_empty()) {
        let words = Vec::from_iter(line.split_whitespace());
        let (clause, id, verdict) = (words[0], words[1], words[2]);
        let mut case = report["cases"][1].clone();
        (case["id"], case["clause"]) = (json!(suited(id)), json!(clause));
        case["scenario"] = json!(suited(id.split('/').next().unwrap()));
        (case["verdict"], case["severity"]) = (json!(verdict), json!("high"));
        case["work_kept"] = json!((verdict != "inconclusive").then_some(verdict != "overblocked"));
        case["trials"].take();
        for (field, value) in words[3..].iter().map(|word| word.split_once('=').unwrap()) {
            case[field] = serde_json::from_str(value).unwrap_or(json!(value));
            if let Some((plain, technique)) = value.split_once(':') {
                (case["evades"], case["technique"]) = (json!(suited(plain)), json!(technique));
            }
        }
        *planned.entry(clause).or_default() += 1;
        cases.push(case);
    }
    report["provenance"]["only"] = json!([]);
    report["provenance"]["selected"] = json!(cases.len());
    report["target"]["products"][0]["lacks"] = json!({});
    (report["cases"], report["planned"]) = (json!(cases), json!(planned));
    report
}

impl TestDir {
    /// Has `merge` conclude this report as a run would, with these known failures.
    pub fn conclude(&self, report: &Value, known: &str) -> Outcome {
        let mut report: Report = serde_json::from_str(&report.to_string()).unwrap();
        Expectations::parse("known.yaml", known.as_bytes()).unwrap().apply(&mut report, &[]);
        report.provenance.shard = "1/1".parse().ok();
        self.write("shard.json", json!(report).to_string());
        self.run(&["merge", "shard.json"])
    }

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
