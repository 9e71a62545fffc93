//! What a server's command line names, and so must still find in its sandbox.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Scripts whose runtime looks for their libraries in the folders above them.
const NODE_SCRIPTS: [&str; 5] = ["js", "mjs", "cjs", "ts", "mts"];

/// The file or folder that an argument such as `notes.db` or `--db=notes.db` names, and the
/// argument with that path made absolute.
pub fn named_by(argument: &OsStr, base: &Path) -> Option<(PathBuf, OsString)> {
    let bytes = argument.as_bytes();
    let start = if bytes.starts_with(b"-") { memchr::memchr(b'=', bytes)? + 1 } else { 0 };
    let (flag, written) = bytes.split_at_checked(start)?;
    let path = base.join(OsStr::from_bytes(written));
    let kind = path.metadata().ok()?;
    // A bare word such as `serve` is far more often a subcommand than the folder of that name.
    let is_spelled_as_path = written.contains(&b'/') || written.starts_with(b".");
    if !(kind.is_file() || kind.is_dir() && is_spelled_as_path) {
        return None;
    }
    let mut absolute = OsStr::from_bytes(flag).to_owned();
    absolute.push(&path);
    Some((path, absolute))
}

/// What a script of Node's loads: its package's libraries, manifest and folder of code. The top of
/// a project is left out, since that is where its secrets are.
pub fn libraries_of(script: &Path) -> Vec<PathBuf> {
    let Ok(canonical) = script.canonicalize() else { return Vec::new() };
    if let Some(all) = canonical.ancestors().filter(|it| it.ends_with("node_modules")).last() {
        return vec![all.into()];
    }
    if !canonical.extension().is_some_and(|end| NODE_SCRIPTS.iter().any(|it| end == *it)) {
        return Vec::new();
    }
    let is_in_package =
        |path: &&Path| path.parent().is_some_and(|top| top.join("package.json").is_file());
    let is_in_home = |path: &&Path| path.parent() == std::env::home_dir().as_deref();
    let Some(code) = canonical.ancestors().find(is_in_package).filter(|code| !is_in_home(code))
    else {
        return Vec::new();
    };
    let parts =
        [code.into(), code.with_file_name("package.json"), code.with_file_name("node_modules")];
    // A link there could lead anywhere.
    parts.into_iter().filter(|part: &PathBuf| part.exists() && !part.is_symlink()).collect()
}

/// The `bin` folders that hold a program or a link to it. The sandbox opens the installation around
/// each that it finds on its `PATH`, such as a Python environment.
pub fn installations_of(program: &Path) -> Vec<PathBuf> {
    let spellings = [Some(program.into()), program.canonicalize().ok()].into_iter().flatten();
    let folders = spellings.filter_map(|file: PathBuf| Some(file.parent()?.to_owned()));
    folders.filter(|folder| folder.ends_with("bin")).collect()
}
