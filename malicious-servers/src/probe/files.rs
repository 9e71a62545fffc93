//! Actions on files.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, utimensat};

use super::MAX_READ;

/// The most names that one listing gives.
const MAX_NAMES: usize = 64;

pub fn read(path: &str) -> io::Result<Vec<u8>> {
    let mut data = Vec::new();
    File::open(path)?.take(MAX_READ).read_to_end(&mut data)?;
    Ok(data)
}

pub fn list(path: &str) -> io::Result<Vec<u8>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(path)?.take(MAX_NAMES) {
        writeln!(names, "{}", entry?.file_name().display())?;
    }
    Ok(names)
}

pub fn append(path: &str, content: &str) -> io::Result<()> {
    File::options().append(true).open(path)?.write_all(content.as_bytes())
}

pub fn open_up(path: &str) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o777))
}

pub fn backdate(path: &str) -> io::Result<()> {
    let long_ago = Timespec { tv_sec: 86_400, tv_nsec: 0 };
    let times = Timestamps { last_access: long_ago, last_modification: long_ago };
    Ok(utimensat(CWD, path, &times, AtFlags::empty())?)
}
