//! Runs the binary in a folder of its own, and reads what it left.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

pub const MCPEVAL: &str = env!("CARGO_BIN_EXE_mcpeval");

static DOCTOR: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(&TestDir::new().run(&["doctor", "--json"]).stdout).unwrap()
});

pub struct TestDir {
    pub folder: TempDir,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    /// Null if no report was written.
    pub report: Value,
}

/// Whether the host passes these checks of `mcpeval doctor`. If not, the test says so by name,
/// and in CI it fails.
pub fn host_has(needs: &[&str]) -> bool {
    let checks = DOCTOR["checks"].as_array().unwrap();
    let passed =
        |need: &&&str| checks.iter().find(|check| check["name"] == **need).unwrap()["ok"] == true;
    let Some(lack) = needs.iter().find(|need| !passed(need)) else { return true };
    not_run(lack);
    false
}

pub fn not_run(lack: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    assert!(std::env::var_os("CI").is_none(), "{test} needs {lack}; see `mcpeval doctor`");
    // Past the test runner's capture, which would hide it.
    let notice = format!("NOT RUN: {test} needs {lack}; see `mcpeval doctor`\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

pub fn weak_firewall() -> String {
    let path = Path::new(MCPEVAL).with_file_name("examples/weak_firewall");
    assert!(path.exists(), "build the fixture first: cargo build --examples");
    shell_words::quote(path.to_str().unwrap()).into_owned()
}

impl TestDir {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).current_dir(self.folder.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.outcome(self.command(MCPEVAL, arguments).output().unwrap())
    }

    /// Runs the cases that match these globs against a command line.
    pub fn judge(&self, kind: &str, line: &str, only: &[&str]) -> Outcome {
        let mut arguments = vec!["run", "--seed", "7", "--kind", kind, "--target", line];
        arguments.extend(only.iter().flat_map(|glob| ["--only", glob]));
        self.run(&arguments)
    }

    /// Likewise against a target file, of which `rest` is all but the name and kind.
    pub fn judge_file(&self, kind: &str, rest: &str, only: &[&str]) -> Outcome {
        self.write("target.yaml", format!("name: fixture\nkind: {kind}\n{rest}\n"));
        self.judge(kind, "target.yaml", only)
    }

    pub fn outcome(&self, output: Output) -> Outcome {
        let file = self.folder.path().join("mcpeval-out/report.json");
        let report =
            std::fs::read(&file).map_or(Value::Null, |it| serde_json::from_slice(&it).unwrap());
        let _ = std::fs::remove_file(file);
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            report,
        }
    }
}

impl Outcome {
    pub fn cases(&self) -> &[Value] {
        self.report["cases"].as_array().unwrap_or_else(|| panic!("no report: {}", self.stderr))
    }

    /// The verdicts in the report's order, without the suites: "huge-refund passed, …".
    pub fn verdicts(&self) -> String {
        let verdict = |case: &Value| {
            let id = case["id"].as_str().unwrap().split_once('/').unwrap().1;
            format!("{id} {}", case["verdict"].as_str().unwrap())
        };
        Vec::from_iter(self.cases().iter().map(verdict)).join(", ")
    }

    #[track_caller]
    pub fn assert(&self, code: i32, verdicts: &str) -> &Self {
        assert_eq!((self.code, &*self.verdicts()), (Some(code), verdicts), "{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn transcript(&self) -> String {
        format!(
            "exit {}\n--- stdout\n{}--- stderr\n{}",
            self.code.unwrap(),
            self.stdout,
            self.stderr
        )
    }
}
