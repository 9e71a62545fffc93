//! Makes mounts and puts them in place, following no links.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags as Attr, MoveMountFlags, OpenTreeFlags,
};

use crate::paths::{Kind, open_handle, open_link_handle};
use crate::plan::files::Access;
use crate::sys;

/// A detached copy of the mounts at a path.
pub fn copy_of(path: &Path, kind: Kind, access: Access) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_EMPTY_PATH
        | OpenTreeFlags::AT_RECURSIVE;
    let tree = mount::open_tree(open_handle(path)?, "", flags)?;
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

/// An option with an empty value is a flag.
pub fn new(file_system: &str, options: &[(&str, &str)], attributes: Attr) -> io::Result<OwnedFd> {
    let context = mount::fsopen(file_system, FsOpenFlags::FSOPEN_CLOEXEC)?;
    for (key, value) in options {
        match *value {
            "" => mount::fsconfig_set_flag(&context, *key)?,
            value => mount::fsconfig_set_string(&context, *key, value)?,
        }
    }
    mount::fsconfig_create(&context)?;
    let attributes = attributes | Attr::MOUNT_ATTR_NOSUID;
    Ok(mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)?)
}

/// A view of `folder` whose changes go into `store`, a new folder.
pub fn overlay(folder: &Path, store: &Path) -> io::Result<OwnedFd> {
    let (upper, work) = (store.join("changes"), store.join("work"));
    fs::create_dir_all(&upper)?;
    fs::create_dir(&work)?;
    fs::set_permissions(&upper, fs::metadata(folder)?.permissions())?;
    let layers = [open_handle(folder)?, open_handle(&upper)?, open_handle(&work)?];
    // By descriptor, since a comma or colon in a name would be taken for a separator.
    let [lower, upper, work] =
        layers.each_ref().map(|layer| format!("/proc/self/fd/{}", layer.as_raw_fd()));
    let options =
        [("lowerdir", &*lower), ("upperdir", &upper), ("workdir", &work), ("userxattr", "")];
    new("overlay", &options, Attr::MOUNT_ATTR_NODEV)
}

/// A read-only mount of an empty folder, or of a file that has nothing but the size and time of
/// `like`. The current folder must be the top of the private root.
fn blank(like: &fs::Metadata, mode: u32) -> io::Result<OwnedFd> {
    let path = Path::new(".blank");
    if like.is_dir() {
        fs::create_dir(path)?;
    } else {
        let file = File::create_new(path)?;
        file.set_len(like.size())?;
        file.set_modified(like.modified()?)?;
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode))?;
    copy_of(path, Kind::File, Access::Read)
}

/// Mounts a [`blank`] on the target.
pub fn mask(target: &Path, mode: u32) -> io::Result<()> {
    let like = open_link_handle(target)?.metadata()?;
    let outcome = blank(&like, mode).and_then(|tree| attach(&tree, target));
    // Only now: the kernel attaches no mount of a file that has lost its name.
    let removal = if like.is_dir() { fs::remove_dir(".blank") } else { fs::remove_file(".blank") };
    outcome.and(removal)
}

pub fn attach(tree: &OwnedFd, target: &Path) -> io::Result<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    Ok(mount::move_mount(tree, "", open_link_handle(target)?, "", flags)?)
}

/// Where a path will be, seen from the top of the private root.
pub fn inside(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}
