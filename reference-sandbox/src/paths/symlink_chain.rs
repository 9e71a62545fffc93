//! Where a name leads, or would lead once something is made there.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::MAX_LINKS;

pub struct Route {
    /// Free of links. `None` when the way goes round in a circle.
    pub end: Option<PathBuf>,
    /// The path as it reads at each link on the way. It means that once the link is replaced.
    pub spellings: Vec<PathBuf>,
}

impl Route {
    /// The path is absolute.
    pub fn to(path: &Path) -> Self {
        let (mut here, mut rest, mut spellings) = (PathBuf::new(), path.to_owned(), Vec::new());
        while spellings.len() <= MAX_LINKS {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Self { end: Some(here), spellings } };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::ParentDir => drop(here.pop()),
                Component::CurDir | Component::Prefix(_) => {}
                Component::RootDir | Component::Normal(_) => here.push(part),
            }
            if let Ok(target) = fs::read_link(&here) {
                spellings.push(here.components().chain(after.components()).collect());
                here.pop();
                after = target.join(after);
            }
            rest = after;
        }
        Self { end: None, spellings }
    }

    pub fn all(self) -> impl Iterator<Item = PathBuf> {
        self.end.into_iter().chain(self.spellings)
    }

    /// The path itself, with its folders resolved. A link that a command planted under that name
    /// must not widen what the path stands for.
    pub fn entry(path: &Path) -> Option<PathBuf> {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => Some(Self::to(folder).end?.join(name)),
            None => Self::to(path).end,
        }
    }
}
