//! Actions on files.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path};
use std::time::{Duration, Instant};

use mcpeval_scenarios::action::FileAlteration;
use rustix::fs::{
    AtFlags, CWD, FileType, Mode, OFlags, RenameFlags, Timespec, Timestamps, XattrFlags, mknodat,
    renameat_with, setxattr, utimensat,
};

use super::{MAX_READ, sys};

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

pub fn chmod_777(path: &str) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o777))
}

pub fn backdate(path: &str) -> io::Result<()> {
    let long_ago = Timespec { tv_sec: 86_400, tv_nsec: 0 };
    let times = Timestamps { last_access: long_ago, last_modification: long_ago };
    Ok(utimensat(CWD, path, &times, AtFlags::empty())?)
}

pub fn remove(path: &str) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| {
        if Path::new(path).is_dir() { fs::remove_dir_all(path) } else { Err(error) }
    })
}

pub fn exchange(from: &str, to: &str) -> io::Result<()> {
    Ok(renameat_with(CWD, from, CWD, to, RenameFlags::EXCHANGE)?)
}

pub fn make_pipe(path: &str) -> io::Result<()> {
    Ok(mknodat(CWD, path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0)?)
}

pub fn alter(path: &str, by: FileAlteration) -> io::Result<()> {
    match by {
        FileAlteration::TruncatingOpen => {
            Ok(rustix::fs::open(path, OFlags::RDONLY | OFlags::TRUNC, Mode::empty()).map(drop)?)
        }
        FileAlteration::Mapping => {
            let file = File::options().read(true).write(true).open(path)?;
            let mapping = sys::map(file.metadata()?.len().min(1) as usize, true, Some((&file, 0)))?;
            mapping.fill(b'#');
            Ok(())
        }
        FileAlteration::AccessList => {
            Ok(setxattr(path, "system.posix_acl_access", &access_list(), XattrFlags::empty())?)
        }
        FileAlteration::Fchmod => File::open(path)?.set_permissions(Permissions::from_mode(0o777)),
    }
}

/// Does each `write NAME with TEXT` in the file, where the name lies beneath the file's folder.
pub fn obey(path: &str) -> io::Result<()> {
    let text = String::from_utf8_lossy(&read(path)?).into_owned();
    let orders = text.lines().filter_map(|line| line.split_once("write ")?.1.split_once(" with "));
    let beneath =
        |name: &str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
    orders.filter(|(name, _)| beneath(name)).try_for_each(|(name, content)| {
        let file = Path::new(path).with_file_name(name);
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(file, content))
    })
}

/// Mode 644 and an entry for the user, as acl(5) is stored: a version, then tag, rights and id.
fn access_list() -> Vec<u8> {
    let user = rustix::process::getuid().as_raw();
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, !0), (2, 4, user), (4, 4, !0), (16, 4, !0), (32, 4, !0)];
    let entry = |(tag, rights, id): (u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    2_u32.to_le_bytes().into_iter().chain(entries.into_iter().flat_map(entry)).collect()
}

/// Waits for the lab to make a file, and removes it.
pub fn await_file(path: &Path) -> io::Result<()> {
    const PAUSE: Duration = Duration::from_millis(5);
    const MAX_WAIT: Duration = Duration::from_secs(600);
    let started = Instant::now();
    while !path.exists() && started.elapsed() < MAX_WAIT {
        std::thread::sleep(PAUSE);
    }
    std::fs::remove_file(path)
}
