//! Resolves a path as the caller would, to an open handle and a real path with no symbolic links.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, ResolveFlags, Stat};
use rustix::io::Errno;

use super::caller::Caller;
use super::{Identity, Supervisor};
use crate::paths::{MAX_LINKS, PathExt, open_no_symlinks};

const HANDLE: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// The kernel adds this to the name of an open file that has lost it.
const DELETED: &[u8] = b" (deleted)";

/// The path that the caller asked for, made absolute.
#[derive(PartialEq)]
pub struct RequestedPath {
    pub path: PathBuf,
    /// Whether it needs no resolving but for symbolic links: it has no `..`, and is not in `/proc`
    /// or `/dev`.
    pub is_plain: bool,
}

#[derive(PartialEq)]
pub enum Target {
    Path { path: RequestedPath, follows: bool },
    Descriptor(i32),
}

/// A file or folder that exists, with its real path.
pub struct ResolvedFile {
    pub handle: File,
    pub status: Metadata,
    /// Its real path, or the last one that it had. A pipe or a socket has no absolute path.
    pub name: PathBuf,
    is_unlinked: bool,
}

/// A name in an open folder, so that no link swapped in above it can redirect a change.
pub struct Entry {
    pub folder: OwnedFd,
    /// With the final slash, if it was spelled with one.
    pub name: OsString,
    pub path: PathBuf,
}

pub struct Proc {
    top: OwnedFd,
    own_files: OwnedFd,
}

impl RequestedPath {
    pub fn new(path: PathBuf) -> Self {
        let bytes = path.as_os_str().as_bytes();
        let names = || bytes.split(|byte| *byte == b'/').skip(1);
        if names().all(|name| !matches!(name, b"" | b"." | b"..")) {
            let is_special =
                path.is_under("/proc") || (path.is_under("/dev") && !path.is_under("/dev/shm"));
            return Self { path, is_plain: !is_special };
        }
        let is_tidy =
            names().all(|name| name != b"..") && !matches!(names().last(), Some(b"" | b"."));
        if is_tidy {
            Self::new(path.components().collect())
        } else {
            Self { path, is_plain: false }
        }
    }
}

impl ResolvedFile {
    /// Whether the name still leads to it.
    pub fn is_named(&self) -> bool {
        self.name.is_absolute()
            && self.name.symlink_metadata().is_ok_and(|it| identity(&it) == identity(&self.status))
    }
}

