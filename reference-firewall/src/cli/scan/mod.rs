//! `scan`.

mod lists;
mod report;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use firewall_agents::skills::{Role, Survey, is_dependency_folder, skill_in};
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::text_file::{TextFile, in_file};
use firewall_detect::screen::listing;
use firewall_detect::screen::names::Names;
use firewall_wire::MAX_SERVER_FRAME;

use self::report::Report;
use super::output::{counted, say, say_json};

const MAX_FOLDER_DEPTH: usize = 64;
const MAX_ENTRIES: usize = 10_000_000;
/// How many of the files that were not looked into are named.
const MAX_NAMED: usize = 10;

#[derive(Debug, Args)]
pub struct ScanArgs {
    /// A skill, rule file, MCP configuration or saved list of tools, or a folder to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// Print a SARIF 2.1.0 log
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

#[derive(Default)]
struct Scan {
    survey: Survey,
    reports: Vec<Report>,
    names: Names,
    /// A file that is named twice does not clash with itself.
    visited: HashSet<PathBuf>,
    entries: usize,
    /// How often something was taken for what `scan` reads, whether or not it could be read.
    recognised: u64,
    lists: u64,
    definitions: u64,
}

/// A folder holds JSON of every kind, and a file that is named is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Chosen {
    ByName,
    BySearch,
}

impl ScanArgs {
    pub fn run(self) -> Result<ExitCode> {
        let mut scan = Scan::default();
        self.paths.iter().for_each(|path| scan.path(path));
        let Scan { survey, mut reports, lists, definitions, .. } = scan;
        reports.extend(survey.findings.into_iter().map(Report::from));
        if self.sarif {
            let faults: Vec<_> = survey.faults.iter().map(Error::to_string).collect();
            say_json(&report::sarif(&reports, &faults))?;
        }
        for report in reports.iter().filter(|_| !self.sarif) {
            let Report { file, line, sentence, form, .. } = report;
            if self.json {
                say_json(report)?;
            } else {
                say(format_args!("{file}:{line}: {sentence} ({form})"))?;
            }
        }
        survey.faults.iter().for_each(Error::report);
        for path in survey.passed_over.iter().take(MAX_NAMED) {
            let what = if path.is_dir() { "holds dependencies" } else { "is not text" };
            log_line("warning", format_args!("{} {what}, and was not examined", path.display()));
        }
        if let Some(more @ 1..) = survey.passed_over.len().checked_sub(MAX_NAMED) {
            log_line("warning", format_args!("nor were {more} more like these"));
        }
        let findings = counted(reports.len() as u64, "finding");
        let files = counted(lists + survey.files, "file");
        match survey.files {
            0 => log_line(
                "scan",
                format_args!("{findings} in {} from {files}", counted(definitions, "definition")),
            ),
            _ => log_line("scan", format_args!("{findings} in {files}")),
        }
        Ok(ExitCode::from(if survey.faults.is_empty() { u8::from(!reports.is_empty()) } else { 2 }))
    }
}

impl Scan {
    fn path(&mut self, path: &Path) {
        let before = (self.recognised, self.survey.faults.len());
        let scanned =
            if path.is_dir() { self.folder(path, 0) } else { self.file(path, Chosen::ByName) };
        // One bad file does not keep the others from being read.
        self.survey.faults.extend(scanned.err());
        if before == (self.recognised, self.survey.faults.len()) {
            let cause = "holds no skill, rule file, MCP configuration or list of tools";
            self.survey.faults.push(Error::new(format!("{} {cause}", path.display())).hint(
                "a list of tools is an answer to `tools/list`, its `result`, or its `tools`",
            ));
        }
    }

