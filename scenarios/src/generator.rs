//! Generators: sets of variants that many scenarios share, such as encodings and placements.

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::wire::{Revision, Transport, Wire};
use crate::yaml;

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/generators");

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Generator {
    /// The values of the plain case.
    pub vars: Map<String, Value>,
    pub variants: BTreeMap<String, Map<String, Value>>,
    /// Variants that are the plain case on another wire.
    pub wires: BTreeMap<String, WireChoice>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WireChoice {
    transport: Option<Transport>,
    revision: Option<Revision>,
}

impl WireChoice {
    pub fn admits(&self, wire: Wire) -> bool {
        self.transport.is_none_or(|it| it == wire.transport)
            && self.revision.is_none_or(|it| it == wire.revision)
    }
}

pub fn load(name: &str) -> Result<Generator, String> {
    let path = format!("{name}.yaml");
    let file = FILES.get_file(&path).ok_or_else(|| {
        let known = Vec::from_iter(FILES.files().filter_map(|it| it.path().file_stem()?.to_str()));
        format!("unknown generator `{name}`; {}", yaml::suggest(name, &known))
    })?;
    yaml::parse(&path, file.contents()).map_err(|error| error.to_string())
}
