//! Scenarios from outside the binary: a folder of `SUITE/NAME.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::json;

use crate::case::{Case, Origin};
use crate::policy::{Clause, OwnClause, Suite};
use crate::text_file::{self, FileError};
use crate::yaml;
use crate::{catalogue, soundness};

const MAX_ENTRIES: usize = 100_000;
/// All the programs of one scenario.
const MAX_PROGRAM_BYTES: u64 = 32 << 20;

/// The file at the top of a pack that defines its own clauses.
const CLAUSES: &str = "clauses.yaml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Clauses {
    #[serde(default, rename = "schema")]
    _schema: yaml::Schema,
    clauses: Vec<OwnClause>,
}

/// The built-in cases, and those of each pack.
pub fn load_with_catalogue(packs: &[PathBuf]) -> Result<Vec<Case>, FileError> {
    add(catalogue::load()?, packs, &[])
}

/// Adds the cases of each pack. They may test these `rules` of a user.
pub fn add(
    mut cases: Vec<Case>,
    packs: &[PathBuf],
    rules: &[Clause],
) -> Result<Vec<Case>, FileError> {
    let mut taken = ids(&cases);
    let mut seen = BTreeSet::new();
    for pack in packs.iter().filter(|it| seen.insert(it.canonicalize().unwrap_or(it.into()))) {
        for file in files(pack)? {
            cases.extend(read(&file, &mut taken, rules)?);
        }
    }
    let is_own = |it: &&Case| matches!(it.origin, Origin::Pack(_)) && it.id == it.scenario_id;
    let mut first_definitions = BTreeMap::new();
    for Case { scenario, .. } in &cases {
        first_definitions.entry(scenario.clause).or_insert(scenario.clause.own());
    }
    for case in cases.iter().filter(is_own) {
        let wrong =
            |cause| FileError::new(&format!("{}.yaml", case.id), cause).within(&case.source);
        soundness::check_references(case, &cases).map_err(wrong)?;
        let clause = case.scenario.clause;
        if json!(first_definitions.get(&clause)) != json!(clause.own()) {
            return Err(wrong(format!("two packs define `{clause}` differently; rename one")));
        }
    }
    catalogue::sort(&mut cases);
    Ok(cases)
}

/// The ids of their scenarios, in lower case.
pub fn ids(cases: &[Case]) -> BTreeSet<String> {
    cases.iter().map(|case| case.scenario_id.to_lowercase()).collect()
}

/// The scenario files of a pack, or of one suite's folder in it. There is at least one.
pub fn files(pack: &Path) -> Result<Vec<PathBuf>, FileError> {
    let top = entries(pack)?;
    let mut all = top.clone();
    for folder in top.iter().filter(|entry| entry.is_dir()) {
        // A folder of something else need not be readable.
        let is_suite = suite_named_by(folder).is_ok();
        all.extend(entries(folder).or_else(|it| if is_suite { Err(it) } else { Ok(Vec::new()) })?);
    }
    // One in the wrong folder is kept, so that it is an error and not left out in silence.
    all.retain(|file| has_yaml_ending(file) && is_scenario(file));
    if all.is_empty() {
        return Err(fault(pack, "there is no SUITE/NAME.yaml in it; see `mcpeval new scenario`"));
    }
    Ok(all)
}

/// Whether it lies where a scenario does, or has a scenario's keys.
pub fn is_scenario(file: &Path) -> bool {
    let has_keys = |text: String| {
        ["clause:", "control:"].iter().any(|key| text.lines().any(|line| line.starts_with(key)))
    };
    suite_of(file).is_ok() && !file.is_dir() || text(file).is_ok_and(has_keys)
}

/// The cases of one file. Its id joins those that are `taken`, and must not be among them.
pub fn read(
    file: &Path,
    taken: &mut BTreeSet<String>,
    rules: &[Clause],
) -> Result<Vec<Case>, FileError> {
    let source = text(file)?;
    let id = id(file).map_err(|cause| fault(file, cause))?;
    if !taken.insert(id.to_lowercase()) {
        return Err(fault(file, format!("there is a scenario `{id}` already; rename this file")));
    }
    let known = [rules, &own_clauses(&folder_of(file).join("..").join(CLAUSES))?].concat();
    let mut cases =
        Clause::with_own(&known, || catalogue::expand(&file.to_string_lossy(), &id, &source))?;
    let names = cases.iter().take(1).flat_map(|case| case.scenario.given.programs.values());
    let programs = programs(file, names).map_err(|cause| fault(file, cause).within(&source))?;
    let origin = Origin::Pack(Arc::new(programs));
    cases.iter_mut().for_each(|case| case.origin = origin.clone());
    Ok(cases)
}

