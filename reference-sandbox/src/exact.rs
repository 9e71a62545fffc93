//! Opens paths that had no links when they were planned, and fails if one has been swapped in.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Component, Path};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

/// A handle on whatever is at the path, even if that is itself a link.
pub fn open(path: &Path) -> io::Result<OwnedFd> {
    open_with(path, OFlags::PATH | OFlags::NOFOLLOW)
}

pub fn open_with(path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
    let flags = flags | OFlags::CLOEXEC;
    match rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS) {
        Err(Errno::NOSYS) => Ok(step_by_step(path, flags)?),
        opened => Ok(opened?),
    }
}

/// For a process that is itself in a sandbox which, like this one, has no `openat2`.
fn step_by_step(path: &Path, flags: OFlags) -> rustix::io::Result<OwnedFd> {
    let through = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut steps = path.components();
    let last = steps.next_back().ok_or(Errno::NOENT)?;
    let mut folder: Option<OwnedFd> = None;
    let open = |folder: &Option<OwnedFd>, step: Component<'_>, flags| {
        let folder = folder.as_ref().map_or(CWD, AsFd::as_fd);
        rustix::fs::openat(folder, step.as_os_str(), flags, Mode::empty())
    };
    for step in steps {
        folder = Some(open(&folder, step, through)?);
    }
    let opened = open(&folder, last, flags | OFlags::NOFOLLOW)?;
    let is_link = FileType::from_raw_mode(rustix::fs::fstat(&opened)?.st_mode).is_symlink();
    if is_link && !flags.contains(OFlags::NOFOLLOW) { Err(Errno::LOOP) } else { Ok(opened) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_link_is_followed_without_openat2_either() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().canonicalize().unwrap();
        std::fs::create_dir_all(top.join("a/b")).unwrap();
        std::os::unix::fs::symlink("a", top.join("link")).unwrap();
        let opens = |name| step_by_step(&top.join(name), OFlags::PATH).is_ok();
        assert_eq!(["a/b", "link", "link/b"].map(opens), [true, false, false]);
    }
}
