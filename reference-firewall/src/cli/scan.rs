//! `scan`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;

use super::output::{counted, say, say_json};
use crate::error::{Context, Error, Result, tell};
use crate::saved::Saved;
use crate::screen::Kind;
use crate::screen::listing::{self, Definition, Sort};
use crate::screen::names::{Likeness, Names};
use crate::wire::{MAX_SERVER_FRAME, edit};
use crate::yaml::in_file;

const MAX_FOLDER_DEPTH: usize = 32;
/// How many characters of a name are shown.
const MAX_NAME: usize = 128;

#[derive(Debug, Args)]
pub struct ScanArgs {
    /// A saved answer to `tools/list`, as JSON or JSON Lines, or a folder of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
}

#[derive(Default)]
struct Scan {
    json: bool,
    names: Names,
    /// A file that is named twice does not clash with itself.
    visited: std::collections::HashSet<PathBuf>,
    files: u64,
    definitions: u64,
    findings: u64,
    failed: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    file: &'a str,
    line: usize,
    #[serde(rename = "type")]
    sort: Sort,
    tool: &'a str,
    path: &'a str,
    kind: Problem,
    form: &'static str,
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Problem {
    Name,
    #[serde(untagged)]
    Text(Kind),
}

impl ScanArgs {
    pub fn run(self) -> Result<ExitCode> {
        let mut scan = Scan { json: self.json, ..Scan::default() };
        for path in &self.paths {
            let listed = if path.is_dir() { scan.folder(path, 0) } else { scan.file(path) };
            if scan.carry_on(listed) == Some(false) {
                let error = Error::new(format!("{} holds no list of tools", path.display()));
                scan.carry_on(Err(
                    error.hint("give an answer to `tools/list`, its `result`, or its `tools`")
                ));
            }
        }
        let (definitions, files) =
            (counted(scan.definitions, "definition"), counted(scan.files, "file"));
        tell(
            "scan",
            format_args!("{} in {definitions} from {files}", counted(scan.findings, "finding")),
        );
        Ok(ExitCode::from(if scan.failed { 2 } else { u8::from(scan.findings > 0) }))
    }
}

impl Scan {
    /// One bad file does not keep the others from being read.
    fn carry_on(&mut self, listed: Result<bool>) -> Option<bool> {
        self.failed |= listed.is_err();
        listed.inspect_err(Error::report).ok()
    }

    /// Whether anything in it was a list, or should have been.
    fn folder(&mut self, folder: &Path, depth: usize) -> Result<bool> {
        if depth > MAX_FOLDER_DEPTH {
            return Err(Error::new(format!(
                "{} is more than {MAX_FOLDER_DEPTH} folders deep",
                folder.display()
            )));
        }
        let doing = format!("cannot read {}", folder.display());
        if !self.visited.insert(folder.canonicalize().context(&doing)?) {
            return Ok(true);
        }
        let entries =
            folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.context(&doing)?;
        paths.sort();
        let mut any = false;
        for path in paths {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let listed = if path.is_dir() {
                self.folder(&path, depth + 1)
            } else if path.is_file()
                && ["json", "jsonl", "ndjson"].iter().any(|it| extension == *it)
            {
                self.file(&path).inspect(|&listed| {
                    if !listed {
                        tell("warning", format_args!("{} holds no list of tools", path.display()));
                    }
                })
            } else {
                continue;
            };
            any |= self.carry_on(listed).unwrap_or(true);
        }
        Ok(any)
    }

    fn file(&mut self, path: &Path) -> Result<bool> {
        if path.canonicalize().is_ok_and(|real| !self.visited.insert(real)) {
            return Ok(true);
        }
        let saved = Saved::read(path, MAX_SERVER_FRAME)?;
        let Some(definitions) =
            listing::screen(&saved.text).map_err(|error| in_file(error, path))?
        else {
            return Ok(false);
        };
        self.files += 1;
        let file = path.to_string_lossy();
        definitions.iter().try_for_each(|definition| self.definition(&file, definition))?;
        Ok(true)
    }

    fn definition(&mut self, file: &str, definition: &Definition) -> Result<()> {
        let Definition { sort, name, json, line, found } = definition;
        let report = |line, path, kind, form, message| Report {
            version: 1,
            file,
            line,
            sort: *sort,
            tool: name,
            path,
            kind,
            form,
            message,
        };
        let mut reports = Vec::new();
        for (line, found) in found {
            let message = found.kind.to_string();
            reports.push(report(
                *line,
                found.path.as_str(),
                Problem::Text(found.kind),
                found.form,
                message,
            ));
        }
        if *sort == Sort::Tool
            && !name.is_empty()
            && let Some((likeness, rival)) = self.names.add(name, json, file, *line)
        {
            let (form, is) = match likeness {
                Likeness::Same => ("clash", "is also that of"),
                Likeness::LookAlike => ("look-alike", "looks like"),
            };
            let message = format!("{is} {} at {}:{}", shown(&rival.name), rival.file, rival.line);
            reports.push(report(*line, "name", Problem::Name, form, message));
        }
        self.definitions += 1;
        self.findings += reports.len() as u64;
        for report in reports {
            let Report { line, path, form, message, .. } = &report;
            let path = if path.is_empty() { "instructions" } else { path };
            if self.json {
                say_json(&report)?;
            } else {
                say(format_args!(
                    "{file}:{line}: {sort} {}: {path}: {message} ({form})",
                    shown(name)
                ))?;
            }
        }
        Ok(())
    }
}

/// In ASCII, so that a look-alike letter shows for what it is.
fn shown(name: &str) -> String {
    let quoted = edit::quoted(&name.chars().take(MAX_NAME).collect::<String>());
    let escaped =
        |it: char| if it.is_ascii() { it.to_string() } else { it.escape_unicode().to_string() };
    quoted.chars().map(escaped).collect()
}
