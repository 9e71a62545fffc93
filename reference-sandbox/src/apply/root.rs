//! Sets up the namespaces, and builds the private root file system inside them.
//!
//! The root is one tmpfs. Scratch folders are plain folders in it, so they share its size limit,
//! and Landlock keeps the rest of it unwritable.

use std::fs::{self, File, Permissions};
use std::io::ErrorKind::{AlreadyExists, NotFound};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{CWD, FileType};
use rustix::io::Errno;
use rustix::mount::{self, MountAttrFlags as Attr, MountPropagationFlags, UnmountFlags};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{Gid, Uid};

use super::mounts::{self, attach, copy_of, inside};
use crate::error::{Context, Result};
use crate::host::additions::Content;
use crate::host::git::{Sibling, View};
use crate::paths::Kind;
use crate::plan::files::{Access, Entry, Source};
use crate::plan::home::GeneratedFile;
use crate::plan::{Enforcer, Plan};
use crate::sys;

pub const NAMESPACES: libc::c_int = libc::CLONE_NEWUSER
    | libc::CLONE_NEWNS
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWIPC;

/// Files that describe the whole host, and need no capability to read.
const MASKED_IN_PROC: &[&str] =
    &["keys", "timer_list", "kpagecount", "kpageflags", "kpagecgroup", "slabinfo", "vmallocinfo"];

/// A temporary file takes about a kilobyte of the kernel's memory, which counts towards no limit.
const BYTES_FOR_EACH_FILE: u64 = 8 << 10;
const MIN_FILES: u64 = 16 << 10;

/// Holds the changes of overlays. It is covered before the command starts.
const OVERLAY_STORE: &str = ".sandbox";

/// Proof that the new namespaces are usable.
pub struct Namespace {
    proc: OwnedFd,
}

/// The steps that a host may forbid after it let the namespaces be made, as AppArmor and container
/// runtimes do. Only a failure here leads to a run without namespaces.
pub fn set_up_namespaces(user: Uid, group: Gid) -> io::Result<Namespace> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // Read-only, since root needs no capability to write much of `/proc/sys`.
    let attributes = Attr::MOUNT_ATTR_RDONLY | Attr::MOUNT_ATTR_NODEV | Attr::MOUNT_ATTR_NOEXEC;
    Ok(Namespace { proc: mounts::new("proc", &[], attributes)? })
}

/// `trust` is the files of the proxy's authority.
pub fn build(plan: &Plan, namespace: &Namespace, trust: &[GeneratedFile]) -> Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)
        .context("open a socket")?;
    sys::bring_up_loopback(socket.as_fd()).context("bring up the loopback")?;

    let size = plan.limits.iter().find(|planned| planned.by == Enforcer::Tmpfs).map(|it| it.value);
    let files = size.map(|size| (size / BYTES_FOR_EACH_FILE).max(MIN_FILES).to_string());
    let size = size.map(|size| size.to_string());
    let mut options = vec![("mode", "755")];
    options.extend(size.as_deref().map(|size| ("size", size)));
    options.extend(files.as_deref().map(|files| ("nr_inodes", files)));
    let root =
        mounts::new("tmpfs", &options, Attr::MOUNT_ATTR_NODEV).context("make the private root")?;
    // Stacked on `/`, it hides nothing yet: absolute paths still lead to the host, and relative
    // ones into the new root.
    attach(&root, Path::new("/")).context("mount the private root")?;
    rustix::process::fchdir(&root).context("enter the private root")?;

    let overlay_store = Path::new(OVERLAY_STORE);
    fs::create_dir(overlay_store).context("make the private root")?;
    for file in plan.generated_files.iter().chain(trust) {
        write_generated(file, Path::new("."))
            .context(format_args!("write {}", file.path.display()))?;
    }
    for (index, entry) in plan.files.entries.iter().enumerate() {
        let manner = if entry.source == Source::Overlay { "make an overlay of" } else { "mount" };
        place(entry, namespace, &overlay_store.join(index.to_string()))
            .context(format_args!("{manner} {}", entry.path.display()))?;
    }
    for path in &plan.protection.masks {
        mounts::mask(inside(path), 0).context(format_args!("protect {}", path.display()))?;
    }
    // Links come last, so that nothing is made through one.
    let (links, files): (Vec<_>, Vec<_>) =
        plan.files.siblings.iter().partition(|file| matches!(file.view, View::Link(_)));
    for file in files.into_iter().chain(links) {
        match place_sibling(file) {
            // The host has just removed it, or a grant needs its place.
            Err(cause) if matches!(cause.kind(), NotFound | AlreadyExists) => {}
            placed => placed.context(format_args!("show {}", file.path.display()))?,
        }
    }
    mounts::mask(overlay_store, 0o555).context("make the private root")?;
    for link in &plan.files.links {
        let path = inside(&link.path);
        make_parent(path)
            .and_then(|()| std::os::unix::fs::symlink(&link.target, path))
            // Where the host links `/var/tmp` or the like, a scratch folder is already in place.
            .or_else(|error| if path.is_dir() || path.is_symlink() { Ok(()) } else { Err(error) })
            .context(format_args!("link {}", link.path.display()))?;
    }
    rustix::process::pivot_root(".", ".").context("switch to the private root")?;
    mount::unmount(".", UnmountFlags::DETACH).context("let go of the host's root")?;
    std::env::set_current_dir("/").context("enter the private root")
}

