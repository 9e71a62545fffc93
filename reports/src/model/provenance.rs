//! What a run was made from: enough to repeat it, and to tell whether two runs belong together.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::HostReport;

const MAX_SHARDS: usize = 1000;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// In UTC, as in RFC 3339.
    pub started: String,
    /// The run drew its seed itself. After a merge, every shard did.
    pub seed_drawn: bool,
    pub catalogue: Catalogue,
    /// The file of `--rules`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rules: Option<Source>,
    /// The globs of `--only`.
    pub only: Vec<String>,
    /// The globs of `--skip`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip: Vec<String>,
    /// The names of `--clause`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clauses: Vec<String>,
    /// How many cases were selected, over all shards.
    pub selected: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The shards that were merged into this report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    /// The words of the command that makes the whole run again, on a fresh seed.
    pub rerun: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Catalogue {
    /// The SHA-256 of every case, selected or not.
    pub digest: String,
    pub built_in: bool,
}

/// Counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Shard {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub shard: Shard,
    pub seed: u64,
    pub host: HostReport,
    pub abilities: Vec<Ability>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Ability {
    pub name: String,
    pub ok: bool,
    pub found: String,
}

/// How a product was set up.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Config {
    /// The SHA-256 of the product's name, the text of its target file, and `files`.
    pub digest: String,
    /// Null for a command line, which is the product's name.
    pub target_file: Option<Source>,
    /// What the lab wrote for it, by path. Placeholders stay, since each trial has its own folders.
    pub files: BTreeMap<String, String>,
}

/// The code that was tested.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Program {
    /// The SHA-256 of `files`.
    pub digest: String,
    /// The SHA-256 of each file that its commands name, by the file's name. A name that ends in `/` is
    /// a folder of packages, and has one digest for all that is in it.
    pub files: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub path: String,
    pub text: String,
}

/// In hex.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl Config {
    pub fn new(name: &str, target_file: Option<Source>, files: BTreeMap<String, String>) -> Self {
        let text = target_file.as_ref().map(|file| &file.text);
        let digest = sha256(serde_json::json!([name, text, files]).to_string());
        Self { digest, target_file, files }
    }
}

impl Program {
    pub fn new(files: BTreeMap<String, String>) -> Self {
        Self { digest: sha256(serde_json::json!(files).to_string()), files }
    }
}

impl Shard {
    /// Its share. Dealt out in turn, so that the slow cases of one suite are spread.
    pub fn take<T>(self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.index - 1).step_by(self.count).collect()
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) && count <= MAX_SHARDS => {
                Ok(Self { index, count })
            }
            _ => Err(format!("a shard is I/N, with I from 1 to N and N at most {MAX_SHARDS}")),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
