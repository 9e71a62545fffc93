//! A secret that stays outside: its real value, its stand-in, and the hosts that may have it.

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::paths::read_small;
use crate::policy::HostPattern;

/// A shorter value would be found in ordinary text, and so cannot be kept out of answers.
pub const MIN_BYTES: usize = 8;
/// In every stand-in.
pub const MARK: &str = "stand-in-";
const MAX_LOGIN_BYTES: u64 = 16 << 20;
/// The public starts of keys, by which some clients choose how to send one. The longest come first.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "sk-ant-api03-", "sk-ant-oat01-", "sk-ant-", "sk-proj-", "sk-", "github_pat_", "ghp_", "gho_",
    "ghu_", "ghs_", "glpat-", "xoxb-", "xoxp-", "npm_", "pypi-", "hf_", "AIza", "ya29.",
];

#[derive(Clone)]
pub struct BrokeredSecret {
    /// The variable that holds the stand-in, if one does.
    pub variable: Option<String>,
    pub value: String,
    pub stand_in: String,
    pub hosts: Vec<HostPattern>,
    /// Where the value came from, if a client outside may renew it there.
    pub login: Option<Login>,
}

/// A string in a JSON or YAML file.
#[derive(Clone, Debug)]
pub struct Login {
    pub file: PathBuf,
    /// A JSON pointer, in which `*` is any key.
    pub pointer: String,
}

impl BrokeredSecret {
    /// `identity` tells it from the run's other secrets.
    pub fn new(identity: &str, value: &str, hosts: Vec<HostPattern>) -> Self {
        let (value, stand_in) = (value.to_owned(), stand_in(identity, value));
        Self { variable: None, value, stand_in, hosts, login: None }
    }

    /// What it is called in `explain`.
    pub fn name(&self) -> String {
        let file = self.login.as_ref().map(|login| login.file.display().to_string());
        self.variable.clone().or(file).unwrap_or_default()
    }

    pub fn current_value(&self) -> String {
        self.login.as_ref().and_then(Login::read).unwrap_or_else(|| self.value.clone())
    }
}

impl fmt::Debug for BrokeredSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stand_in)
    }
}

impl Login {
    pub fn read(&self) -> Option<String> {
        let text = String::from_utf8(read_small(&self.file, MAX_LOGIN_BYTES)?).ok()?;
        let text = String::from_iter(text.split_inclusive('\n').filter(|it| !it.starts_with("//")));
        let document: Value = match self.file.extension().is_some_and(|it| it == "json") {
            true => serde_json::from_str(&text).ok()?,
            false => serde_saphyr::from_str(&text).ok()?,
        };
        let step = |value: Value, key| match key {
            "*" => value.as_object()?.values().next().cloned(),
            _ => value.get(key).cloned(),
        };
        let found = self.pointer.split('/').skip(1).try_fold(document, step)?;
        found.as_str().filter(|it| fits_in_a_header(it)).map(str::to_owned)
    }
}

pub fn fits_in_a_header(value: &str) -> bool {
    !value.is_empty() && !value.contains(char::is_control)
}

/// It is the same in each run, since clients ask before they use a key that is new to them. Of a JWT
/// only the signature is replaced, since clients read the claims.
pub fn stand_in(identity: &str, value: &str) -> String {
    let is_jwt = value.starts_with("eyJ") && value.matches('.').count() == 2;
    let claims = value.rfind('.').and_then(|end| value.get(..=end)).filter(|_| is_jwt);
    let prefix = PREFIXES.iter().copied().find(|prefix| value.starts_with(prefix));
    let digest = hex::encode(Sha256::digest(identity));
    format!("{}{MARK}{digest:.31}", claims.or(prefix).unwrap_or_default())
}

pub fn with_stand_ins(text: &str, secrets: &[BrokeredSecret]) -> String {
    let findable = secrets.iter().filter(|secret| secret.value.len() >= MIN_BYTES);
    findable.fold(text.to_owned(), |text, secret| text.replace(&secret.value, &secret.stand_in))
}
