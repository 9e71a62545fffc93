//! Enables controllers for the children of a v2 cgroup.
//!
//! Only the root cgroup may both hold processes and do that. So a launcher that is alone in its
//! cgroup moves into a leaf beneath it for the run, and puts everything back afterwards.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Controller, new_child};
use crate::error::{Context, Error, Result};
use crate::locked_dir::LockedDir;

/// Keeps the launcher in a leaf cgroup, and moves it back on drop.
#[derive(Debug)]
pub struct Delegation {
    parent: PathBuf,
    enabled: Vec<Controller>,
    _leaf: LockedDir,
}

/// Enables those of `wanted` that `parent` has to give.
pub fn enable(parent: &Path, wanted: &[Controller]) -> Result<Option<Delegation>> {
    let (offered, active) = (listed(parent, "cgroup.controllers"), enabled_for_children(parent));
    let missing: Vec<Controller> = wanted
        .iter()
        .copied()
        .filter(|controller| offered.contains(controller) && !active.contains(controller))
        .collect();
    if missing.is_empty() {
        return Ok(None);
    }
    // The real root has no type. Other runs may come to rely on its controllers, so they stay on.
    if !parent.join("cgroup.type").exists() {
        return switch(parent, '+', &missing).map(|()| None);
    }
    let members = fs::read_to_string(parent.join("cgroup.procs")).context("list this cgroup")?;
    if members.lines().count() != 1 {
        return Err(Error::new("this cgroup is shared with other processes"));
    }
    let leaf = new_child(parent)?;
    move_into(leaf.path())?;
    let delegation = Delegation { parent: parent.to_owned(), enabled: missing, _leaf: leaf };
    switch(parent, '+', &delegation.enabled)?;
    Ok(Some(delegation))
}

/// The controllers that children of `parent` have.
pub fn enabled_for_children(parent: &Path) -> Vec<Controller> {
    listed(parent, "cgroup.subtree_control")
}

impl Drop for Delegation {
    fn drop(&mut self) {
        // Switching a controller off would lift the limits of any cgroup made here meanwhile.
        let entries = fs::read_dir(&self.parent).into_iter().flatten().flatten();
        if entries.filter(|entry| entry.path().is_dir()).count() == 1 {
            // A failure shows when the leaf cannot be removed.
            let _ = switch(&self.parent, '-', &self.enabled).and_then(|()| move_into(&self.parent));
        }
    }
}

fn listed(cgroup: &Path, file: &str) -> Vec<Controller> {
    let names = fs::read_to_string(cgroup.join(file)).unwrap_or_default();
    let is_named =
        |controller: &Controller| names.split_whitespace().any(|n| n == controller.name());
    Controller::ALL.into_iter().filter(is_named).collect()
}

fn switch(cgroup: &Path, sign: char, controllers: &[Controller]) -> Result<()> {
    let words: Vec<String> = controllers.iter().map(|c| format!("{sign}{}", c.name())).collect();
    fs::write(cgroup.join("cgroup.subtree_control"), words.join(" "))
        .context(format_args!("hand down the controllers of {}", cgroup.display()))
}

fn move_into(cgroup: &Path) -> Result<()> {
    fs::write(cgroup.join("cgroup.procs"), "0").context(format_args!("enter {}", cgroup.display()))
}
