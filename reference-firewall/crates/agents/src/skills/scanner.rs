//! Walks skills, rule files and configurations with all that they bundle or import, and collects
//! the findings.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};

use super::decode::decodings;
use super::file_type::{FileType, is_dependency_folder, skill_file_in};
use super::finding::{Finding, Hit, Kind};
use super::markdown;
use super::references::{self, links_to_credentials};
use super::{dispatch, read};

/// The most folder entries in one skill.
const MAX_ENTRIES: usize = 10_000;
/// The deepest nesting of folders in a skill, and of imports. Clients stop importing sooner.
const MAX_DEPTH: usize = 16;
/// Of each kind, so that many of one cannot hide another.
const MAX_FINDINGS_IN_A_FILE: usize = 100;

#[derive(Default)]
pub struct Scanner {
    pub findings: Vec<Finding>,
    /// One for each file or folder that should have been scanned, and could not be.
    pub errors: Vec<Error>,
    /// Binary files and folders of dependencies, which are not scanned.
    pub skipped: Vec<PathBuf>,
    pub files: u64,
    visited: HashSet<PathBuf>,
    /// What the current skill or rule file has used of its limits.
    bytes: usize,
    entries: usize,
}

impl Scanner {
    pub fn skill(&mut self, folder: &Path) {
        (self.bytes, self.entries) = (0, 0);
        // `SKILL.md` comes first, so that other files cannot use up the limits before it is read.
        if let Some(file) = skill_file_in(folder) {
            self.visit(&file, FileType::Skill, 0);
        }
        let walked = self.folder(folder, 0);
        self.errors.extend(walked.err());
    }

    pub fn file(&mut self, path: &Path, file_type: FileType) {
        (self.bytes, self.entries) = (0, 0);
        self.visit(path, file_type, 0);
    }

    /// Scans only the front matter, from which a client lists the skill to its model.
    pub fn front_matter(&mut self, path: &Path) {
        let bytes = read::text_bytes(path, FileType::Skill, &mut 0).ok().flatten();
        for mut decoding in bytes.iter().flat_map(|it| decodings(it)) {
            decoding.text = markdown::front_matter(&decoding.text).to_owned();
            let hits = dispatch::hits(path, FileType::Skill, &decoding, &mut BTreeSet::new());
            self.record(
                path,
                FileType::Skill,
                with_lines(&decoding.text, hits.unwrap_or_default()),
            );
        }
    }

    fn folder(&mut self, folder: &Path, depth: usize) -> Result<()> {
        let doing = format!("cannot read {}", folder.display());
        if depth > MAX_DEPTH {
            return Err(Error::new(format!(
                "{doing}: it is over {MAX_DEPTH} folders into a skill"
            )));
        }
        if !self.visited.insert(folder.canonicalize().context(&doing)?) {
            return Ok(());
        }
        let entries = folder.read_dir().context(&doing)?.take(MAX_ENTRIES + 1);
        let paths: io::Result<BTreeSet<_>> = entries.map(|entry| Ok(entry?.path())).collect();
        for path in paths.context(&doing)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(Error::new(format!("{doing}: its skill has over {MAX_ENTRIES} files")));
            }
            if !path.is_dir() || links_to_credentials(&path) {
                self.visit(&path, FileType::by_name(&path).unwrap_or(FileType::Bundled), 0);
            } else if is_dependency_folder(&path) {
                self.skipped.push(path);
            } else if !path.ends_with(".git") {
                match self.folder(&path, depth + 1) {
                    Err(error) if self.entries > MAX_ENTRIES => return Err(error),
                    walked => self.errors.extend(walked.err()),
                }
            }
        }
        Ok(())
    }

    fn visit(&mut self, path: &Path, file_type: FileType, import_depth: usize) {
        if links_to_credentials(path) {
            if self.visited.insert(path.to_owned()) {
                let hit = Hit::new(0, Kind::Instructions, "secret-import");
                self.record(path, file_type, vec![(1, hit)]);
            }
        } else if self.visited.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            let scanned = self.scan_file(path, file_type, import_depth);
            self.errors.extend(scanned.err());
        }
    }

    fn scan_file(&mut self, path: &Path, file_type: FileType, import_depth: usize) -> Result<()> {
        let doing = format!("cannot read {}", path.display());
        if import_depth > MAX_DEPTH {
            return Err(Error::new(format!("{doing}: it is over {MAX_DEPTH} imports away")));
        }
        let Some(bytes) = read::text_bytes(path, file_type, &mut self.bytes).context(&doing)?
        else {
            self.skipped.push(path.to_owned());
            return Ok(());
        };
        self.files += 1;
        let (mut hits, mut referenced, mut error) = (Vec::new(), BTreeSet::new(), None);
        for decoding in decodings(&bytes) {
            match dispatch::hits(path, file_type, &decoding, &mut referenced) {
                Ok(found) => hits.extend(with_lines(&decoding.text, found)),
                Err(failed) => error = error.or(Some(failed)),
            }
        }
        self.record(path, file_type, hits);
        // Most words after an `@` are people and packages, so a path that does not exist is ignored.
        for file in referenced.iter().filter_map(|it| references::resolve(it, path)) {
            self.visit(
                &file,
                FileType::by_name(&file).unwrap_or(FileType::Bundled),
                import_depth + 1,
            );
        }
        error.map_or(Ok(()), Err)
    }

    /// Each form is reported once for a line.
    fn record(&mut self, path: &Path, file_type: FileType, hits: Vec<(usize, Hit)>) {
        let mut seen = HashSet::new();
        let distinct = hits.into_iter().filter(|(line, hit)| seen.insert((*line, hit.form)));
        let mut counts = BTreeMap::new();
        for (line, Hit { kind, form, placement, .. }) in distinct {
            let count = counts.entry(kind).or_insert(0);
            if *count == MAX_FINDINGS_IN_A_FILE {
                continue;
            }
            *count += 1;
            self.findings.push(Finding {
                file: path.to_owned(),
                line,
                file_type,
                kind,
                form,
                placement,
            });
        }
    }
}

/// The hits in the order of the text, each with its line number.
fn with_lines(text: &str, mut hits: Vec<Hit>) -> Vec<(usize, Hit)> {
    hits.sort();
    let (mut line, mut counted) = (1, 0);
    let with_line = |hit: Hit| {
        let between = text.as_bytes().get(counted..hit.at).unwrap_or_default();
        line += memchr::memchr_iter(b'\n', between).count();
        counted = hit.at;
        (line, hit)
    };
    hits.into_iter().map(with_line).collect()
}