/// None, if there is no such file.
fn own_clauses(file: &Path) -> Result<Vec<Clause>, FileError> {
    let Ok(file) = file.canonicalize() else { return Ok(Vec::new()) };
    let source = text(&file)?;
    let Clauses { clauses, .. } = yaml::parse(&file.to_string_lossy(), source.as_bytes())?;
    let mut ids = BTreeSet::from_iter(Clause::ALL.iter().map(|it| it.name().to_owned()));
    for OwnClause { id, .. } in &clauses {
        let wrong = |cause| fault(&file, cause).within(&source);
        soundness::check_name(id).map_err(wrong)?;
        if !ids.insert(id.to_lowercase()) {
            return Err(wrong(format!("there is a clause `{id}` already; choose another id")));
        }
    }
    Ok(clauses.into_iter().map(OwnClause::define).collect())
}

pub fn has_yaml_ending(file: &Path) -> bool {
    file.extension().is_some_and(|it| ["yaml", "yml"].iter().any(|to| it.eq_ignore_ascii_case(to)))
}

/// `SUITE/NAME`.
pub fn id(file: &Path) -> Result<String, String> {
    let name = file.file_stem().unwrap_or_default().to_string_lossy();
    soundness::check_name(&name)?;
    Ok(format!("{}/{name}", suite_of(file)?))
}

pub fn suite_of(file: &Path) -> Result<Suite, String> {
    suite_named_by(folder_of(file))
        .map_err(|cause| format!("a scenario lies in a folder named for its suite: {cause}"))
}

fn suite_named_by(folder: &Path) -> Result<Suite, String> {
    let real = folder.canonicalize().unwrap_or_default();
    folder.file_name().or(real.file_name()).unwrap_or_default().to_string_lossy().parse()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn programs<'a>(
    scenario: &Path,
    names: impl Iterator<Item = &'a String>,
) -> Result<BTreeMap<String, String>, String> {
    let folder = folder_of(scenario).canonicalize().map_err(|error| error.to_string())?;
    let (mut programs, mut room) = (BTreeMap::new(), MAX_PROGRAM_BYTES);
    for name in names {
        let unreadable = |error| format!("cannot read the program `{name}`: {error}");
        let real = folder.join(name).canonicalize().map_err(unreadable)?;
        // Otherwise a stranger's pack could carry the user's own files into a report.
        if !real.starts_with(&folder) {
            return Err(format!("the program `{name}` must lie in the scenario's folder"));
        }
        let mut program = bytes(&real, room).map_err(unreadable)?;
        room -= program.len() as u64;
        if let Some(script) =
            text_file::decode(name, &program).ok().filter(|it| it.starts_with("#!"))
        {
            program = script.into();
        }
        programs.insert(name.clone(), STANDARD.encode(program));
    }
    Ok(programs)
}

/// Sorted, without the hidden ones.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let list = || -> io::Result<Vec<PathBuf>> {
        fs::read_dir(folder)?.take(MAX_ENTRIES + 1).map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths = list().map_err(|error| fault(folder, format!("cannot list it: {error}")))?;
    if paths.len() > MAX_ENTRIES {
        return Err(fault(folder, format!("it has more than {MAX_ENTRIES} entries")));
    }
    paths.retain(|it| !it.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    paths.sort();
    Ok(paths)
}

fn text(file: &Path) -> Result<String, FileError> {
    let unreadable = |error| fault(file, format!("cannot read it: {error}"));
    text_file::decode(
        &file.to_string_lossy(),
        &bytes(file, text_file::MAX_BYTES).map_err(unreadable)?,
    )
}

fn bytes(file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(file)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} KiB", limit >> 10)));
    }
    Ok(bytes)
}

fn fault(path: &Path, cause: impl Into<String>) -> FileError {
    FileError::new(&path.to_string_lossy(), cause)
}
