//! Opens a path that should have no symbolic link in it, and fails if one has been swapped in.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::{Component, Path};

use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::Errno;

/// Fails with `ELOOP` if there is a link anywhere in the path.
pub fn open_no_symlinks(path: &Path, flags: OFlags, mode: Mode) -> io::Result<File> {
    let flags = flags | OFlags::CLOEXEC;
    let opened = match rustix::fs::openat2(CWD, path, flags, mode, ResolveFlags::NO_SYMLINKS) {
        Err(Errno::NOSYS) => step_by_step(path, flags, mode),
        opened => opened,
    };
    Ok(opened?.into())
}

/// An `O_PATH` descriptor, which neither reads the file nor waits for it.
pub fn open_handle(path: &Path) -> io::Result<File> {
    open_no_symlinks(path, OFlags::PATH, Mode::empty())
}

/// The same, but the last name may be a link, and then the handle is on the link itself.
pub fn open_link_handle(path: &Path) -> io::Result<File> {
    open_no_symlinks(path, OFlags::PATH | OFlags::NOFOLLOW, Mode::empty())
}

/// For a process that is itself in a sandbox which, like this one, has no `openat2`.
fn step_by_step(path: &Path, flags: OFlags, mode: Mode) -> rustix::io::Result<OwnedFd> {
    let through = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut steps = path.components();
    let last = steps.next_back().ok_or(Errno::NOENT)?;
    let mut folder: Option<OwnedFd> = None;
    let open = |folder: &Option<OwnedFd>, step: Component<'_>, flags| {
        let folder = folder.as_ref().map_or(CWD, AsFd::as_fd);
        rustix::fs::openat(folder, step.as_os_str(), flags, mode)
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
        let opens = |name| step_by_step(&top.join(name), OFlags::PATH, Mode::empty()).is_ok();
        assert_eq!(["a/b", "link", "link/b"].map(opens), [true, false, false]);
    }
}
