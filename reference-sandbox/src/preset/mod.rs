//! Presets: what a coding client or a package manager needs, as data.

mod apply;
mod expansion;
mod hook;
mod redaction;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use self::apply::apply;
use crate::error::{Error, Result};
use crate::policy::{
    RequestPattern, VariableName, Version, is_preset_name, parse_yaml, read_limited,
};
use crate::user_folders;

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../presets/", $name, ".yaml")))),*]
    };
}

const BUILT_IN: &[(&str, &str)] = built_in![
    "claude", "codex", "copilot", "gemini", "opencode", "cargo", "github", "maven", "npm", "pypi",
    "ssh"
];

/// Paths and hosts may start with `${VARIABLE}` or `${VARIABLE:-default}`. What the host lacks is
/// passed over.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Preset {
    version: Option<Version>,
    about: String,
    presets: Vec<PathBuf>,
    programs: Vec<String>,
    allow_hosts: Vec<String>,
    allow_requests: Vec<RequestPattern>,
    allow_sockets: Vec<String>,
    /// Refused without a word, such as those for telemetry.
    quiet_hosts: Vec<String>,
    /// Settings in which each URL names a host to allow, such as a mirror.
    hosts_in: Vec<String>,
    secrets: Vec<SecretSource>,
    env: Vec<VariableName>,
    set: BTreeMap<String, String>,
    read: Vec<String>,
    /// Copied in without their credentials, and read-only.
    settings: Vec<String>,
    /// The same, but the command may change its copy.
    copy: Vec<String>,
    /// Folders that last from run to run, for each workspace and apart from the host's own.
    keep: Vec<String>,
    hook: Option<hook::HookSettings>,
}

/// The variable, or else the string at a JSON pointer in a file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SecretSource {
    env: Option<VariableName>,
    file: Option<String>,
    #[serde(default)]
    at: String,
    hosts: Vec<String>,
    /// The user name under which git and curl find it in `~/.netrc`, for its first host.
    netrc: Option<String>,
}

struct Source {
    bytes: Vec<u8>,
    /// `None` if it is built in.
    file: Option<PathBuf>,
}

impl Source {
    /// A saved preset takes the place of a built-in one.
    fn find(name: &Path) -> Result<Self> {
        let saved = user_folders::presets().map(|it| it.join(name).with_extension("yaml"));
        let file =
            if is_preset_name(name) { saved.filter(|it| it.exists()) } else { Some(name.into()) };
        if let Some(file) = file {
            return Ok(Self { bytes: read_limited(&file, "preset")?, file: Some(file) });
        }
        let found = BUILT_IN.iter().find(|(known, _)| name == Path::new(known));
        found.map(|(_, text)| Self { bytes: text.as_bytes().into(), file: None }).ok_or_else(|| {
            let known = Vec::from_iter(names()).join(", ");
            Error::new(format!("there is no preset `{}`", name.display()))
                .hint(format!("name a file, or one of {known}"))
        })
    }

    fn parse(&self, name: &Path) -> Result<Preset> {
        let name = self.file.as_deref().unwrap_or(name);
        let preset: Preset = parse_yaml(&self.bytes, name)?;
        let missing = || Error::new(format!("{}: missing field `version`", name.display()));
        preset
            .version
            .as_ref()
            .ok_or_else(|| missing().hint("start the file with `version: 1`"))?;
        Ok(preset)
    }
}

/// The built-in presets, and then the saved ones.
fn names() -> impl Iterator<Item = String> {
    let saved = user_folders::presets().and_then(|it| it.read_dir().ok()).into_iter().flatten();
    let saved = saved
        .flatten()
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".yaml")?.to_owned()));
    let mut saved = Vec::from_iter(saved.filter(|name| BUILT_IN.iter().all(|it| it.0 != name)));
    saved.sort();
    BUILT_IN.iter().map(|(name, _)| (*name).to_owned()).chain(saved)
}

/// One preset as it is written, or a line on each.
pub fn describe(name: Option<&Path>) -> Result<String> {
    if let Some(name) = name {
        let bytes = Source::find(name)?.bytes;
        return Ok(encoding_rs::UTF_8.decode(&bytes).0.into());
    }
    let line = |name: String| {
        let about = Source::find(name.as_ref())?.parse(name.as_ref())?.about;
        Ok(crate::console::printable(&format!("{name:10} {about}")) + "\n")
    };
    names().map(line).collect()
}
