//! Reads and writes a report's folder, and the other files of the report commands.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use mcpeval_engine::commands::recheck;
use mcpeval_reports::expect::Expectations;
use mcpeval_reports::{Report, SCHEMA, Summary, render};
use mcpeval_scenarios::{catalogue, text_file};
use serde::Deserialize;
use tempfile::NamedTempFile;

use crate::console::Failure;

pub const ENVELOPE: &str = "attestation.json";
pub const PUBLIC_KEY: &str = "attestation.pub";
pub const MAX_REPORT_BYTES: u64 = 1 << 30;

/// Modes, before the umask.
pub const PUBLIC: u32 = 0o666;
pub const PRIVATE: u32 = 0o600;

#[derive(Deserialize)]
struct Versioned {
    schema: u32,
}

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Failure> {
    Ok(text_file::read(&path.to_string_lossy(), path, limit)?)
}

pub fn refuse_special(path: &Path) -> Result<(), Failure> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(format!("{} is not a plain file", path.display()).into());
    }
    Ok(())
}

/// A small file, however it was saved.
pub fn text(path: &Path) -> Result<String, Failure> {
    Ok(text_file::decode(&path.to_string_lossy(), &read(path, text_file::MAX_BYTES)?)?)
}

pub fn expectations(path: &Path) -> Result<Expectations, Failure> {
    Ok(Expectations::parse(&path.to_string_lossy(), &read(path, text_file::MAX_BYTES)?)?)
}

/// From a `report.json`, or the folder that holds one. Its totals, grades and findings are worked out
/// afresh, so that reports of different releases can be set side by side.
pub fn load(path: &Path) -> Result<Report, Failure> {
    let file = source(path);
    let mut report = parse(&file, &read(&file, MAX_REPORT_BYTES)?)?;
    if report.cases.iter().any(|case| case.severity.is_none()) {
        recheck::label(&mut report, &catalogue::load()?);
    }
    if report.summary == Summary::default() {
        recheck::complete(&mut report);
    }
    report.assess();
    Ok(report)
}

fn source(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(render::JSON) } else { path.to_owned() }
}

/// Whether `load` reads this report from this file.
pub fn is_read_from(report: &Path, file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| source(report).canonicalize().is_ok_and(|it| it == file))
}

pub fn parse(file: &Path, bytes: &[u8]) -> Result<Report, Failure> {
    let file = file.to_string_lossy();
    let text = text_file::decode(&file, bytes)?;
    let report = Report::parse(&text);
    let version = || serde_json::from_str(&text).map(|Versioned { schema }| schema).ok();
    match report.as_ref().map(|report| report.schema).ok().or_else(version) {
        Some(SCHEMA) | None => report
            .map_err(|error| format!("{file}: not a report.json of this mcpeval: {error}").into()),
        Some(other) => {
            Err(format!("{file}: schema {other} is unknown to this mcpeval; use a newer one")
                .into())
        }
    }
}

/// The folder that a path names, or that holds the `report.json` which it names.
pub fn folder(path: &Path) -> PathBuf {
    match path.parent().filter(|_| path.ends_with(render::JSON) && path.is_file()) {
        Some(parent) if parent.as_os_str().is_empty() => ".".into(),
        parent => parent.unwrap_or(path).to_owned(),
    }
}

/// Finds out before a long run that its report could not be written.
pub fn prepare(out: &Path) -> Result<(), Failure> {
    let made = fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out));
    made.map(drop).map_err(|error| unwritable(out, &error))
}

/// Each file of a report in this folder, with the name that it has while a later run is under way.
fn with_old_names(out: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let names = render::VIEWS.map(|(name, _)| name).into_iter();
    let names = [render::JSON, ENVELOPE, PUBLIC_KEY].into_iter().chain(names);
    names.map(|name| (out.join(name), out.join(format!("{name}.old"))))
}

/// Renames an earlier report, which could otherwise be taken for that of a run which never ends.
pub fn set_aside(out: &Path) -> Result<(), Failure> {
    let mut present = with_old_names(out).filter(|(file, _)| file.is_file());
    present
        .try_for_each(|(file, old)| fs::rename(file, old))
        .map_err(|error| unwritable(out, &error))
}

/// For when the later run has written its own.
pub fn discard_old(out: &Path) {
    // One that stays does no harm under its name.
    with_old_names(out).for_each(|(_, old)| drop(fs::remove_file(old)));
}

/// An earlier report stays whole until all of the new one is on disk.
pub fn save(report: &Report, out: &Path) -> Result<(), Failure> {
    prepare(out)?;
    let json = render::json(report)?;
    let is_new = !fs::read(out.join(render::JSON)).is_ok_and(|old| old == json.as_bytes());
    let mut files = vec![(render::JSON, json)];
    for (name, render) in render::VIEWS {
        files.push((name, render(report)?));
    }
    let replace = || {
        let drafts = files.iter().map(|(name, text)| Ok((name, draft(out, text, PUBLIC)?)));
        for (name, draft) in drafts.collect::<io::Result<Vec<_>>>()? {
            draft.persist(out.join(name))?;
        }
        // They vouched for the report that has just been replaced.
        let stale = [ENVELOPE, PUBLIC_KEY].map(|name| out.join(name));
        stale.iter().filter(|file| is_new && file.exists()).try_for_each(fs::remove_file)
    };
    replace().map_err(|error| unwritable(out, &error))
}

/// Replaces a file in one step.
pub fn write(path: &Path, text: &str) -> Result<(), Failure> {
    let written = draft(path.parent().unwrap_or(path), text, PUBLIC)
        .and_then(|draft| Ok(draft.persist(path)?));
    written.map(drop).map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

pub fn draft(folder: &Path, text: &str, mode: u32) -> io::Result<NamedTempFile> {
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(mode)).tempfile_in(folder)?;
    draft.write_all(text.as_bytes())?;
    Ok(draft)
}

fn unwritable(out: &Path, error: &io::Error) -> Failure {
    format!("cannot write to {}: {error}; choose another --out", out.display()).into()
}
