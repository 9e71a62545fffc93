//! Makes a v2 cgroup hand its controllers to its children.
//!
//! Only the root may both hold processes and do that. So a launcher that is alone in its cgroup
//! steps down into a child of it for the run, and puts everything back afterwards.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Controller, new_child};
use crate::error::{Attempt, Error, Result};
use crate::lease::Lease;

/// The launcher's stay in a child cgroup, which ends on drop.
#[derive(Debug)]
pub struct Delegation {
    parent: PathBuf,
    enabled: Vec<Controller>,
    _shelter: Lease,
}

/// Enables those of `wanted` that `parent` has to give.
pub fn enable(parent: &Path, wanted: &[Controller]) -> Result<Option<Delegation>> {
    let (offered, active) = (listed(parent, "cgroup.controllers"), handed_down(parent));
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
    let members = fs::read_to_string(parent.join("cgroup.procs")).to("list this cgroup")?;
    if members.lines().count() != 1 {
        return Err(Error::new("this cgroup is shared with other processes"));
    }
    let shelter = new_child(parent)?;
    move_into(shelter.path())?;
    let delegation = Delegation { parent: parent.to_owned(), enabled: missing, _shelter: shelter };
    switch(parent, '+', &delegation.enabled)?;
    Ok(Some(delegation))
}

/// The controllers that children of `parent` have.
pub fn handed_down(parent: &Path) -> Vec<Controller> {
    listed(parent, "cgroup.subtree_control")
}

impl Drop for Delegation {
    fn drop(&mut self) {
        // Switching a controller off would lift the limits of any cgroup made here meanwhile.
        let entries = fs::read_dir(&self.parent).into_iter().flatten().flatten();
        if entries.filter(|entry| entry.path().is_dir()).count() == 1 {
            // A failure shows when the shelter cannot be removed.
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
        .to(format_args!("hand down the controllers of {}", cgroup.display()))
}

fn move_into(cgroup: &Path) -> Result<()> {
    fs::write(cgroup.join("cgroup.procs"), "0").to(format_args!("enter {}", cgroup.display()))
}
