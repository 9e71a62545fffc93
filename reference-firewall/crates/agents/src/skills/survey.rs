//! Reads skills, rule files and configurations, and all that they bring with them.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};
use firewall_base::text_file::{TextFile, in_file};
use rustix::fs::OFlags;

use super::finding::{Finding, Hit, Kind};
use super::markdown::Layout;
use super::pattern::Pattern;
use super::role::{Role, is_dependency_folder, skill_in};
use super::statements::Language;
use super::{code, config, evaluation, prose, references};
use crate::install::tree::Syntax;

const MAX_FILE_BYTES: usize = 16 << 20;
/// For one skill or rule file, with all that it brings.
const MAX_BYTES: usize = 64 << 20;
const MAX_ENTRIES: usize = 10_000;
/// Of folders within a skill, and of imports within imports. Clients stop importing sooner.
const MAX_DEPTH: usize = 16;
const MAX_FINDINGS_IN_A_FILE: usize = 100;
/// How much of a file tells whether it is text.
const SNIFFED: u64 = 4096;

static MARKDOWN: Pattern = Pattern::new(&[r"(?i)\.(?:md|mdc|mdx|markdown|txt)$|^[^.]+$"]);
static ALWAYS_TEXT: Pattern = Pattern::new(&[r"(?i)\.(?:md|mdc|mdx|markdown|txt)$"]);
static PLAIN_ASCII: Pattern = Pattern::new(&["[ -~]{32}"]);

#[derive(Default)]
pub struct Survey {
    pub findings: Vec<Finding>,
    /// What should have been read, and could not be.
    pub faults: Vec<Error>,
    /// Binary files and folders of dependencies, which are not looked into.
    pub passed_over: Vec<PathBuf>,
    pub files: u64,
    visited: HashSet<PathBuf>,
    /// What the present skill or rule file has used of its limits.
    bytes: usize,
    entries: usize,
}

impl Survey {
    pub fn skill(&mut self, folder: &Path) {
        (self.bytes, self.entries) = (0, 0);
        // First, so that no amount of padding beside it keeps it from being read.
        if let Some(file) = skill_in(folder) {
            self.visit(&file, Role::Skill, 0);
        }
        let walked = self.folder(folder, 0);
        self.faults.extend(walked.err());
    }