    fn folder(&mut self, folder: &Path, depth: usize) -> Result<()> {
        let doing = format!("cannot read {}", folder.display());
        if depth > MAX_FOLDER_DEPTH {
            return Err(Error::new(format!("{doing}: it is over {MAX_FOLDER_DEPTH} folders deep")));
        }
        let real = folder.canonicalize().context(&doing)?;
        if !self.visited.insert(real) {
            self.recognised += u64::from(depth == 0);
            return Ok(());
        }
        if skill_in(folder).is_some() {
            self.recognised += 1;
            self.survey.skill(folder);
        }
        let entries = folder.read_dir().context(&doing)?.take(MAX_ENTRIES + 1);
        let paths: std::io::Result<BTreeSet<_>> = entries.map(|entry| Ok(entry?.path())).collect();
        for path in paths.context(&doing)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(Error::new(format!("{doing}: over {MAX_ENTRIES} files came before")));
            }
            let scanned = if !path.is_dir() {
                self.file(&path, Chosen::BySearch)
            } else if path.ends_with(".git") || leads_upward(&path) {
                continue;
            } else {
                self.folder(&path, depth + 1)
            };
            self.survey.faults.extend(scanned.err());
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, chosen: Chosen) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_json = ["json", "jsonc", "jsonl", "ndjson"].iter().any(|it| extension == *it);
        let role = match (Role::by_name(path), chosen) {
            (Some(role), _) => role,
            (None, Chosen::ByName) if extension == "toml" => Role::Config,
            (None, Chosen::ByName) if !is_json && path.is_file() && !begins_as_json(path) => {
                Role::Bundled
            }
            (None, Chosen::ByName) => return self.json(path, chosen),
            (None, _)
                if is_json && path.is_file() && !path.ancestors().any(is_dependency_folder) =>
            {
                return self.json(path, chosen);
            }
            (None, _) => return Ok(()),
        };
        self.recognised += 1;
        match path.parent().filter(|_| role == Role::Skill && path.exists()) {
            Some(folder) if folder.as_os_str().is_empty() => self.survey.skill(Path::new(".")),
            Some(folder) => self.survey.skill(folder),
            None => self.survey.file(path, role),
        }
        Ok(())
    }

    /// A list of tools, or a configuration under a name that no client gives it.
    fn json(&mut self, path: &Path, chosen: Chosen) -> Result<()> {
        if path.canonicalize().is_ok_and(|real| !self.visited.insert(real)) {
            self.recognised += u64::from(chosen == Chosen::ByName);
            return Ok(());
        }
        let text = TextFile::read(path, MAX_SERVER_FRAME)?.text;
        let has = |key: &str| text.contains(&format!("\"{key}\""));
        let is_meant = chosen == Chosen::ByName || has("inputSchema") || has("tools");
        let is_config =
            has("mcpServers") || has("context_servers") || has("servers") && has("command");
        let definitions = match listing::screen(&text) {
            // Any array of things with names would pass for a list of tools.
            Ok(Some(list)) if is_meant || !text.trim_start().starts_with('[') => list,
            _ if is_config && path.is_file() && path.extension().is_none_or(|it| it != "jsonl") => {
                self.recognised += 1;
                self.survey.file(path, Role::Config);
                return Ok(());
            }
            Err(error) if is_meant => return Err(in_file(error, path)),
            _ => return Ok(()),
        };
        self.recognised += 1;
        self.lists += 1;
        self.definitions += definitions.len() as u64;
        for definition in &definitions {
            self.reports.extend(lists::reports(
                &path.to_string_lossy(),
                definition,
                &mut self.names,
            ));
        }
        Ok(())
    }
}

/// A link to a folder above itself, such as `/`, would have the whole machine searched.
fn leads_upward(path: &Path) -> bool {
    let above = || Some(path.parent()?.canonicalize().ok()?.starts_with(path.canonicalize().ok()?));
    path.is_symlink() && above().unwrap_or(false)
}

fn begins_as_json(path: &Path) -> bool {
    let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    let begins = |saved: TextFile| saved.text.trim_start().starts_with(['{', '[']);
    !is_markdown && TextFile::read(path, MAX_SERVER_FRAME).is_ok_and(begins)
}
