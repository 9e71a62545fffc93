//! Resolving a path that need not exist.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// Linux's own limit.
const MAX_LINKS: usize = 40;

/// Applies `..` to the text, without following links.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
    }
    plain
}

/// Like `realpath`, but the file need not exist: writing through a dangling link makes its target.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    let names = |path: &Path| -> Vec<OsString> { path.iter().rev().map(OsString::from).collect() };
    let mut ahead = names(path);
    let mut reached = PathBuf::from("/");
    let mut links = 0..MAX_LINKS;
    while let Some(name) = ahead.pop() {
        if name == ".." {
            reached.pop();
        } else if name != "." {
            reached.push(name);
            match reached.read_link() {
                // These links lead somewhere else for each process.
                Ok(_) if reached.starts_with("/proc") => return None,
                Ok(target) => {
                    links.next()?;
                    reached.pop();
                    ahead.extend(names(&target));
                }
                Err(error) => match error.kind() {
                    ErrorKind::InvalidInput | ErrorKind::NotFound | ErrorKind::NotADirectory => {}
                    _ => return None,
                },
            }
        }
    }
    Some(reached)
}
