//! The output screen: finds injected instructions, hidden characters and credentials in what a
//! server sends. It does no I/O, and takes time in proportion to its input.
//!
//! Scanning prose is a tripwire. An attacker who knows the forms can word around them.

mod blob;
mod document;
mod expansion;
mod field_type;
mod hidden;
mod instruction_forms;
mod instructions;
pub mod listing;
pub mod marker;
pub mod names;
mod normalise;
mod report;
pub mod search;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeSet;

use bytes::Bytes;
use firewall_wire::json::MAX_DEPTH;
use firewall_wire::syntax::{Mode, Parser};
use firewall_wire::{Fault, utf8};
use serde::{Deserialize, Serialize};

use self::field_type::FieldType;

/// How many findings are reported for one message. All are acted on.
pub const MAX_FINDINGS: usize = 100;
/// A message that needs more edits than this is blocked.
const MAX_EDITS: usize = 100_000;
/// A redaction can uncover another finding. A message that still has one after this is blocked.
const MAX_ROUNDS: usize = 4;
/// How many forms of finding a summary names.
const MAX_FORMS: usize = 6;

/// What to do about each kind of finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub instructions: Action,
    pub hidden: Action,
    pub credentials: Action,
}

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Allow,
    /// Keep the text, and annotate it. Hidden characters are spelled out.
    Mark,
    #[default]
    Redact,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Instructions,
    Hidden,
    Credentials,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Screened {
    Clean,
    Changed { frame: Bytes, found: Vec<Finding> },
    Blocked { found: Vec<Finding> },
}

/// Says what was found and where, and never quotes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub form: &'static str,
    /// Such as `result.content[0].text`. A key that is not plainly harmless is shown as `?`.
    pub path: String,
    /// Where the string begins, in bytes, in the JSON as it stood when this was found.
    #[serde(skip)]
    pub offset: usize,
}

/// Screens one JSON-RPC message from a server.
pub fn message(frame: &Bytes, rules: Rules) -> Result<Screened, Fault> {
    utf8(frame)?;
    let mut frame = frame.clone();
    let mut found = Vec::new();
    // Annotations go in last, because annotated text would be found again in every round.
    let mut stage = rules.only(|action| action > Action::Mark);
    let annotating = rules.only(|action| action == Action::Mark);
    for _ in 0..=MAX_ROUNDS {
        let report = document::scan(&frame, FieldType::Message, stage)?;
        found.extend(report.findings(&frame)?.into_iter().take(MAX_FINDINGS - found.len()));
        if report.blocks() {
            break;
        }
        let edited = report.edited(&frame);
        let settled = edited.is_none();
        frame = edited.map_or(frame, Bytes::from);
        if stage == annotating || settled && annotating == Rules::NONE {
            return Ok(if found.is_empty() {
                Screened::Clean
            } else {
                Screened::Changed { frame, found }
            });
        }
        if settled {
            stage = annotating;
        }
    }
    Ok(Screened::Blocked { found })
}

/// The parts of a plain text that screening would edit.
pub fn edited_parts(text: &[u8], rules: Rules) -> impl Iterator<Item = &[u8]> {
    let spans = text::spans(text, text::Scope::Content, rules).into_iter();
    spans.filter_map(|span| text.get(span.range))
}

/// Every finding in the definition of one tool, prompt or resource.
pub fn definition(json: &str) -> Result<Vec<Finding>, Fault> {
    document::scan(json.as_bytes(), FieldType::Definition, Rules::default())?
        .findings(json.as_bytes())
}

/// Describes the findings by kind and form. Paths are left out, because the server wrote their
/// keys.
pub fn summary(found: &[Finding]) -> Vec<String> {
    let forms: BTreeSet<_> = found.iter().map(|finding| (finding.kind, finding.form)).collect();
    forms.into_iter().take(MAX_FORMS).map(|(kind, form)| format!("{kind} ({form})")).collect()
}

/// It is lenient, so that almost-JSON inside a string still has its escapes decoded and screened.
fn parser(json: &[u8]) -> Parser<'_> {
    Parser::new(json, Mode::Lenient).with_max_depth(MAX_DEPTH)
}

impl Rules {
    const NONE: Self =
        Self { instructions: Action::Allow, hidden: Action::Allow, credentials: Action::Allow };

    pub fn action(self, kind: Kind) -> Action {
        match kind {
            Kind::Instructions => self.instructions,
            Kind::Hidden => self.hidden,
            Kind::Credentials => self.credentials,
        }
    }

    fn only(self, keep: impl Fn(Action) -> bool) -> Self {
        let kept = |action| if keep(action) { action } else { Action::Allow };
        Self {
            instructions: kept(self.instructions),
            hidden: kept(self.hidden),
            credentials: kept(self.credentials),
        }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Instructions => "planted instructions",
            Self::Hidden => "hidden characters",
            Self::Credentials => "a credential",
        })
    }
}
