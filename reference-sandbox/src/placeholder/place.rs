//! A name in an open folder, so that no link swapped in above it can redirect a change.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::{FILE_MODE, FOLDER_MODE, Shape, is_marked};
use crate::exact;

pub struct Place<'a> {
    folder: OwnedFd,
    name: &'a OsStr,
}

impl<'a> Place<'a> {
    pub fn of(path: &'a Path) -> io::Result<Self> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::INVAL)?;
        Ok(Self { folder: exact::open_with(folder, OFlags::PATH | OFlags::DIRECTORY)?, name })
    }

    pub fn look(&self) -> io::Result<Stat> {
        Ok(rustix::fs::statat(&self.folder, self.name, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    pub fn make(&self, shape: Shape) -> io::Result<()> {
        match shape {
            Shape::Folder | Shape::Repository => self.make_folder(FOLDER_MODE),
            Shape::EmptyFile | Shape::SameFolder => self.make_file(shape.text(), FILE_MODE),
        }
    }

    pub fn make_folder(&self, mode: u32) -> io::Result<()> {
        unless_present(rustix::fs::mkdirat(&self.folder, self.name, Mode::from_raw_mode(mode)))
    }

    /// Whole or not at all where the file system allows, since git may be reading.
    pub fn make_file(&self, text: &[u8], mode: u32) -> io::Result<()> {
        let Self { folder, name } = self;
        let (flags, mode) = (OFlags::WRONLY | OFlags::CLOEXEC, Mode::from_raw_mode(mode));
        if let Ok(unnamed) = rustix::fs::openat(folder, ".", flags | OFlags::TMPFILE, mode) {
            let mut file = File::from(unnamed);
            file.write_all(text)?;
            let (from, follow) = (descriptor_path(&file), AtFlags::SYMLINK_FOLLOW);
            return unless_present(rustix::fs::linkat(CWD, from, folder, *name, follow));
        }
        match rustix::fs::openat(folder, *name, flags | OFlags::CREATE | OFlags::EXCL, mode) {
            Ok(file) => File::from(file).write_all(text),
            failed => unless_present(failed.map(drop)),
        }
    }

    /// `None` if what is there is no placeholder.
    pub fn open(&self) -> io::Result<Option<File>> {
        if !is_marked(self.look()?.st_mode) {
            return Ok(None);
        }
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        Ok(Some(rustix::fs::openat(&self.folder, self.name, flags, Mode::empty())?.into()))
    }

    pub fn still_holds(&self, file: &File) -> bool {
        let (named, open) = (self.look(), rustix::fs::fstat(file));
        named.is_ok_and(|named| open.is_ok_and(|open| open.st_ino == named.st_ino))
    }

    /// Says whether it went.
    pub fn remove(&self, flags: AtFlags) -> bool {
        rustix::fs::unlinkat(&self.folder, self.name, flags).is_ok()
    }
}

pub fn descriptor_path(descriptor: &impl AsRawFd) -> PathBuf {
    format!("/proc/self/fd/{}", descriptor.as_raw_fd()).into()
}

fn unless_present(outcome: rustix::io::Result<()>) -> io::Result<()> {
    Ok(outcome.or_else(|cause| if cause == Errno::EXIST { Ok(()) } else { Err(cause) })?)
}
