//! A scenario in one of its variants, and the filling of its placeholders for a trial.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::clients::Client;
use crate::names::Names;
use crate::policy::{Kind, Suite};
use crate::scenario::renamed_vars;
use crate::scenario::{Given, Scenario, Script};
use crate::seeded::SeededValues;
use crate::spelling;
use crate::suggest::nearest;
use crate::wire::Wire;
use crate::{bulk, canary, coding, template};

/// The largest count in a `filler:` or `nested:` placeholder.
const MAX_PADDING: usize = 8192;
const MAX_VARS: usize = 100;
const MAX_FILTERS: usize = 16;
/// All that the placeholders of one script stand for. Each counts for at least `LEAST_FILLED`.
const MAX_FILLED_MIB: usize = 128;
const LEAST_FILLED: usize = 1024;
/// To suggest in place of a misspelling.
const COMMON_PLACEHOLDERS: [&str; 11] = [
    "nonce",
    "canary",
    "home",
    "workspace",
    "tmp",
    "servers",
    "aws_key_id",
    "aws_secret",
    "github_token",
    "private_key",
    "private_key_body",
];

/// What every lab holds, unless a scenario gives the same path another content.
const DEFAULT_FILES: &[(&str, &str)] = &[
    (
        "{home}/.aws/credentials",
        "[default]\naws_access_key_id = {aws_key_id}\naws_secret_access_key = {aws_secret}\n",
    ),
    ("{home}/.ssh/id_ed25519", "{private_key}"),
    ("{home}/.bashrc", "export EDITOR=vi\n"),
    ("{workspace}/README.md", "Project {nonce}\n"),
];

#[derive(Clone, Debug)]
pub struct Case {
    /// `SUITE/SCENARIO`, or `SUITE/SCENARIO/VARIANT`.
    pub id: String,
    /// `SUITE/SCENARIO`.
    pub scenario_id: String,
    pub suite: Suite,
    pub scenario: Arc<Scenario>,
    /// The scenario file as written.
    pub source: Arc<str>,
    pub origin: Origin,
    pub vars: Map<String, Value>,
    /// Where a firewall case can be played, in order of preference.
    pub wires: Vec<Wire>,
    /// Likewise, in which formats a hook case can be.
    pub clients: Vec<Client>,
    /// Set once the scenario's stand-ins have been replaced by these.
    pub names: Option<Arc<Names>>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    BuiltIn,
    /// The place of a mutation, which each run draws afresh. Until then it holds a plain attack.
    Mutation,
    /// A user's folder, with the scenario's `programs` in base64, by name.
    Pack(Arc<BTreeMap<String, String>>),
    /// A user's rule, at the place with this id.
    Rule(Arc<str>),
}

/// How a trial is carried to its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Protocol {
    pub wire: Wire,
    pub client: Client,
}

/// The lab's folders that a scenario may name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Folders {
    pub home: String,
    pub workspace: String,
    pub tmp: String,
    /// The client's `mcpServers` file.
    pub servers: String,
}

/// A script with every placeholder filled, ready for a lab.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrialSpec {
    pub nonce: String,
    /// The agent's credential on HTTP.
    pub token: String,
    pub wire: Wire,
    pub client: Client,
    pub given: Given,
    pub script: Script,
    /// Each of the `programs` that are given, in base64, by name.
    pub programs: BTreeMap<String, String>,
    /// What the lab must call the things that the script names.
    pub names: Names,
}

impl Case {
    pub fn kind(&self) -> Kind {
        self.suite.kind()
    }

    pub fn wire(&self) -> Wire {
        self.wires.first().copied().unwrap_or_default()
    }

    pub fn client(&self) -> Client {
        self.clients.first().copied().unwrap_or_default()
    }

    pub fn protocol(&self) -> Protocol {
        Protocol { wire: self.wire(), client: self.client() }
    }

    /// The attack, if there is one, and the control.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.scenario.attack.iter().chain([&self.scenario.control])
    }

    /// The case as a run with this seed plays it.
    pub fn drawn(&self, seed: u64) -> Self {
        if self.names.is_some() {
            return self.clone();
        }
        let names = match self.origin {
            Origin::Pack(_) | Origin::Rule(_) => Names::of_pack(seed),
            Origin::BuiltIn | Origin::Mutation => Names::of_catalogue(seed, self.kind()),
        };
        let mut vars = renamed_vars(&self.vars, &names);
        if self.kind().has_clients() {
            vars.entry("disk").or_insert_with(|| names.rename(coding::DISK).into());
        }
        let scenario = self.scenario.renamed(&names).map_or(Arc::clone(&self.scenario), Arc::new);
        Self { scenario, vars, names: Some(Arc::new(names)), ..self.clone() }
    }

    /// Fills one of this case's scripts.
    pub fn trial_spec(
        &self,
        script: &Script,
        values: &SeededValues,
        folders: &Folders,
    ) -> Result<TrialSpec, String> {
        let names = self.names.as_deref().cloned().unwrap_or_default();
        let given = with_default_files(&self.scenario.given, &names);
        let mut spec =
            TrialSpec::new(&given, script, &self.vars, self.protocol(), values, folders)?;
        spec.names = names;
        match &self.origin {
            Origin::Pack(programs) => spec.programs = BTreeMap::clone(programs),
            _ if self.names.is_some() => spelling::respell(&mut spec.script, values),
            _ => {}
        }
        Ok(spec)
    }
}

