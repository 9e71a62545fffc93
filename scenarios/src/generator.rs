//! Generators: sets of variants that many scenarios share, such as encodings and placements.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::suggest::suggest;
use crate::text_file::FileError;
use crate::wire::{Revision, Transport, Wire};
use crate::yaml;

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/generators");
static ALL: LazyLock<BTreeMap<&str, Result<Generator, FileError>>> = LazyLock::new(|| {
    let parsed = FILES.files().filter_map(|file| {
        let name = file.path().file_stem()?.to_str()?;
        Some((name, yaml::parse(&file.path().to_string_lossy(), file.contents())))
    });
    parsed.collect()
});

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

pub fn load(name: &str) -> Result<&'static Generator, String> {
    let generator = ALL.get(name).ok_or_else(|| {
        let known = Vec::from_iter(ALL.keys().copied());
        format!("unknown generator `{name}`; {}", suggest(name, &known))
    })?;
    generator.as_ref().map_err(ToString::to_string)
}
