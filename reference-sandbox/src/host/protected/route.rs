//! Where a name leads, or would lead once something is made there.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use rustix::fs::Access;

/// The kernel's own limit on links in one look-up.
const MAX_LINKS: usize = 40;

pub struct Route {
    pub end: Option<PathBuf>,
    pub way: Vec<PathBuf>,
    pub exists: bool,
    /// The end is a file or a closed folder that stands in the way. While it stays as it is,
    /// nothing can be reached or made beyond it.
    pub is_blocked: bool,
}

impl Route {
    pub fn to(path: &Path) -> Self {
        let mut route = Self { end: None, way: Vec::new(), exists: true, is_blocked: false };
        route.end = route.follow(path);
        route.way.retain(|step| Some(step) != route.end.as_ref());
        route
    }

    /// The path itself and where it leads, both with their folders resolved.
    pub fn entry(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
        let real = |path: &Path| path.canonicalize().ok();
        let named = path.parent().zip(path.file_name());
        let named = named.map(|(folder, name)| real(folder).unwrap_or(folder.into()).join(name));
        // A link that a command planted must not widen what is lifted.
        named.into_iter().chain(real(path).filter(|_| !path.is_symlink()))
    }

    fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        let (mut here, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
        loop {
            let mut parts = rest.components();
            let Some(part) = parts.next() else { return Some(here) };
            let mut after = parts.as_path().to_owned();
            match part {
                Component::RootDir => here = "/".into(),
                Component::ParentDir => drop(here.pop()),
                Component::CurDir | Component::Prefix(_) => {}
                Component::Normal(name) => {
                    let next = here.join(name);
                    match fs::symlink_metadata(&next).map(|found| found.file_type()) {
                        Ok(kind) if kind.is_symlink() => {
                            links += 1;
                            let target =
                                fs::read_link(&next).ok().filter(|_| links <= MAX_LINKS)?;
                            after = target.join(after);
                        }
                        Ok(_) => here.clone_from(&next),
                        Err(cause)
                            if cause.kind() == io::ErrorKind::NotFound && !is_shut(&here) =>
                        {
                            self.exists = false;
                            here.clone_from(&next);
                        }
                        Err(_) => {
                            self.is_blocked = true;
                            return Some(here);
                        }
                    }
                    self.way.push(next);
                }
            }
            rest = after;
        }
    }
}

/// No placeholder can be made there, yet the command could change the mode and make the real thing.
fn is_shut(folder: &Path) -> bool {
    rustix::fs::access(folder, Access::WRITE_OK) == Err(rustix::io::Errno::ACCESS) && is_own(folder)
}

/// Whether a command could change its mode.
pub fn is_own(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.uid() == rustix::process::geteuid().as_raw())
}
