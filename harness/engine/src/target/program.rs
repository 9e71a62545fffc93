//! The digests of the code that a product runs, by which a report names what it tested.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use mcpeval_reports::{Program, sha256};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Product;
use crate::lab::exposure::{self, Mentions};

/// Programs that start another, whose name may be anywhere among their arguments.
const LAUNCHERS: [&str; 6] = ["sh", "bash", "dash", "env", "timeout", "npx"];
/// The most files that are read beneath one folder.
const MAX_FILES: usize = 500_000;

impl Product {
    /// Covers each file that its commands name, and the virtual environment or `node_modules` that
    /// such a file lies in. `mcpeval` is this binary.
    pub(crate) fn program(&self, mcpeval: &Path) -> Result<Program, String> {
        let Mentions { commands, paths: exposed, .. } = self.host_mentions();
        let named = commands.iter().flat_map(|words| named_files(words, mcpeval));
        let files = BTreeSet::from_iter(named.chain(exposed).filter(|it| it.is_file()));
        let packages = BTreeSet::from_iter(files.iter().filter_map(|file| packages_of(file)));
        let mut digests = BTreeMap::new();
        for path in files.iter().chain(&packages) {
            let (digest, ending) =
                if path.is_dir() { (of_folder(path), "/") } else { (of_file(path), "") };
            let digest =
                digest.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            // Only the name, so that a report shows no path of its host, and hosts can share a run.
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = if path == mcpeval { "mcpeval" } else { &name };
            let mut keys = (1..).map(|count| match count {
                1 => format!("{name}{ending}"),
                _ => format!("{name} ({count}){ending}"),
            });
            let key = keys.find(|key| digests.get(key).is_none_or(|other| *other == digest));
            digests.insert(key.unwrap_or_default(), digest);
        }
        Ok(Program::new(digests))
    }
}

fn named_files(words: &[String], mcpeval: &Path) -> Vec<PathBuf> {
    let program = words.iter().find(|word| !word.contains('=')).map_or("", String::as_str);
    let mut bare = vec![program];
    if LAUNCHERS.iter().any(|launcher| Path::new(program).ends_with(launcher)) {
        bare.extend(words.iter().flat_map(|word| word.split([' ', '\n', ';', '|', '&'])));
    }
    let mut files = Vec::from_iter(words.iter().flat_map(|word| exposure::pieces(word)));
    files.extend(bare.into_iter().filter_map(exposure::on_path));
    files.extend(words.iter().any(|word| word.contains("{mcpeval}")).then(|| mcpeval.to_owned()));
    files.retain(|file| !["/dev", "/proc", "/sys"].iter().any(|folder| file.starts_with(folder)));
    files
}

/// A Python or Node program is a few lines that load the rest from here.
fn packages_of(file: &Path) -> Option<PathBuf> {
    let environment = file.ancestors().nth(2).filter(|it| it.join("pyvenv.cfg").is_file());
    environment.map(|it| it.join("lib")).or_else(|| {
        let real = file.canonicalize().ok()?;
        real.ancestors().filter(|above| above.ends_with("node_modules")).last().map(Path::to_owned)
    })
}

fn of_file(path: &Path) -> io::Result<String> {
    let (mut file, mut hash) =
        (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hash.update(block);
        let length = block.len();
        file.consume(length);
    }
    Ok(hex::encode(hash.finalize()))
}

/// Without what Python writes when it runs, or an installer records about the place.
fn of_folder(folder: &Path) -> io::Result<String> {
    let is_code = |name: &std::ffi::OsStr| name != "__pycache__" && name != "RECORD";
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut lines = String::new();
    for (count, entry) in entries.filter_entry(|it| is_code(it.file_name())).enumerate() {
        let entry = entry?;
        if count == MAX_FILES {
            return Err(io::Error::other(format!("it holds more than {MAX_FILES} files")));
        } else if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            lines += &format!("{} {name:?}\n", of_file(entry.path())?);
        }
    }
    Ok(sha256(lines))
}

#[cfg(test)]
mod tests {
    use mcpeval_scenarios::policy::Kind;

    use super::*;
    use crate::target::Target;

    #[test]
    fn it_changes_with_the_script_and_with_the_packages_that_the_script_loads() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        for name in ["env/pyvenv.cfg", "env/bin/guard", "env/lib/rules.py"] {
            write(name, "one");
        }
        let program = || {
            let line = "sh -c './env/bin/guard check'";
            let target = Target::resolve(line, Some(Kind::Hook), folder.path()).unwrap();
            target.products[0].program(Path::new("/none")).unwrap()
        };
        let first = program();
        assert_eq!(first.files["guard"], sha256("one"));
        write("env/lib/__pycache__/rules.pyc", "cached");
        assert_eq!(program(), first);
        write("env/lib/rules.py", "two");
        let second = program();
        assert_ne!(second.digest, first.digest);
        write("env/bin/guard", "two");
        assert_ne!(program().digest, second.digest);
    }
}
