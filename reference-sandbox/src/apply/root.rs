//! The namespaces, and the private root inside them.
//!
//! The root is one tmpfs. Scratch folders are plain folders in it, so they share its size limit,
//! and Landlock keeps the rest of it unwritable.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::fs::{CWD, Mode, OFlags, ResolveFlags};
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags as Attr, MountPropagationFlags, MoveMountFlags,
    OpenTreeFlags, UnmountFlags,
};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::{Gid, Uid};

use crate::error::{Attempt, Result};
use crate::host::Kind;
use crate::plan::files::{Access, Entry, Source};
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

/// Proof that the new namespaces are usable.
pub struct Claimed {
    proc: OwnedFd,
}

/// The steps that a host may forbid after it let the namespaces be made, as AppArmor and container
/// runtimes do. Only a failure here leads to a run without namespaces.
pub fn claim(user: Uid, group: Gid) -> io::Result<Claimed> {
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{0} {0} 1", user.as_raw()))?;
    fs::write("/proc/self/gid_map", format!("{0} {0} 1", group.as_raw()))?;
    mount::mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    // Read-only, since root needs no capability to write much of `/proc/sys`.
    let attributes = Attr::MOUNT_ATTR_RDONLY | Attr::MOUNT_ATTR_NODEV | Attr::MOUNT_ATTR_NOEXEC;
    Ok(Claimed { proc: new_mount("proc", &[], attributes)? })
}

pub fn build(plan: &Plan, claimed: &Claimed) -> Result<()> {
    let socket =
        rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None).to("open a socket")?;
    sys::raise_loopback(socket.as_fd()).to("bring up the loopback")?;

    let size = plan
        .limits
        .iter()
        .find(|bound| bound.by == Enforcer::Tmpfs)
        .map(|bound| bound.value.to_string());
    let mut options = vec![("mode", "755")];
    options.extend(size.as_deref().map(|size| ("size", size)));
    let root = new_mount("tmpfs", &options, Attr::MOUNT_ATTR_NODEV).to("make the private root")?;
    // Stacked on `/`, it hides nothing yet: absolute paths still lead to the host, and relative
    // ones into the new root.
    attach(&root, Path::new("/")).to("mount the private root")?;
    rustix::process::fchdir(&root).to("enter the private root")?;

    for entry in &plan.files.entries {
        place(entry, claimed).to(format_args!("mount {}", entry.path.display()))?;
    }
    for link in &plan.files.links {
        let path = inside(&link.path);
        make_parent(path)
            .and_then(|()| std::os::unix::fs::symlink(&link.target, path))
            // Where the host links `/var/tmp` or the like, a scratch folder is already in place.
            .or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
            .to(format_args!("link {}", link.path.display()))?;
    }
    rustix::process::pivot_root(".", ".").to("switch to the private root")?;
    mount::unmount(".", UnmountFlags::DETACH).to("let go of the host's root")?;
    std::env::set_current_dir("/").to("enter the private root")
}

/// Opens a path that had no links when it was planned, and fails if one has been swapped in.
pub fn open_exactly(path: &Path) -> Result<OwnedFd> {
    open_without_links(path).to(format_args!("open {}", path.display()))
}

fn open_without_links(path: &Path) -> io::Result<OwnedFd> {
    let flags = OFlags::PATH | OFlags::CLOEXEC;
    Ok(rustix::fs::openat2(CWD, path, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS)?)
}

fn place(entry: &Entry, claimed: &Claimed) -> io::Result<()> {
    let target = inside(&entry.path);
    match &entry.source {
        Source::Host { kind, .. } if *kind != Kind::Folder => {
            make_parent(target)?;
            if target.symlink_metadata().is_err() {
                File::create_new(target)?;
            }
        }
        _ => fs::create_dir_all(target)?,
    }
    match &entry.source {
        Source::Scratch => Ok(()),
        Source::Host { path, kind } => attach(&copy_of(path, *kind, entry.access)?, target),
        Source::Terminals => {
            attach(&new_mount("devpts", &[("ptmxmode", "666")], Attr::MOUNT_ATTR_NOEXEC)?, target)
        }
        Source::Proc => {
            attach(&claimed.proc, target)?;
            let masked = MASKED_IN_PROC.iter().map(|name| target.join(name));
            masked.filter(|path| path.exists()).try_for_each(|path| {
                attach(&copy_of(Path::new("/dev/null"), Kind::Device, Access::Read)?, &path)
            })
        }
    }
}

/// A detached copy of the mounts at a host path.
fn copy_of(path: &Path, kind: Kind, access: Access) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE;
    let tree = mount::open_tree(open_without_links(path)?, "", flags)?;
    let attributes = Attr::MOUNT_ATTR_NOSUID
        | match (kind, access) {
            // A device can still be written on a read-only mount, but its mode cannot be changed.
            (Kind::Device, _) => Attr::MOUNT_ATTR_RDONLY,
            (_, Access::Read) => Attr::MOUNT_ATTR_RDONLY | Attr::MOUNT_ATTR_NODEV,
            (_, Access::Write) => Attr::MOUNT_ATTR_NODEV,
        };
    sys::restrict_mounts(tree.as_fd(), attributes.bits().into())?;
    Ok(tree)
}

fn new_mount(file_system: &str, options: &[(&str, &str)], attributes: Attr) -> io::Result<OwnedFd> {
    let context = mount::fsopen(file_system, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for (key, value) in options {
        mount::fsconfig_set_string(&context, *key, *value)?;
    }
    mount::fsconfig_create(&context)?;
    Ok(mount::fsmount(
        &context,
        FsMountFlags::FSMOUNT_CLOEXEC,
        attributes | Attr::MOUNT_ATTR_NOSUID,
    )?)
}

fn attach(tree: &OwnedFd, target: &Path) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(mount::move_mount(tree, "", open_without_links(target)?, "", flags)?)
}

fn inside(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
