//! Keeps the user's edits of protected files out of a stash.
//!
//! Git cannot take such an edit out of the working tree. If the stash had it too, `git stash pop`
//! would refuse to overwrite it.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use rustix::io::Errno;

use crate::git::index::{Hash, Index};
use crate::supervisor::Supervisor;
use crate::supervisor::caller::Caller;
use crate::supervisor::permission::Operation;

impl Supervisor<'_> {
    /// The temporary index of `git stash`, with each protected file as the real index has it.
    pub(super) fn without_protected_edits(
        &mut self,
        git: Caller,
        folder: &Path,
        bytes: Vec<u8>,
    ) -> io::Result<Vec<u8>> {
        // Git works from the top of the working tree.
        let (top, hash) = (git.folder().join("cwd").read_link()?, Hash::of(folder));
        let staged = Index::read(folder, hash);
        let staged: HashMap<_, _> = staged.iter().map(|entry| (entry.name(), entry)).collect();
        let (mut index, mut is_changed) = (Index::parse(&bytes, hash), false);
        for entry in &mut index.entries {
            let Some(old) = staged.get(entry.name()).filter(|it| !it.has_same_content(entry))
            else {
                continue;
            };
            let path = top.join(entry.name());
            let class = self.classify(&path, false);
            if self.denial_reason(&path, &class, Operation::MakeFile).is_some() {
                (*entry, is_changed) = ((*old).clone(), true);
            }
        }
        if !is_changed {
            return Ok(bytes);
        }
        Ok(index.write().and_then(|bytes| Index::validate(bytes, hash)).ok_or(Errno::INVAL)?)
    }
}
