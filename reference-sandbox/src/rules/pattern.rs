//! Path patterns with globs, matched one component at a time.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};

use crate::paths::{fold_case, is_same_name};

/// Each position in a pattern is one bit of a `u64`.
const MAX_SEGMENTS: usize = 63;

/// A path or a glob. It also matches all that lies beneath a match.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Absolute, and free of links.
    base: PathBuf,
    segments: Vec<Segment>,
    ignores_case: bool,
}

#[derive(Clone, Debug)]
enum Segment {
    /// It also matches its own spelling, since `[id]` is a common name for a folder.
    Name(OsString, Option<GlobMatcher>),
    OneOf(&'static [&'static str]),
    AnyDepth,
}

/// How far a path gets through a pattern. Two folders with equal progress give equal matches
/// beneath them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Elsewhere,
    /// The base is this many names further down.
    Above(usize),
    /// The positions that the path reaches among the segments.
    Among(u64),
    Matched,
}

impl Pattern {
    pub fn literal(path: PathBuf, ignores_case: bool) -> Self {
        Self { base: path, segments: Vec::new(), ignores_case }
    }

    /// `rest` may have `*`, `?`, `[a-z]`, `{a,b}` and `**`. `None` if it has too many names.
    pub fn glob(base: PathBuf, rest: &Path) -> Option<Self> {
        let segment = |name: &OsStr| {
            let text = name.to_str().filter(|_| Self::is_glob(Path::new(name)));
            let glob = text.and_then(|it| GlobBuilder::new(it).case_insensitive(true).build().ok());
            match text {
                Some("**") => Segment::AnyDepth,
                _ => Segment::Name(name.into(), glob.map(|glob| glob.compile_matcher())),
            }
        };
        Self::new(base, rest.iter().map(segment).collect())
    }

    /// A relative path that may lie anywhere, and then one of `names` if there are any.
    pub fn anywhere(path: &Path, names: &'static [&'static str]) -> Option<Self> {
        let is_relative = !path.starts_with("~")
            && path.components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
        let parts = path.iter().filter(|name| *name != ".");
        let mut segments = vec![Segment::AnyDepth];
        segments.extend(parts.map(|name| Segment::Name(name.into(), None)));
        segments.extend((!names.is_empty()).then_some(Segment::OneOf(names)));
        let is_usable = is_relative && segments.len() > 1;
        Self::new("/".into(), segments).filter(|_| is_usable)
    }

    fn new(base: PathBuf, segments: Vec<Segment>) -> Option<Self> {
        (segments.len() <= MAX_SEGMENTS).then_some(Self { base, segments, ignores_case: true })
    }

    pub fn is_glob(path: &Path) -> bool {
        path.as_os_str().as_bytes().iter().any(|byte| b"*?[{".contains(byte))
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn as_literal(&self) -> Option<&Path> {
        self.segments.is_empty().then_some(&self.base)
    }

    pub fn matches(&self, path: &Path) -> bool {
        self.progress(path) == Progress::Matched
    }

    /// Whether the pattern names this path on its way, so that a symbolic link here would redirect
    /// it.
    pub fn passes_through(&self, path: &Path) -> bool {
        let is_spelled_out = |position: usize| {
            let before = position.checked_sub(1).and_then(|at| self.segments.get(at));
            matches!(before, Some(Segment::Name(_, None)))
        };
        match self.progress(path) {
            Progress::Elsewhere => false,
            Progress::Above(_) | Progress::Matched => true,
            Progress::Among(reached) => {
                path == self.base
                    || (0..MAX_SEGMENTS).any(|at| reached >> at & 1 == 1 && is_spelled_out(at))
            }
        }
    }

    pub fn progress(&self, path: &Path) -> Progress {
        let (mut names, mut base) = (parts(path), parts(&self.base));
        while let Some(known) = base.next() {
            match names.next() {
                Some(name) if self.is_same(name, known) => {}
                Some(_) => return Progress::Elsewhere,
                None => return Progress::Above(base.count() + 1),
            }
        }
        let mut reached = self.with_skips(1);
        while reached >> self.segments.len() == 0 {
            let Some(name) = names.next().filter(|_| reached != 0) else {
                return if reached == 0 { Progress::Elsewhere } else { Progress::Among(reached) };
            };
            let live = self.segments.iter().enumerate().filter(|(at, _)| reached >> at & 1 == 1);
            let steps = live.map(|(at, segment)| match segment {
                Segment::AnyDepth => 1 << at,
                Segment::OneOf(all) => {
                    u64::from(all.iter().any(|it| is_same_name(name, it))) << (at + 1)
                }
                Segment::Name(known, glob) => {
                    let fits = glob.as_ref().is_some_and(|it| it.is_match(OsStr::from_bytes(name)));
                    u64::from(fits || self.is_same(name, known.as_bytes())) << (at + 1)
                }
            });
            reached = self.with_skips(steps.fold(0, |all, step| all | step));
        }
        Progress::Matched
    }

    /// `**` can match no name at all.
    fn with_skips(&self, mut reached: u64) -> u64 {
        for (at, segment) in self.segments.iter().enumerate() {
            if matches!(segment, Segment::AnyDepth) {
                reached |= (reached >> at & 1) << (at + 1);
            }
        }
        reached
    }

    fn is_same(&self, name: &[u8], known: &[u8]) -> bool {
        name == known
            || (self.ignores_case && fold_case(name).eq_ignore_ascii_case(&fold_case(known)))
    }
}

fn parts(path: &Path) -> impl Iterator<Item = &[u8]> {
    path.as_os_str().as_bytes().split(|byte| *byte == b'/').filter(|name| !name.is_empty())
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut path = self.base.clone();
        path.extend(self.segments.iter().map(|segment| match segment {
            Segment::Name(name, _) => name.clone(),
            Segment::OneOf(names) => format!("{{{}}}", names.join(",")).into(),
            Segment::AnyDepth => "**".into(),
        }));
        path.display().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glob(rest: &str) -> Pattern {
        Pattern::glob("/w".into(), rest.as_ref()).unwrap()
    }

    #[test]
    fn a_match_covers_what_lies_beneath_it() {
        for (rest, path, is_match) in [
            ("**/*.pem", "/w/a.PEM", true),
            ("**/*.pem", "/w/a/b/c.pem/d", true),
            ("**/*.pem", "/x/a.pem", false),
            ("a/*/key", "/w/a/b/key", true),
            ("a/*/key", "/w/a/b/c/key", false),
            ("app/[id]", "/w/app/[id]/page", true),
            ("*.{crt,key}", "/w/a.key", true),
        ] {
            assert_eq!(glob(rest).matches(path.as_ref()), is_match, "{rest} {path}");
        }
    }

    #[test]
    fn folders_differ_in_progress_where_a_move_would_change_a_match() {
        let differ = |rest, a: &str, b: &str| {
            glob(rest).progress(a.as_ref()) != glob(rest).progress(b.as_ref())
        };
        assert!(!differ("**/*.pem", "/w/a", "/w/b/c") && !differ("a/*/key", "/w/a/b", "/w/a/c"));
        assert!(differ("a/*/key", "/w/a/b", "/w/b") && differ("**/keys/*", "/w/keys", "/w/b"));
    }
}
