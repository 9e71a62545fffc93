//! `chmod`, `chown`, `utimes`, extended attributes and `readlink`. Landlock governs none of these.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{AtFlags, CWD, Gid, Mode, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::classify::Zone;
use super::lookup::{Target, path_to};
use super::permission::{Denial, Operation};
use super::request::{Buffer, MetadataChange};
use super::sys::Notification;
use super::{DONE, Outcome, Reply, Supervisor};
use crate::paths::PathExt;

impl Supervisor<'_> {
    pub(super) fn set_metadata(
        &mut self,
        caller: Caller,
        target: &Target,
        change: &MetadataChange,
    ) -> Outcome {
        let mut found = self.find(caller, target)?;
        let class = self.classify_file(&found.name, &found.status);
        let is_on_no_disk = !found.name.is_absolute() || found.status.nlink() == 0;
        if class.zone == Zone::Outside && !is_on_no_disk && !self.is_own_terminal(&found) {
            return Err(Errno::ROFS.into());
        } else if let Some(reason) = self
            .denial_reason(&found.name, &class, Operation::SetMetadata)
            .filter(|_| !is_on_no_disk)
        {
            return Err(self.deny(&found.name, reason, Operation::SetMetadata));
        }
        let may_close = match change {
            MetadataChange::Mode(mode) => !mode.contains(Mode::RUSR | Mode::XUSR),
            MetadataChange::SetAttribute { name, .. } => name == b"system.posix_acl_access",
            _ => false,
        };
        if may_close && found.status.is_dir() && self.scans.has_link_beneath(&found.name) {
            return Err(self.deny(&found.name, Denial::HidesLink, Operation::SetMetadata));
        }
        if found.status.nlink() > 1 {
            self.detach(&mut found, &class)?;
        }
        // This path leads to the very inode, and no further if that is a link.
        let file = path_to(&found.handle);
        match change {
            MetadataChange::Mode(_) if found.status.is_symlink() => {
                return Err(Errno::OPNOTSUPP.into());
            }
            MetadataChange::Mode(mode) => rustix::fs::chmod(file, *mode)?,
            MetadataChange::Owner(user, group) => {
                let [user, group] = [*user, *group].map(|id| (id != u32::MAX).then_some(id));
                rustix::fs::chown(file, user.map(Uid::from_raw), group.map(Gid::from_raw))?;
            }
            MetadataChange::Times([a, b, c, d]) => {
                let [last_access, last_modification] =
                    [(*a, *b), (*c, *d)].map(|(tv_sec, tv_nsec)| Timespec { tv_sec, tv_nsec });
                let times = Timestamps { last_access, last_modification };
                rustix::fs::utimensat(CWD, file, &times, AtFlags::empty())?;
            }
            MetadataChange::SetAttribute { name, value, flags } => {
                let flags = XattrFlags::from_bits_retain(*flags);
                rustix::fs::setxattr(file, OsStr::from_bytes(name), value, flags)?;
            }
            MetadataChange::RemoveAttribute(name) => {
                rustix::fs::removexattr(file, OsStr::from_bytes(name))?
            }
        }
        DONE
    }

    /// Handles `readlink` when there are no namespaces, where it could otherwise read any link on
    /// the host.
    pub(super) fn read_link(
        &mut self,
        call: &Notification,
        target: &Target,
        buffer: &Buffer,
    ) -> Outcome {
        let caller = Caller(call.thread);
        // `realpath` asks this of every name in a path, and few are links.
        if let Target::Path { path, .. } = target
            && path.is_plain
            && rustix::fs::readlinkat_raw(CWD, &path.path, &mut [0_u8; 1]) == Err(Errno::INVAL)
        {
            return Err(Errno::INVAL.into());
        }
        let link = self.find(caller, target)?;
        if !link.status.is_symlink() {
            return Err(Errno::INVAL.into());
        }
        self.check_proc(&link.name)?;
        let files = &self.plan.files;
        let is_visible = ["/proc", "/dev"].iter().any(|top| link.name.is_under(top))
            || files.holding(&link.name).is_some()
            || link.name.canonicalize().is_ok_and(|end| {
                files.entries.iter().any(|it| end.is_under(&it.path) || it.path.is_under(&end))
            });
        if !is_visible {
            return Err(Errno::ACCESS.into());
        }
        let mut text = self.target(caller, &link)?;
        text.truncate(buffer.size);
        call.write_memory(buffer.address, &text)?;
        Ok(Reply::Value(text.len() as i64))
    }
}
