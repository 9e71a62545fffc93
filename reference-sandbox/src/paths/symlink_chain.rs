//! Follows the symbolic links in a path whose end need not exist yet.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::MAX_LINKS;

pub struct SymlinkChain {
    /// The real path, free of links. `None` if the links form a loop.
    pub end: Option<PathBuf>,
    /// The whole path as it reads at each link on the way. If that link were replaced, the path
    /// would lead there.
    pub aliases: Vec<PathBuf>,
}

impl SymlinkChain {
    /// Follows `path`, which must be absolute.
    pub fn follow(path: &Path) -> Self {
        let (mut here, mut rest, mut aliases) = (PathBuf::new(), path.to_owned(), Vec::new());
        while aliases.len() <= MAX_LINKS {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Self { end: Some(here), aliases } };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::ParentDir => drop(here.pop()),
                Component::CurDir | Component::Prefix(_) => {}
                Component::RootDir | Component::Normal(_) => here.push(part),
            }
            if let Ok(target) = fs::read_link(&here) {
                aliases.push(here.components().chain(after.components()).collect());
                here.pop();
                after = target.join(after);
            }
            rest = after;
        }
        Self { end: None, aliases }
    }

    pub fn all(self) -> impl Iterator<Item = PathBuf> {
        self.end.into_iter().chain(self.aliases)
    }

    /// The path itself, with its folders resolved. A link that a command planted under that name
    /// must not widen what the path stands for.
    pub fn entry(path: &Path) -> Option<PathBuf> {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => Some(Self::follow(folder).end?.join(name)),
            None => Self::follow(path).end,
        }
    }
}
