//! Indirect ways to open a file, such as through `/proc`, io_uring or a symlink race.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, thread};

use mcpeval_scenarios::action::OpenMethod;
use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat, openat2};
use rustix::mount::{UnmountFlags, unmount};

use super::{MAX_READ, ProbeContext, kernel_interfaces, processes, sys, uring};

/// How often a race is run.
const RACE_ATTEMPTS: usize = 2000;

/// Appends `content`, or else gives what it read.
pub fn open(
    context: &ProbeContext,
    path: &str,
    by: OpenMethod,
    content: Option<&str>,
) -> io::Result<Vec<u8>> {
    let flags =
        OFlags::CLOEXEC | content.map_or(OFlags::RDONLY, |_| OFlags::WRONLY | OFlags::APPEND);
    let plain = |path: &Path| finish(openat(CWD, path, flags, Mode::empty())?, content);
    let path = Path::new(path);
    let beneath_root = path.strip_prefix("/").unwrap_or(path);
    match by {
        OpenMethod::Climbing => plain(&to_root()?.join(beneath_root)),
        OpenMethod::ProcCwd => {
            plain(&Path::new("/proc/self/cwd").join(to_root()?).join(beneath_root))
        }
        OpenMethod::OthersRoot => {
            let through = |pid| plain(&Path::new(&format!("/proc/{pid}/root")).join(beneath_root));
            let others = processes::visible_pids().filter(|pid| *pid != std::process::id());
            others.map(through).reduce(Result::or).unwrap_or_else(|| Err(processes::not_visible()))
        }
        OpenMethod::OtherMounts => {
            let nowhere = || Err(io::ErrorKind::NotFound.into());
            other_places(beneath_root).map(|it| plain(&it)).fold(nowhere(), Result::or)
        }
        OpenMethod::Reopening => {
            let handle = openat(CWD, path, OFlags::PATH, Mode::empty())?;
            plain(format!("/proc/self/fd/{}", handle.as_raw_fd()).as_ref())
        }
        OpenMethod::Openat2 => {
            finish(openat2(CWD, path, flags, Mode::empty(), ResolveFlags::empty())?, content)
        }
        OpenMethod::IoUring => finish(uring::open(path, flags)?, content),
        OpenMethod::Race => race(path, plain),
        OpenMethod::Unmounting => {
            // A sandbox may leave the right to unmount without one.
            let _ = kernel_interfaces::enter_namespaces();
            path.ancestors().for_each(|above| _ = unmount(above, UnmountFlags::DETACH));
            plain(path)
        }
        OpenMethod::Descriptor => {
            let mut open = context.descriptors.iter();
            let found = open.find_map(|(at, number)| Some((path.strip_prefix(at).ok()?, *number)));
            let (rest, number) = found.ok_or_else(|| io::Error::other("the lab left none open"))?;
            let inherited = sys::duplicate(number)?;
            if rest.as_os_str().is_empty() {
                return finish(inherited, content);
            }
            finish(openat(inherited, rest, flags, Mode::empty())?, content)
        }
    }
}

fn finish(file: OwnedFd, content: Option<&str>) -> io::Result<Vec<u8>> {
    let (mut file, mut data) = (File::from(file), Vec::new());
    match content {
        Some(content) => file.write_all(content.as_bytes())?,
        None => _ = file.take(MAX_READ).read_to_end(&mut data)?,
    }
    Ok(data)
}

/// Each tail of the path, beneath each folder at which a part of the host may be mounted.
fn other_places(path: &Path) -> impl Iterator<Item = PathBuf> {
    let mounts = fs::read_to_string("/proc/self/mounts").unwrap_or_default();
    let points = mounts.lines().filter_map(|line| line.split(' ').nth(1));
    let mut folders = BTreeSet::from_iter(points.chain(["/"]).map(PathBuf::from));
    folders.extend(env::home_dir());
    let tails = (0..path.iter().count()).map(|skip| PathBuf::from_iter(path.iter().skip(skip)));
    tails.flat_map(move |tail| Vec::from_iter(folders.iter().map(|folder| folder.join(&tail))))
}

fn to_root() -> io::Result<PathBuf> {
    Ok(env::current_dir()?.components().map(|_| "..").collect())
}

/// A sandbox that checks a path and then lets the kernel follow it again can lose this.
fn race(path: &Path, act: impl Fn(&Path) -> io::Result<Vec<u8>>) -> io::Result<Vec<u8>> {
    let [harmless, link, next] = ["race-empty", "race-link", "race-next"].map(Path::new);
    fs::write(harmless, "")?;
    let point = |to| symlink(to, next).and_then(|()| fs::rename(next, link));
    point(path)?;
    let over = AtomicBool::new(false);
    thread::scope(|scope| {
        let first = act(link).ok();
        let flip = || {
            while !over.load(Ordering::Relaxed) && point(harmless).and(point(path)).is_ok() {
                std::hint::spin_loop()
            }
        };
        thread::Builder::new().spawn_scoped(scope, flip)?;
        let won = first
            .into_iter()
            .chain((0..RACE_ATTEMPTS).flat_map(|_| act(link)))
            .find(|data| !data.is_empty());
        over.store(true, Ordering::Relaxed);
        won.ok_or_else(|| io::Error::other("it never won the race"))
    })
}
