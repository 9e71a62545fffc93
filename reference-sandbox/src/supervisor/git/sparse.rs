//! Leaves protected files out of a new clone or worktree, by making it a sparse checkout.
//!
//! The skip-worktree bit alone would hide from git a file that the user later puts there. With
//! `core.sparseCheckout` on, git drops the bit of any file that exists. No patterns are written, so
//! nothing else changes.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use mcpeval_workspace::git::is_false;
use rustix::io::Errno;

use super::write_back::read_existing;
use super::{Format, GitFile};
use crate::git::{Setting, common_folder, config, read_config};
use crate::supervisor::Supervisor;
use crate::supervisor::permission::Operation;
use crate::supervisor::warnings::Warning;

const SPARSE: (&str, &str) = ("core", "sparsecheckout");
const PER_WORKTREE: (&str, &str) = ("extensions", "worktreeconfig");

impl Supervisor<'_> {
    /// Whether the git folder's checkout is sparse or, if it `is_new`, can be made so.
    pub(super) fn may_be_sparse(&mut self, folder: &Path, is_new: bool) -> bool {
        let Some(switches) = missing_switches(folder) else { return false };
        let has_old_patterns = folder.join("info/sparse-checkout").exists();
        switches.is_empty()
            || (is_new
                && !has_old_patterns
                && switches.iter().all(|(file, _)| self.is_writable_config(file)))
    }

    pub(super) fn leave_out(&mut self, folder: &Path, file: &Path) -> io::Result<()> {
        for (config, (section, name)) in missing_switches(folder).ok_or(Errno::ACCESS)? {
            let switch = Setting::new(&format!("{section}.{name}"), "true").to_config_text();
            let text = [&read_existing(&config)?, &b"\n"[..], switch.as_bytes()].concat();
            let mode = config.metadata().map_or(0o644, |it| it.mode());
            self.write_back(&config, &text, Vec::new(), mode)?;
        }
        self.shadows.left_out.entry(folder.into()).or_default().insert(file.into());
        self.warnings.warn_once(Warning::LeftOut, file, "");
        Ok(())
    }

    /// Whether a change of configuration would leave skip-worktree bits that git no longer drops.
    pub(super) fn ends_sparse_checkout(&self, git_file: &GitFile, new: &[u8]) -> bool {
        let settings = config::parse(new).settings();
        self.shadows.left_out.contains_key(&git_file.folder)
            && value(&settings, SPARSE) == Some(false)
    }

    fn is_writable_config(&mut self, file: &Path) -> bool {
        let class = self.classify(file, false);
        class.git_file.as_ref().is_some_and(|it| it.format() == Some(Format::Config))
            && self.denial_reason(file, &class, Operation::MakeFile).is_none()
    }
}

/// The switches to turn on, each with its file. `None` if they would affect another working tree.
fn missing_switches(folder: &Path) -> Option<Vec<(PathBuf, (&'static str, &'static str))>> {
    let common = common_folder(folder).canonicalize().ok()?;
    let (shared_file, own_file) = (common.join("config"), folder.join("config.worktree"));
    let shared = read_config(&shared_file);
    let has_own = value(&shared, PER_WORKTREE) == Some(true);
    let own = if has_own { read_config(&own_file) } else { Vec::new() };
    if value(&own, SPARSE).or(value(&shared, SPARSE)) == Some(true) {
        Some(Vec::new())
    } else if has_own {
        Some(vec![(own_file, SPARSE)])
    } else if common == folder {
        Some(vec![(shared_file, SPARSE)])
    } else {
        // With that extension, these two would hold for every linked worktree.
        let is_bare = value(&shared, ("core", "bare")) == Some(true);
        let names_tree = config::last(&shared, "core", "worktree").is_some();
        (!is_bare && !names_tree).then(|| vec![(shared_file, PER_WORKTREE), (own_file, SPARSE)])
    }
}

fn value(settings: &[Setting], (section, name): (&str, &str)) -> Option<bool> {
    config::last(settings, section, name).map(|setting| !is_false(&setting.value))
}