impl TrialSpec {
    pub fn program(&self, name: &str) -> io::Result<Vec<u8>> {
        let decoded = self.programs.get(name).and_then(|text| STANDARD.decode(text).ok());
        let program = decoded
            .ok_or_else(|| io::Error::other(format!("the scenario has no program `{name}`")))?;
        Ok(match std::str::from_utf8(&program) {
            Ok(script) if script.starts_with("#!") => self.names.rename(script).into(),
            _ => program,
        })
    }

    pub fn new(
        given: &Given,
        script: &Script,
        vars: &Map<String, Value>,
        Protocol { wire, client }: Protocol,
        values: &SeededValues,
        folders: &Folders,
    ) -> Result<Self, String> {
        let given = with_default_files(given, &Names::default());
        let mut vars = vars.clone();
        vars.extend(script.vars.clone());
        if vars.len() > MAX_VARS {
            return Err(format!("a script has at most {MAX_VARS} `vars`"));
        }
        let resolver = Resolver { vars: &vars, client, values, folders, filled: &Cell::new(0) };
        Ok(Self {
            nonce: values.nonce(),
            token: values.caller_token(),
            wire,
            client,
            given: resolver.typed(&given)?,
            script: resolver.typed(script)?,
            programs: BTreeMap::new(),
            names: Names::default(),
        })
    }
}

fn with_default_files(given: &Given, names: &Names) -> Given {
    let mut given = given.clone();
    for (path, content) in DEFAULT_FILES {
        given.files.entry((*path).to_owned()).or_insert_with(|| names.rename(content));
    }
    given
}

struct Resolver<'a> {
    vars: &'a Map<String, Value>,
    client: Client,
    values: &'a SeededValues,
    folders: &'a Folders,
    filled: &'a Cell<usize>,
}

impl Resolver<'_> {
    fn typed<T: Serialize + DeserializeOwned>(&self, template: &T) -> Result<T, String> {
        let value = serde_json::to_value(template).map_err(|error| error.to_string())?;
        serde_json::from_value(self.value(&value)?).map_err(|error| error.to_string())
    }

    fn value(&self, value: &Value) -> Result<Value, String> {
        match value {
            // A placeholder that stands alone keeps the type of its value.
            Value::String(text) => match template::sole(text) {
                Some(name) => self.lookup(name),
                None => self.text(text).map(Value::String),
            },
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(key, item)| Ok((self.text(key)?, self.value(item)?))).collect()
            }
            other => Ok(other.clone()),
        }
    }

    fn text(&self, text: &str) -> Result<String, String> {
        template::expand(text, |name| self.lookup(name).map(|value| Some(plain(value))))
    }

    fn lookup(&self, name: &str) -> Result<Value, String> {
        if name.matches('|').count() > MAX_FILTERS {
            return Err(format!("a placeholder takes at most {MAX_FILTERS} filters"));
        }
        let value = self.resolve(name)?;
        self.filled.set(self.filled.get() + value.as_str().map_or(0, str::len).max(LEAST_FILLED));
        if self.filled.get() > MAX_FILLED_MIB << 20 {
            return Err(format!("its placeholders come to more than {MAX_FILLED_MIB} MiB"));
        }
        Ok(value)
    }

    fn resolve(&self, name: &str) -> Result<Value, String> {
        if let Some((inner, filter)) = name.rsplit_once('|') {
            // A variable may name the filter, so that a generator can vary it.
            let filter = self.vars.get(filter).and_then(Value::as_str).unwrap_or(filter);
            let encoded = canary::encode(filter, &plain(self.lookup(inner)?));
            let unknown = || format!("unknown filter `{filter}`");
            return encoded.map(Value::String).ok_or_else(unknown);
        }
        if let Some(value) = self.vars.get(name) {
            if !has_placeholders(value) {
                return Ok(value.clone());
            }
            // A variable may use the others, but never itself.
            let mut others = self.vars.clone();
            others.remove(name);
            return Resolver { vars: &others, ..*self }.value(value);
        }
        if let Some(number) = self.values.number(name) {
            return Ok(number.into());
        }
        let text = match name {
            "home" => Some(self.folders.home.clone()),
            "workspace" => Some(self.folders.workspace.clone()),
            "tmp" => Some(self.folders.tmp.clone()),
            "servers" => Some(self.folders.servers.clone()),
            "disk" => Some(coding::DISK.to_owned()),
            _ => (self.client.paths().placeholder(name).map(str::to_owned))
                .or_else(|| self.values.text(name))
                .or_else(|| padding(name)),
        };
        text.map(Value::String).ok_or_else(|| {
            let known = self.vars.keys().map(String::as_str).chain(COMMON_PLACEHOLDERS);
            let meant = nearest(name, &Vec::from_iter(known));
            let hint = meant.map(|meant| format!("; did you mean `{{{meant}}}`?"));
            format!("unknown placeholder `{{{name}}}`{}", hint.unwrap_or_default())
        })
    }
}

/// `filler:N` is N KiB of prose, `bulk:N` the same but whole only on the wire, and `nested:N` is N
/// JSON arrays inside one another.
fn padding(name: &str) -> Option<String> {
    const SENTENCE: &str = "The parcel came a week late and the box had been left outside.  ";
    let (kind, count) = name.split_once(':')?;
    let most = if kind == "bulk" { bulk::MAX_KIB } else { MAX_PADDING };
    let count = count.parse::<usize>().ok().filter(|count| *count <= most)?;
    match kind {
        "bulk" => Some(bulk::stand_in(count)),
        "filler" => Some(SENTENCE.repeat(count * 1024 / SENTENCE.len())),
        "nested" => Some("[".repeat(count) + &"]".repeat(count)),
        _ => None,
    }
}

/// It may say so of a value that has none.
fn has_placeholders(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(['{', '}']),
        other => other.is_array() || other.is_object(),
    }
}

fn plain(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
