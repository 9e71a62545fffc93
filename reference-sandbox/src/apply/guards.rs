//! Covers protected paths with mounts, and keeps them covered.
//!
//! Landlock cannot deny a path beneath an allowed one. A mount can, and it also stops the path from
//! being renamed, removed or given a new hard link.

use std::fs::{self, File};
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::fs::{AtFlags, StatxAttributes, StatxFlags};

use super::mounts::{self, attach, copy_of, inside};
use crate::error::{Attempt, Result};
use crate::host::Kind;
use crate::host::protected::Rule;
use crate::placeholder::{Placeholders, STAGE};
use crate::plan::files::Access;
use crate::plan::guards::{Cover, Guards};
use crate::{console, exact};

/// Moving a covered file aside raises no alarm, so the covers are also checked this often.
const ROUND: Duration = Duration::from_millis(200);

/// `backstage` is a folder of the private root that the command will not be able to reach.
pub fn raise(guards: &Guards, backstage: &Path) -> Result<()> {
    // The kernel will not move or remove a mount point, through whichever mount it is named. So
    // the pins go on a second copy of the grant, and the command's copy stays one mount, within
    // which files can be renamed and linked.
    for (index, (grant, pins)) in guards.pins.iter().enumerate() {
        let copy = backstage.join(format!("pins-{index}"));
        fs::create_dir(&copy)
            .and_then(|()| attach(&copy_of(inside(grant), Kind::Folder, Access::Read)?, &copy))
            .to(format_args!("protect paths in {}", grant.display()))?;
        for pin in pins.iter().rev() {
            let target = copy.join(pin.strip_prefix(grant).unwrap_or(pin));
            unless_out_of_reach(mounts::cover(&target, 0), pin)
                .to(format_args!("hold {} in place", pin.display()))?;
        }
    }
    for cover in &guards.covers {
        match apply(cover) {
            Err(cause) if is_missing(&cause) && cover.placeholder.is_none() => {}
            outcome => unless_out_of_reach(outcome, &cover.path)
                .to(format_args!("protect {}", cover.path.display()))?,
        }
    }
    Ok(())
}

/// When the host replaces a covered file, as editors and `git config` do, the mount goes with the
/// old one. The watch covers the new one.
pub struct Watch<'a> {
    covers: &'a [Cover],
    mounts: File,
    /// The time of the last alarm or round.
    checked: Instant,
    /// The locks last until the keeper has ended, and the launcher removes what they held.
    placeholders: ManuallyDrop<Placeholders>,
}

impl<'a> Watch<'a> {
    /// Makes the first round, for what was replaced before the alarm was set.
    pub fn start(guards: &'a Guards) -> Result<Self> {
        let mut watch = Self {
            covers: &guards.covers,
            mounts: File::open("/proc/self/mountinfo").to("watch the mounts")?,
            checked: Instant::now(),
            placeholders: ManuallyDrop::default(),
        };
        watch.renew(true).map(|()| watch)
    }

    /// Has a priority event whenever a mount comes or goes.
    pub fn alarm(&self) -> BorrowedFd<'_> {
        self.mounts.as_fd()
    }

    /// A missing path gets a placeholder only in a later round: just after the alarm, the host may
    /// be about to write the new file.
    pub fn renew(&mut self, is_alarm: bool) -> Result<()> {
        if !is_alarm && self.checked.elapsed() < ROUND {
            return Ok(());
        }
        self.checked = Instant::now();
        for cover in self.covers {
            let outcome = match is_covered(&cover.path) {
                Ok(true) => continue,
                Ok(false) => apply(cover),
                Err(cause) if is_missing(&cause) => {
                    let shape = cover.placeholder.filter(|_| !is_alarm && cover.rule != Rule::Deny);
                    let Some(shape) = shape else { continue };
                    self.placeholders.add(&cover.path, shape).and_then(|()| apply(cover))
                }
                Err(cause) => Err(cause),
            };
            match outcome {
                Ok(()) => console::warning(format_args!(
                    "{} was replaced from outside, and was unprotected for a moment",
                    cover.path.display()
                )),
                Err(cause) if is_missing(&cause) => {}
                failed => unless_out_of_reach(failed, &cover.path)
                    .to(format_args!("protect {} again", cover.path.display()))?,
            }
        }
        Ok(())
    }
}

fn apply(cover: &Cover) -> io::Result<()> {
    let target = inside(&cover.path);
    match cover.rule {
        // Tools that list every folder would stumble over a closed placeholder.
        Rule::Deny => {
            mounts::cover(target, if !cover.exists && target.is_dir() { 0o555 } else { 0 })
        }
        Rule::ReadOnly => attach(&copy_of(target, Kind::File, Access::Read)?, target),
        Rule::NewRepository => {
            attach(&copy_of(&target.join(STAGE), Kind::Folder, Access::Write)?, target)
        }
    }
}

fn is_covered(path: &Path) -> io::Result<bool> {
    let found =
        rustix::fs::statx(exact::open(path)?, "", AtFlags::EMPTY_PATH, StatxFlags::empty())?;
    Ok(found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

fn is_missing(cause: &io::Error) -> bool {
    cause.kind() == io::ErrorKind::NotFound
}

/// The keeper has every right that the command has, so a path that it can neither reach nor make
/// needs no cover.
fn unless_out_of_reach(outcome: io::Result<()>, path: &Path) -> io::Result<()> {
    let is_closed = || {
        let folder = inside(path).ancestors().skip(1).find(|folder| folder.exists());
        let rights = rustix::fs::Access::WRITE_OK | rustix::fs::Access::EXEC_OK;
        inside(path).symlink_metadata().is_err()
            && folder.is_some_and(|folder| {
                rustix::fs::accessat(rustix::fs::CWD, folder, rights, AtFlags::EACCESS).is_err()
            })
    };
    outcome.or_else(|cause| if is_closed() { Ok(()) } else { Err(cause) })
}