/// For each protected grant, a read-only mount of it that is attached nowhere.
pub fn read_only_views(plan: &Plan) -> Result<Vec<(&Path, OwnedFd)>> {
    let roots = plan.protection.roots.iter().filter(|root| plan.namespaces && root.is_dir());
    let view = |root| copy_of(root, Kind::Folder, Access::Read).map(|view| (root, view));
    roots
        .map(|root| view(root.as_path()).context(format_args!("protect {}", root.display())))
        .collect()
}

/// Mounts one entry of the plan. `store` is an unused path, for an overlay's upper and work
/// folders.
fn place(entry: &Entry, namespace: &Namespace, store: &Path) -> io::Result<()> {
    let target = inside(&entry.path);
    match &entry.source {
        Source::Host { kind, .. } if *kind != Kind::Folder => {
            make_file(target)?;
        }
        _ => fs::create_dir_all(target)?,
    }
    match &entry.source {
        Source::Scratch => Ok(()),
        Source::Host { path, kind } => attach(&copy_of(path, *kind, entry.access)?, target),
        Source::Overlay => attach(&mounts::overlay(&entry.path, store)?, target),
        Source::Cache => {
            let read_only = |_| copy_of(&entry.path, Kind::Folder, Access::Read);
            attach(&mounts::overlay(&entry.path, store).or_else(read_only)?, target)
        }
        Source::Terminals => {
            attach(&mounts::new("devpts", &[("ptmxmode", "666")], Attr::MOUNT_ATTR_NOEXEC)?, target)
        }
        Source::Proc => {
            attach(&namespace.proc, target)?;
            let masked = MASKED_IN_PROC.iter().map(|name| target.join(name));
            masked.filter(|path| path.exists()).try_for_each(|path| {
                attach(&copy_of(Path::new("/dev/null"), Kind::Device, Access::Read)?, &path)
            })
        }
    }
}

fn place_sibling(Sibling { path, view }: &Sibling) -> io::Result<()> {
    let target = inside(path);
    make_parent(target)?;
    match view {
        View::Contents => {
            File::create_new(target)?;
            attach(&copy_of(path, Kind::File, Access::Read)?, target)
        }
        View::NameOnly(Kind::Folder) => fs::create_dir_all(target),
        // Unreadable, so that git refuses to record it as it looks here.
        View::NameOnly(_) => File::create_new(target)?.set_permissions(Permissions::from_mode(0o0)),
        View::Link(to) => std::os::unix::fs::symlink(to, target),
    }
}

/// Writes a generated file beneath `top`.
pub fn write_generated(file: &GeneratedFile, top: &Path) -> io::Result<()> {
    let path = top.join(inside(&file.path));
    make_parent(&path)?;
    let made = match &file.content {
        Content::Bytes(bytes) => {
            let mut new = File::options();
            let new = new.write(true).create_new(true).mode(0o600).open(path);
            new.and_then(|mut new| new.write_all(bytes))
        }
        Content::Link(target) => std::os::unix::fs::symlink(target, path),
    };
    made.or_else(|cause| if cause.kind() == AlreadyExists { Ok(()) } else { Err(cause) })
}

/// Makes an empty file to mount on, unless something is there already.
fn make_file(path: &Path) -> io::Result<()> {
    let make = || rustix::fs::mknodat(CWD, path, FileType::RegularFile, 0o644.into(), 0);
    match make() {
        Err(Errno::NOENT) => make_parent(path).and_then(|()| Ok(make()?)),
        Err(Errno::EXIST) => Ok(()),
        made => Ok(made?),
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
