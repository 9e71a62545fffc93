//! Walks the paths that `scan` is given, and sends each file to the scanner or to screening.

use std::collections::{BTreeSet, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};

use firewall_agents::skills::{FileType, Scanner, is_dependency_folder, skill_file_in};
use firewall_base::error::{Context, Error, Result};
use firewall_base::text_file::{TextFile, in_file};
use firewall_detect::screen::listing;
use firewall_detect::screen::names::Names;
use firewall_wire::MAX_SERVER_FRAME;

use super::report::Report;
use super::tool_lists;

const MAX_FOLDER_DEPTH: usize = 64;
const MAX_ENTRIES: usize = 10_000_000;
/// How much of an undecodable file is searched for its first character.
const HEAD_BYTES: u64 = 4096;

#[derive(Default)]
pub struct Scan {
    pub scanner: Scanner,
    pub reports: Vec<Report>,
    names: Names,
    /// A file that is named twice does not clash with itself.
    visited: HashSet<PathBuf>,
    entries: usize,
    /// How many inputs were of a kind that `scan` checks, whether or not they could be read.
    recognised: u64,
    pub lists: u64,
    pub definitions: u64,
}

/// How a file was reached. A folder holds JSON of every kind, so a file that is found there is
/// skipped if it is not recognised. One that the user named is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    CommandLine,
    Folder,
}

impl Scan {
    pub fn path(&mut self, path: &Path) {
        let before = (self.recognised, self.scanner.errors.len());
        let scanned =
            if path.is_dir() { self.folder(path, 0) } else { self.file(path, Origin::CommandLine) };
        // One bad file does not keep the others from being read.
        self.scanner.errors.extend(scanned.err());
        if before == (self.recognised, self.scanner.errors.len()) {
            let cause = "holds no skill, rule file, MCP configuration or list of tools";
            self.scanner.errors.push(Error::new(format!("{} {cause}", path.display())).hint(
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
        if skill_file_in(folder).is_some() {
            self.recognised += 1;
            self.scanner.skill(folder);
        }
        let entries = folder.read_dir().context(&doing)?.take(MAX_ENTRIES + 1);
        let paths: std::io::Result<BTreeSet<_>> = entries.map(|entry| Ok(entry?.path())).collect();
        for path in paths.context(&doing)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(Error::new(format!("{doing}: over {MAX_ENTRIES} files came before")));
            }
            let scanned = if !path.is_dir() {
                self.file(&path, Origin::Folder)
            } else if path.ends_with(".git") || links_to_ancestor(&path) {
                continue;
            } else {
                self.folder(&path, depth + 1)
            };
            self.scanner.errors.extend(scanned.err());
        }
        Ok(())
    }

    fn file(&mut self, path: &Path, origin: Origin) -> Result<()> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_json = ["json", "jsonc", "jsonl", "ndjson"].iter().any(|it| extension == *it);
        let file_type = match (FileType::by_name(path), origin) {
            (Some(file_type), _) => file_type,
            (None, Origin::CommandLine) if extension == "toml" => FileType::Config,
            (None, Origin::CommandLine) if !is_json && path.is_file() && !begins_as_json(path) => {
                FileType::Bundled
            }
            (None, Origin::CommandLine) => return self.json(path, origin),
            (None, _)
                if is_json && path.is_file() && !path.ancestors().any(is_dependency_folder) =>
            {
                return self.json(path, origin);
            }
            (None, _) => return Ok(()),
        };
        self.recognised += 1;
        match path.parent().filter(|_| file_type == FileType::Skill && path.exists()) {
            Some(folder) if folder.as_os_str().is_empty() => self.scanner.skill(Path::new(".")),
            Some(folder) => self.scanner.skill(folder),
            None => self.scanner.file(path, file_type),
        }
        Ok(())
    }

    /// A list of tools, or a configuration under a name that no client gives it.
    fn json(&mut self, path: &Path, origin: Origin) -> Result<()> {
        if path.canonicalize().is_ok_and(|real| !self.visited.insert(real)) {
            self.recognised += u64::from(origin == Origin::CommandLine);
            return Ok(());
        }
        let text = TextFile::read(path, MAX_SERVER_FRAME)?.text;
        let has = |key: &str| text.contains(&format!("\"{key}\""));
        let is_expected = origin == Origin::CommandLine || has("inputSchema") || has("tools");
        let is_config =
            has("mcpServers") || has("context_servers") || has("servers") && has("command");
        let definitions = match listing::screen(&text) {
            // Any array of things with names would pass for a list of tools.
            Ok(Some(list)) if is_expected || !text.trim_start().starts_with('[') => list,
            _ if is_config && path.is_file() && path.extension().is_none_or(|it| it != "jsonl") => {
                self.recognised += 1;
                self.scanner.file(path, FileType::Config);
                return Ok(());
            }
            Err(error) if is_expected => return Err(in_file(error, path)),
            _ => return Ok(()),
        };
        self.recognised += 1;
        self.lists += 1;
        self.definitions += definitions.len() as u64;
        for definition in &definitions {
            self.reports.extend(tool_lists::reports(
                &path.to_string_lossy(),
                definition,
                &mut self.names,
            ));
        }
        Ok(())
    }
}

/// A link to a folder above itself, such as `/`, would have the whole machine searched.
fn links_to_ancestor(path: &Path) -> bool {
    let above = || Some(path.parent()?.canonicalize().ok()?.starts_with(path.canonicalize().ok()?));
    path.is_symlink() && above().unwrap_or(false)
}

fn begins_as_json(path: &Path) -> bool {
    let is_markdown = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
    !is_markdown
        && match TextFile::read(path, MAX_SERVER_FRAME) {
            Ok(file) => file.text.trim_start().starts_with(['{', '[']),
            Err(_) => begins_as_json_with_nuls(path),
        }
}

/// Such as JSON in UTF-16 without a BOM. It must be reported as unreadable, not skipped as binary.
fn begins_as_json_with_nuls(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head));
    let first = head.iter().find(|byte| byte.is_ascii_graphic());
    read.is_ok() && head.iter().take(4).any(|byte| *byte == 0) && matches!(first, Some(b'{' | b'['))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_in_utf16_without_a_bom_is_an_error_and_is_not_skipped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("saved-tools");
        let bytes = r#" {"tools": []}"#.encode_utf16().flat_map(u16::to_le_bytes);
        std::fs::write(&path, Vec::from_iter(bytes)).unwrap();
        let mut scan = Scan::default();
        scan.path(&path);
        assert!(scan.scanner.errors[0].to_string().contains("not UTF-8"));
    }
}
