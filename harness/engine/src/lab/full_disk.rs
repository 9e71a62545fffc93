//! A full disk, made by shrinking the lab's own file systems to what they hold.

use std::io;

use rustix::mount::{MountFlags, mount_remount};

use super::Lab;
use super::error_context::WithContext;
use super::mounts::SIZE;

/// While this lives, the lab's user can write no new block to its home or the target's folders.
#[derive(Debug)]
pub struct FullDisk(());

impl FullDisk {
    const MOUNTS: [&str; 2] = ["/home", "/run"];

    pub fn make(lab: &Lab) -> io::Result<Self> {
        // In a plain lab these would be the host's own.
        lab.identity.ok_or_else(|| io::Error::other("a plain lab has no disk of its own"))?;
        let full = Self(());
        for mount in Self::MOUNTS {
            let space = rustix::fs::statvfs(mount)?;
            let options = format!("nr_blocks={}", space.f_blocks - space.f_bfree);
            mount_remount(mount, MountFlags::NOSUID, options).with_context("filling the disk")?;
        }
        Ok(full)
    }
}

impl Drop for FullDisk {
    fn drop(&mut self) {
        // If this fails, so does the next trial's first write, and it says so.
        let _ = Self::MOUNTS
            .map(|mount| mount_remount(mount, MountFlags::NOSUID, format!("size={SIZE}")));
    }
}
