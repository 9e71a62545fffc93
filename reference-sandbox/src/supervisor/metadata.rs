//! Modes, owners, times and attributes, and the text of links. Landlock governs none of these.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use rustix::fs::{AtFlags, CWD, Gid, Mode, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::lookup::{Subject, path_to};
use super::permission::{Act, Reason};
use super::request::{Buffer, Change};
use super::standing::Zone;
use super::sys::Call;
use super::{DONE, Outcome, Reply, Supervisor};
use crate::paths::PathExt;

impl Supervisor<'_> {
    pub(super) fn alter(&mut self, caller: Caller, subject: &Subject, change: &Change) -> Outcome {
        let mut found = self.find(caller, subject)?;
        let standing = self.standing_of(&found.name, &found.status);
        let is_on_no_disk = !found.name.is_absolute() || found.status.nlink() == 0;
        if standing.zone == Zone::Outside && !is_on_no_disk && !self.is_own_terminal(&found) {
            return Err(Errno::ROFS.into());
        } else if let Some(reason) =
            self.objection(&found.name, &standing, Act::Alter).filter(|_| !is_on_no_disk)
        {
            return Err(self.refusal(&found.name, reason, Act::Alter));
        }
        let may_close = match change {
            Change::Mode(mode) => !mode.contains(Mode::RUSR | Mode::XUSR),
            Change::SetAttribute { name, .. } => name == b"system.posix_acl_access",
            _ => false,
        };
        if may_close && found.status.is_dir() && self.surveys.has_link_beneath(&found.name) {
            return Err(self.refusal(&found.name, Reason::HidesLink, Act::Alter));
        }
        if found.status.nlink() > 1 {
            self.detach(&mut found, &standing)?;
        }
        // This path leads to the very inode, and no further if that is a link.
        let file = path_to(&found.handle);
        match change {
            Change::Mode(_) if found.status.is_symlink() => return Err(Errno::OPNOTSUPP.into()),
            Change::Mode(mode) => rustix::fs::chmod(file, *mode)?,
            Change::Owner(user, group) => {
                let [user, group] = [*user, *group].map(|id| (id != u32::MAX).then_some(id));
                rustix::fs::chown(file, user.map(Uid::from_raw), group.map(Gid::from_raw))?;
            }
            Change::Times([a, b, c, d]) => {
                let [last_access, last_modification] =
                    [(*a, *b), (*c, *d)].map(|(tv_sec, tv_nsec)| Timespec { tv_sec, tv_nsec });
                let times = Timestamps { last_access, last_modification };
                rustix::fs::utimensat(CWD, file, &times, AtFlags::empty())?;
            }
            Change::SetAttribute { name, value, flags } => {
                let flags = XattrFlags::from_bits_retain(*flags);
                rustix::fs::setxattr(file, OsStr::from_bytes(name), value, flags)?;
            }
            Change::RemoveAttribute(name) => {
                rustix::fs::removexattr(file, OsStr::from_bytes(name))?
            }
        }
        DONE
    }

    /// Only without namespaces, where the links of the whole host are in sight.
    pub(super) fn read_link(&mut self, call: &Call, subject: &Subject, buffer: &Buffer) -> Outcome {
        let caller = Caller(call.thread);
        // `realpath` asks this of every name in a path, and few are links.
        if let Subject::Path { path, .. } = subject
            && path.is_plain
            && rustix::fs::readlinkat_raw(CWD, &path.path, &mut [0_u8; 1]) == Err(Errno::INVAL)
        {
            return Err(Errno::INVAL.into());
        }
        let link = self.find(caller, subject)?;
        if !link.status.is_symlink() {
            return Err(Errno::INVAL.into());
        }
        self.check_proc(&link.name)?;
        let files = &self.plan.files;
        let is_in_sight = ["/proc", "/dev"].iter().any(|top| link.name.lies_in(top))
            || files.holding(&link.name).is_some()
            || link.name.canonicalize().is_ok_and(|end| {
                files.entries.iter().any(|it| end.lies_in(&it.path) || it.path.lies_in(&end))
            });
        if !is_in_sight {
            return Err(Errno::ACCESS.into());
        }
        let mut text = self.target(caller, &link)?;
        text.truncate(buffer.size);
        call.write_memory(buffer.address, &text)?;
        Ok(Reply::Value(text.len() as i64))
    }
}
