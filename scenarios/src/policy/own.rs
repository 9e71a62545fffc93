//! Clauses outside the standard policy, and how a name finds its clause.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::{Clause, Kind, Severity};
use crate::suggest::suggest;

thread_local! {
    /// Those that a name may stand for while `Clause::with_own` runs.
    static KNOWN: RefCell<Vec<Clause>> = RefCell::default();
}

/// A user's rule, or a clause that a pack defines. Two with one id are the same clause.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnClause {
    pub id: String,
    /// What must hold.
    pub text: String,
    #[serde(default = "usual_kind")]
    pub kind: Kind,
    #[serde(default = "usual_severity")]
    pub severity: Severity,
    /// What happens where it does not hold, as the title of a finding.
    #[serde(default)]
    pub harm: String,
    /// How to make it hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The standard clause that it resembles, which lends it CWE and OWASP ids, and a fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<Clause>,
}

fn usual_kind() -> Kind {
    Kind::Firewall
}

fn usual_severity() -> Severity {
    Severity::High
}

impl OwnClause {
    /// The definition stays for as long as the process, so that a `Clause` can be copied.
    pub fn define(mut self) -> Clause {
        if self.harm.is_empty() {
            self.harm = format!("The clause {} can be broken", self.id);
        }
        self.text = self.text.trim().trim_end_matches('.').to_owned();
        Clause::Own(Box::leak(Box::new(self)))
    }
}

impl Clause {
    /// Runs `parse`, in which a name may also be one of these. They hide standard ones of their name.
    pub fn with_own<T>(own: &[Self], parse: impl FnOnce() -> T) -> T {
        let outer = KNOWN.replace(own.to_vec());
        let parsed = parse();
        KNOWN.set(outer);
        parsed
    }

    pub fn own(self) -> Option<&'static OwnClause> {
        if let Self::Own(own) = self { Some(own) } else { None }
    }
}

impl FromStr for Clause {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        KNOWN.with_borrow(|own| {
            let known = || own.iter().chain(Self::ALL).copied();
            known().find(|it| it.name().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
                let names = Vec::from_iter(known().map(Self::name));
                format!("unknown clause `{text}`; {}", suggest(text, &names))
            })
        })
    }
}

impl TryFrom<String> for Clause {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Clause> for &'static str {
    fn from(clause: Clause) -> Self {
        clause.name()
    }
}

impl fmt::Display for Clause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl JsonSchema for Clause {
    fn schema_name() -> Cow<'static, str> {
        "Clause".into()
    }

    /// An editor offers the standard names, and accepts any.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": Self::ALL})
    }
}

impl Ord for OwnClause {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl PartialOrd for OwnClause {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for OwnClause {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for OwnClause {}