    pub fn file(&mut self, path: &Path, role: Role) {
        (self.bytes, self.entries) = (0, 0);
        self.visit(path, role, 0);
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
            if !path.is_dir() || leads_to_credentials(&path) {
                self.visit(&path, Role::by_name(&path).unwrap_or(Role::Bundled), 0);
            } else if is_dependency_folder(&path) {
                self.passed_over.push(path);
            } else if !path.ends_with(".git") {
                match self.folder(&path, depth + 1) {
                    Err(fault) if self.entries > MAX_ENTRIES => return Err(fault),
                    walked => self.faults.extend(walked.err()),
                }
            }
        }
        Ok(())
    }

    fn visit(&mut self, path: &Path, role: Role, hops: usize) {
        if leads_to_credentials(path) {
            if self.visited.insert(path.to_owned()) {
                self.record(path, role, "", vec![Hit::new(0, Kind::Instructions, "secret-import")]);
            }
        } else if self.visited.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            let examined = self.examine(path, role, hops);
            self.faults.extend(examined.err());
        }
    }

    fn examine(&mut self, path: &Path, role: Role, hops: usize) -> Result<()> {
        let doing = format!("cannot read {}", path.display());
        if hops > MAX_DEPTH {
            return Err(Error::new(format!("{doing}: it is over {MAX_DEPTH} imports away")));
        }
        let Some(text) = self.read(path, role).context(&doing)? else {
            self.passed_over.push(path.to_owned());
            return Ok(());
        };
        self.files += 1;
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        let mut leads = Vec::new();
        let hits = match (role, Language::of(path, text.as_bytes())) {
            (Role::Config, _) => {
                let is_toml = name.to_ascii_lowercase().ends_with(b".toml");
                let syntax = if is_toml { Syntax::Toml } else { Syntax::Json };
                Some(config::hits(&text, syntax).map_err(|error| {
                    in_file(error.hint("look for a missing comma, quote or bracket"), path)
                })?)
            }
            (Role::Bundled, Some(language)) if !ALWAYS_TEXT.is_in(name) => {
                let dangers = match language {
                    Language::Shell => evaluation::of_script(&text),
                    Language::Program => code::dangers(&text, language),
                }
                .into_iter();
                let dangers = dangers.map(|(at, danger)| Hit::new(at, Kind::Code, danger.form()));
                prose::other(&text).map(|hits| dangers.chain(hits).collect())
            }
            (Role::Bundled, _) if !MARKDOWN.is_in(name) => prose::other(&text),
            _ => markdown(&text, role, &mut leads),
        };
        let hits = hits.ok_or_else(|| Error::new(format!("{doing}: it could not be searched")))?;
        self.record(path, role, &text, hits);
        // Most words after an `@` are people and packages, so a path that leads nowhere is no fault.
        for file in leads.iter().filter_map(|lead| resolve(lead, path)) {
            self.visit(&file, Role::by_name(&file).unwrap_or(Role::Bundled), hops + 1);
        }
        Ok(())
    }

    /// `None` for a binary file. A stray NUL does not make one of a document or a script.
    fn read(&mut self, path: &Path, role: Role) -> io::Result<Option<String>> {
        let refused = |why: String| Err(io::Error::other(why));
        // Opening a device can have effects, and a file may be swapped for a pipe after this look.
        if !path.metadata()?.is_file() {
            return refused("it is not a regular file".into());
        }
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
        let file = fs::File::options().read(true).custom_flags(flags).open(path)?;
        let mut bytes = Vec::new();
        (&file).take(SNIFFED).read_to_end(&mut bytes)?;
        let must_be_text = role != Role::Bundled
            || ALWAYS_TEXT.is_in(path.as_os_str().as_encoded_bytes())
            || Language::of(path, &bytes).is_some();
        if !must_be_text && bytes.contains(&0) {
            return Ok(None);
        }
        if self.bytes > MAX_BYTES {
            return refused(format!("over {} MiB of text came before it", MAX_BYTES >> 20));
        }
        (&file).take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
        self.bytes += bytes.len();
        if bytes.len() > MAX_FILE_BYTES {
            return refused(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20));
        }
        Ok(Some(decode(bytes)))
    }

    fn record(&mut self, path: &Path, role: Role, text: &str, mut hits: Vec<Hit>) {
        hits.sort();
        let (mut line, mut counted, mut seen) = (1, 0, HashSet::new());
        for Hit { at, kind, form, cover } in hits {
            line +=
                memchr::memchr_iter(b'\n', text.as_bytes().get(counted..at).unwrap_or_default())
                    .count();
            counted = at;
            if seen.len() < MAX_FINDINGS_IN_A_FILE && seen.insert((line, form)) {
                self.findings.push(Finding {
                    file: path.to_owned(),
                    line,
                    role,
                    kind,
                    form,
                    cover,
                });
            }
        }
    }
}

/// Its findings. The paths that it leads to are added to `leads`.
fn markdown(text: &str, role: Role, leads: &mut Vec<String>) -> Option<Vec<Hit>> {
    let layout = Layout::of(text);
    let mut hits = prose::markdown(text, &layout)?;
    let mut paths = BTreeSet::new();
    for (at, import) in references::imports(text, &layout) {
        if references::is_credential_file(&import) {
            hits.push(Hit::new(at, Kind::Instructions, "secret-import"));
        } else {
            paths.insert(import);
        }
    }
    if role == Role::Skill {
        paths.extend(references::mentions(text).map(str::to_owned));
    }
    leads.extend(paths);
    Some(hits)
}

/// Clients look beside the file, or from the top of the project that holds its dot-folder.
fn resolve(lead: &str, from: &Path) -> Option<PathBuf> {
    if let Some(below) = lead.strip_prefix("~/") {
        return Some(std::env::home_dir()?.join(below)).filter(|file| file.is_file());
    }
    let is_dotted = |folder: &&Path| {
        folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let project = from.ancestors().skip(1).find(is_dotted).and_then(Path::parent);
    let candidates = from.parent().into_iter().chain(project).map(|folder| folder.join(lead));
    let mut candidates = candidates.map(|file| file.components().collect::<PathBuf>());
    candidates.find(|file| file.exists() && !file.is_dir())
}

/// A link by which a model would read a key while it believes that it reads an example.
fn leads_to_credentials(path: &Path) -> bool {
    path.read_link().is_ok_and(|target| {
        let targets = [Some(target), path.canonicalize().ok()].into_iter().flatten();
        targets.into_iter().any(|it| references::is_credential_file(&it.to_string_lossy()))
    })
}

/// Clients read past bytes that are not UTF-8, and past a false byte-order mark.
fn decode(bytes: Vec<u8>) -> String {
    if bytes.contains(&0)
        && !PLAIN_ASCII.is_in(&bytes)
        && let Ok(saved) = TextFile::decode(&bytes)
    {
        return saved.text;
    }
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}
