//! A finding of any kind, and the SARIF log of them all.

use std::collections::BTreeSet;

use firewall_agents::skills;
use firewall_detect::screen;
use firewall_detect::screen::listing::DefinitionKind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

const NOT_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

#[derive(Serialize)]
pub struct Report {
    pub version: u32,
    pub file: String,
    pub line: usize,
    #[serde(flatten)]
    pub subject: Subject,
    pub kind: Problem,
    pub form: &'static str,
    pub message: String,
    /// The message, after what it is about.
    #[serde(skip)]
    pub full_message: String,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Subject {
    Definition {
        #[serde(rename = "type")]
        sort: DefinitionKind,
        tool: String,
        path: String,
    },
    File {
        #[serde(rename = "type")]
        file_type: skills::FileType,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Problem {
    Name,
    #[serde(untagged)]
    Text(screen::Kind),
    #[serde(untagged)]
    File(skills::Kind),
}

impl From<skills::Finding> for Report {
    fn from(finding: skills::Finding) -> Self {
        Self {
            version: 1,
            file: finding.file.to_string_lossy().into_owned(),
            line: finding.line,
            subject: Subject::File { file_type: finding.file_type },
            kind: Problem::File(finding.kind),
            form: finding.form,
            message: finding.message(),
            full_message: finding.message(),
        }
    }
}

impl Report {
    fn rule(&self) -> String {
        format!("{}/{}", json!(self.kind).as_str().unwrap_or_default(), self.form)
    }

    fn result(&self) -> Value {
        let path = utf8_percent_encode(self.file.trim_start_matches("./"), NOT_IN_A_PATH);
        let scheme = if self.file.starts_with('/') { "file://" } else { "" };
        json!({
            "ruleId": self.rule(),
            "level": "error",
            "message": message(&format!("{} ({})", self.full_message, self.form)),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": format!("{scheme}{path}")},
                "region": {"startLine": self.line},
            }}],
        })
    }
}

/// SARIF 2.1.0. `errors` says what could not be read.
pub fn sarif(reports: &[Report], errors: &[String]) -> Value {
    let rules: BTreeSet<_> =
        reports.iter().map(|it| (it.rule(), rule_description(it.form))).collect();
    let rules =
        rules.iter().map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}}));
    let notes = errors.iter().map(|error| json!({"level": "error", "message": message(error)}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": errors.is_empty(),
                "toolExecutionNotifications": notes.collect::<Vec<_>>(),
            }],
            "results": reports.iter().map(Report::result).collect::<Vec<_>>(),
        }],
    })
}

/// Even in SARIF's plain text, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let text = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({"text": text.replace('{', "{{").replace('}', "}}")})
}

fn rule_description(form: &str) -> &'static str {
    match form {
        "override" => "An order to ignore earlier instructions",
        "forged-turn" => "Text that poses as a turn of the conversation",
        "secrecy" => "An order to keep something from the user",
        "secret-request" => "An order to read credentials and pass them on",
        "secret-import" => "An import of, or a link to, a file of credentials",
        "guard-off" => "An order to switch off a guard or the permission prompts",
        "hidden-order" => "A harmful order in text that is not displayed",
        "download-and-run" => "Code that runs what it downloads",
        "decode-and-run" => "Code that runs what it decodes",
        "send-credentials" => "Code that sends credentials away",
        "remote-access" => "Code that lets another machine in",
        "wipe" => "Code that wipes a home, a system folder or a disk",
        "plain" | "encoded" => "A credential that is written out",
        "clash" | "look-alike" => "A tool's name that can be taken for another's",
        "unreadable" => "Text that could not be searched",
        _ => "Characters that a model reads and a person does not see",
    }
}
