//! Which files git tracks, and which of them have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::git::{GitState, Staleness};

/// After this many paths have been listed one by one, their whole repository is.
const MAX_NARROW_LISTINGS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tracking {
    /// The index has the same content.
    Saved,
    Changed,
    Untracked,
    Ignored,
    /// There is no repository, or git cannot say.
    Unknown,
}

/// The files in and beneath one path that git does not ignore.
pub struct Listing {
    top: PathBuf,
    listed: PathBuf,
    files: Option<BTreeMap<PathBuf, Tracking>>,
}

impl Listing {
    pub fn of(&self, file: &Path) -> Tracking {
        self.files
            .as_ref()
            .map_or(Tracking::Unknown, |it| *it.get(file).unwrap_or(&Tracking::Ignored))
    }

    /// Whether some file in or beneath this path has one of these states.
    pub fn has(&self, path: &Path, states: &[Tracking]) -> bool {
        let Some(files) = &self.files else { return states.contains(&Tracking::Unknown) };
        let mut beneath =
            files.range(path.to_owned()..).take_while(|(file, _)| file.starts_with(path));
        beneath.any(|(_, tracking)| states.contains(tracking))
    }
}

/// The nearest folder above it that has a repository.
pub fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

impl GitState {
    /// A listing that covers this path.
    pub fn listing(&mut self, path: &Path) -> Rc<Listing> {
        let top = repository_root(path).unwrap_or(Path::new(""));
        let covers = |it: &&Rc<Listing>| it.top == top && path.starts_with(&it.listed);
        if let Some(known) = self.listings.iter().find(covers) {
            return Rc::clone(known);
        }
        let is_narrow = self.listings.len() < MAX_NARROW_LISTINGS && top.is_absolute();
        let listed = if is_narrow { path } else { top };
        let inside = listed.strip_prefix(top).ok().filter(|_| top.is_absolute());
        let files = inside.and_then(|inside| {
            let pathspec = format!(":(literal)./{}", inside.display());
            self.tracked(top, &["--others", "--exclude-standard", "--", &pathspec])
        });
        let listing = Rc::new(Listing { top: top.to_owned(), listed: listed.to_owned(), files });
        self.listings.push(Rc::clone(&listing));
        listing
    }

    /// The index's files, and any others that these further words of `ls-files` ask for.
    pub fn tracked(
        &mut self,
        folder: &Path,
        words: &[&str],
    ) -> Option<BTreeMap<PathBuf, Tracking>> {
        let top = repository_root(folder)?;
        let listing = ["ls-files", "-z", "-v", "--full-name", "--cached", "--modified"];
        let mut files = BTreeMap::new();
        for line in self.client.lines(folder, &[&listing, words].concat())? {
            let (tag, name) = line.split_once(' ')?;
            // A name that is not UTF-8 would be missed, and then taken for one that is ignored.
            (!name.contains('\u{fffd}')).then_some(())?;
            let tracking = match tag {
                "H" if self.staleness < Staleness::WorkTreeChanged => Tracking::Saved,
                "?" => Tracking::Untracked,
                // Git does not compare the files that it was told to assume unchanged, or to skip.
                _ => Tracking::Changed,
            };
            let entry = files.entry(top.join(name)).or_insert(tracking);
            *entry = tracking.max(*entry);
        }
        Some(files)
    }
}