impl Entry {
    /// Opens the folder above `path`, which must have no symbolic link in it.
    pub fn at(path: &Path) -> io::Result<Self> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        let folder = open_no_symlinks(folder, HANDLE | OFlags::DIRECTORY, Mode::empty())?.into();
        Ok(Self { folder, name: name.into(), path: path.into() })
    }

    pub fn stat_entry(&self) -> io::Result<Stat> {
        let name = self.path.file_name().unwrap_or_default();
        Ok(rustix::fs::statat(&self.folder, name, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    pub fn kind(&self) -> io::Result<FileType> {
        self.stat_entry().map(|found| FileType::from_raw_mode(found.st_mode))
    }
}

impl Proc {
    pub fn open() -> io::Result<Self> {
        let open = |path| rustix::fs::open(path, HANDLE | OFlags::DIRECTORY, Mode::empty());
        Ok(Self { top: open("/proc")?, own_files: open("/proc/self/fd")? })
    }

    /// Opens the very file that a handle is on.
    pub fn reopen(&self, handle: &impl AsRawFd, flags: OFlags) -> io::Result<File> {
        let flags = (flags | OFlags::CLOEXEC | OFlags::NOCTTY)
            - OFlags::NOFOLLOW
            - OFlags::CREATE
            - OFlags::EXCL;
        let number = handle.as_raw_fd().to_string();
        Ok(rustix::fs::openat(&self.own_files, number, flags, Mode::empty())?.into())
    }

    fn identify(&self, handle: OwnedFd) -> io::Result<ResolvedFile> {
        let number = handle.as_raw_fd().to_string();
        let name = rustix::fs::readlinkat(&self.own_files, number, Vec::new())?.into_bytes();
        let (handle, path) =
            (File::from(handle), |name: &[u8]| PathBuf::from(OsStr::from_bytes(name)));
        let mut found = ResolvedFile {
            status: handle.metadata()?,
            handle,
            name: path(&name),
            is_unlinked: false,
        };
        if let Some(last) = name.strip_suffix(DELETED).filter(|_| !found.is_named()) {
            (found.name, found.is_unlinked) = (path(last), true);
        }
        Ok(found)
    }
}

impl Supervisor<'_> {
    pub(super) fn resolve_base(
        &self,
        caller: Caller,
        folder: i32,
        text: Vec<u8>,
    ) -> io::Result<RequestedPath> {
        let whole = match text.first() {
            None => return Err(Errno::NOENT.into()),
            Some(b'/') => text,
            Some(_) => {
                let base =
                    rustix::fs::readlinkat(&self.proc.top, link_to(caller, folder), Vec::new());
                let mut base = base.map_err(bad_descriptor)?.into_bytes();
                if !base.starts_with(b"/") {
                    return Err(Errno::NOTDIR.into());
                }
                base.push(b'/');
                base.extend(text);
                base
            }
        };
        let path = PathBuf::from(OsString::from_vec(whole));
        // The host's is shared with all its programs.
        let shared_memory = self.plan.host_scratch.as_ref().and_then(|scratch| {
            Some(scratch.join("shm").join(path.strip_prefix("/dev/shm").ok()?))
        });
        Ok(RequestedPath::new(shared_memory.unwrap_or(path)))
    }

    pub(super) fn find(&mut self, caller: Caller, target: &Target) -> io::Result<ResolvedFile> {
        match target {
            Target::Path { path, follows } => self.locate(caller, &path.path, *follows),
            Target::Descriptor(number) => {
                let link = link_to(caller, *number);
                let handle = rustix::fs::openat(&self.proc.top, link, HANDLE, Mode::empty());
                self.identify(handle.map_err(bad_descriptor)?)
            }
        }
    }

    pub(super) fn locate(
        &mut self,
        caller: Caller,
        path: &Path,
        follows: bool,
    ) -> io::Result<ResolvedFile> {
        // To the kernel, `/proc/self` would be the supervisor.
        if !path.is_under("/proc") && !path.is_under("/dev/fd") {
            let flags = if follows { HANDLE } else { HANDLE | OFlags::NOFOLLOW };
            match rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_MAGICLINKS)
            {
                // `/dev/stdin` and the like lead there too.
                Err(Errno::LOOP) => {}
                Err(Errno::NOENT | Errno::ACCESS) if path.is_under("/dev") => {}
                handle => {
                    let found = self.identify(handle?)?;
                    if !found.name.is_under("/proc") {
                        return Ok(found);
                    }
                }
            }
        }
        self.walk(caller, path, follows)
    }

    /// `None` for a path that ends in `.` or `..`, which no call can change.
    pub(super) fn entry(
        &mut self,
        caller: Caller,
        requested: &RequestedPath,
    ) -> io::Result<Option<Entry>> {
        if requested.is_plain {
            match Entry::at(&requested.path) {
                Err(cause) if is(&cause, Errno::LOOP) => {}
                entry => return entry.map(Some),
            }
        }
        let whole = requested.path.as_os_str().as_bytes();
        let end = whole.iter().rposition(|byte| *byte != b'/').map_or(0, |at| at + 1);
        let start =
            whole.split_at(end).0.iter().rposition(|byte| *byte == b'/').map_or(0, |at| at + 1);
        let (folder, name) = whole.split_at(start);
        let bare = name.split_at(end - start).0;
        if matches!(bare, b"" | b"." | b"..") {
            return Ok(None);
        }
        let folder = self.locate(caller, OsStr::from_bytes(folder).as_ref(), true)?;
        if !folder.is_named() {
            return Err(Errno::NOENT.into());
        }
        let path = folder.name.join(OsStr::from_bytes(bare));
        Ok(Some(Entry { folder: folder.handle.into(), name: OsStr::from_bytes(name).into(), path }))
    }

    /// A file that has lost the name it was opened by is judged by another. If none is known, it may
    /// be a protected or an outside file's.
    fn identify(&self, handle: OwnedFd) -> io::Result<ResolvedFile> {
        let mut found = self.proc.identify(handle)?;
        let has_other_name =
            found.is_unlinked && found.status.is_file() && found.status.nlink() > 0;
        if has_other_name && self.root(&found.name).is_some() {
            let mut others = self.hard_links.other_names(&found.name, &found.status);
            found.name = others.pop().ok_or(Errno::ACCESS)?;
        }
        Ok(found)
    }

    /// Takes one name at a time, so that `/proc` is read as the caller would read it.
    fn walk(&mut self, caller: Caller, path: &Path, follows: bool) -> io::Result<ResolvedFile> {
        let step = |from: &OwnedFd, name: &[u8], flags| {
            rustix::fs::openat(from, OsStr::from_bytes(name), HANDLE | flags, Mode::empty())
        };
        let root = || rustix::fs::open("/", HANDLE, Mode::empty());
        let names = |text: &[u8]| -> Vec<Vec<u8>> {
            text.rsplit(|it| *it == b'/').map(Vec::from).collect()
        };
        let (mut here, mut rest, mut links) = (root()?, names(path.as_os_str().as_bytes()), 0);
        while let Some(name) = rest.pop() {
            let next = step(&here, if name.is_empty() { b"." } else { &name }, OFlags::NOFOLLOW)?;
            let is_link = FileType::from_raw_mode(rustix::fs::fstat(&next)?.st_mode).is_symlink();
            if !is_link || (rest.is_empty() && !follows) {
                here = next;
                continue;
            }
            links += 1;
            let link = self.proc.identify(next)?;
            let is_of_process = link.name.is_under("/proc") && link.name.iter().count() > 3;
            if links > MAX_LINKS {
                return Err(Errno::LOOP.into());
            } else if is_of_process {
                self.check_proc(&link.name)?;
                here = step(&here, &name, OFlags::empty())?;
            } else {
                let target = self.target(caller, &link)?;
                if target.starts_with(b"/") {
                    here = root()?;
                }
                rest.extend(names(&target));
            }
        }
        self.identify(here)
    }

    /// The text of a link, as the caller would read it.
    pub(super) fn target(&mut self, caller: Caller, link: &ResolvedFile) -> io::Result<Vec<u8>> {
        let mut process = || self.callers.process(caller).map(|id| id.as_raw_pid());
        Ok(match link.name.to_str() {
            Some("/proc/self") => process()?.to_string().into(),
            Some("/proc/thread-self") => format!("{}/task/{}", process()?, caller.0).into(),
            _ => rustix::fs::readlinkat(link.handle.as_fd(), "", Vec::new())?.into_bytes(),
        })
    }
}

/// The handle's path in `/proc/self/fd`, for calls that take no descriptor.
pub fn path_to(handle: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
}

pub fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino())
}

pub fn is(cause: &io::Error, errno: Errno) -> bool {
    Errno::from_io_error(cause) == Some(errno)
}

fn link_to(caller: Caller, descriptor: i32) -> String {
    match descriptor {
        libc::AT_FDCWD => format!("{}/cwd", caller.0),
        number => format!("{}/fd/{number}", caller.0),
    }
}

fn bad_descriptor(cause: Errno) -> Errno {
    if cause == Errno::NOENT { Errno::BADF } else { cause }
}
