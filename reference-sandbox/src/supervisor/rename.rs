//! `rename` and `link`.
//!
//! A folder moves only between places where all that is in it has the same rules. Any other move
//! fails with `EXDEV`, as one between file systems does. `mv` then copies, and each file is judged
//! by itself.

use std::fs::DirEntry;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType, RenameFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::classify::{Classification, Zone};
use super::git::Format;
use super::lookup::{Entry, RequestedPath, Target, path_to};
use super::permission::{Denial, Operation};
use super::{DONE, Outcome, Reply, Supervisor};
use crate::paths::{PathExt, is_same_name};
use crate::rules::{Pattern, Progress, Rule, names};

impl Supervisor<'_> {
    pub(super) fn rename(
        &mut self,
        caller: Caller,
        from: &RequestedPath,
        to: &RequestedPath,
        flags: RenameFlags,
    ) -> Outcome {
        let (Some(from), Some(to)) = (self.entry(caller, from)?, self.entry(caller, to)?) else {
            return Ok(Reply::Continue);
        };
        let kind = from.kind()?;
        if flags.contains(RenameFlags::NOREPLACE) && to.stat_entry().is_ok() {
            return Err(Errno::EXIST.into());
        }
        let _locks = self.lock_git_folders(&[&from.path, &to.path])?;
        let is_exchange = flags.contains(RenameFlags::EXCHANGE);
        if (kind.is_dir() || is_exchange) && self.root(&from.path).is_some() {
            self.scans.before_move(&from.path);
            self.scans.before_move(&to.path);
        }
        let [source, target] = [&from, &to].map(|it| self.classify_entry(&it.path, kind.is_dir()));
        if source.zone == Zone::Outside && target.zone == Zone::Outside {
            return Ok(Reply::Continue);
        }
        if let Some(git_file) =
            source.git_file.as_ref().filter(|it| it.format() == Some(Format::Index))
            && self.shadows.is_own_lock(&from.path)
            && from.path.parent() == to.path.parent()
            && matches!(target.format(), None | Some(Format::StashIndex))
            && !is_exchange
        {
            let operation =
                if target.format().is_some() { Operation::MakeFile } else { Operation::MakeOther };
            self.require(&to.path, &target, operation)?;
            return self.move_index_lock(&from, &to, git_file).and(DONE);
        }
        if let Some(git_file) =
            target.git_file.clone().filter(|it| it.format().is_some() && !is_exchange)
        {
            self.check_replacement((&from.path, &source), (&to.path, &target))?;
            return self.replace_git_file(&from, &to.path, &git_file).and(DONE);
        }
        self.check_move((&from, &source), (&to, &target), kind)?;
        if is_exchange {
            let kind = to.kind()?;
            let [source, target] = [&to, &from].map(|it| self.classify(&it.path, kind.is_dir()));
            self.check_move((&to, &source), (&from, &target), kind)?;
        }
        rustix::fs::renameat_with(&from.folder, &from.name, &to.folder, &to.name, flags)?;
        if kind.is_dir() || is_exchange {
            self.scans.note_move([&from.path, &to.path]);
        }
        DONE
    }

    pub(super) fn link(&mut self, caller: Caller, from: &Target, to: &RequestedPath) -> Outcome {
        let from = self.find(caller, from)?;
        let to =
            self.entry(caller, to)?.filter(|to| to.stat_entry().is_err()).ok_or(Errno::EXIST)?;
        let _locks = self.lock_git_folders(&[&from.name, &to.path])?;
        let (source, target) =
            (self.classify_file(&from.name, &from.status), self.classify(&to.path, false));
        let operation =
            if from.status.is_symlink() { Operation::MakeLink } else { Operation::MakeOther };
        // An unnamed file may lie in the home.
        let is_unnamed =
            source.zone == Zone::Discarded && !from.is_named() && !source.is_protected();
        same_place(&source, &target)?;
        if !is_unnamed {
            self.require(&from.name, &source, Operation::Link)?;
        }
        self.require(&to.path, &target, operation)?;
        self.guard_new_git_folder(&to.path, &target, operation)?;
        rustix::fs::linkat(
            CWD,
            path_to(&from.handle),
            &to.folder,
            &to.name,
            AtFlags::SYMLINK_FOLLOW,
        )?;
        if target.root.is_some() {
            self.hard_links.note(&from.status, [from.name, to.path]);
        }
        DONE
    }

    fn require(
        &mut self,
        path: &Path,
        class: &Classification<'_>,
        operation: Operation,
    ) -> io::Result<()> {
        self.denial_reason(path, class, operation)
            .map_or(Ok(()), |reason| Err(self.deny_move(path, reason)))
    }

    fn deny_move(&mut self, path: &Path, reason: Denial) -> io::Error {
        self.warnings.deny(reason, path);
        if reason == Denial::Discarded { Errno::ROFS.into() } else { Errno::ACCESS.into() }
    }

    /// Checks the two names of a rename onto one of git's checked files. The content is checked
    /// afterwards.
    fn check_replacement(
        &mut self,
        (from, source): (&Path, &Classification<'_>),
        (to, target): (&Path, &Classification<'_>),
    ) -> io::Result<()> {
        self.require(to, target, Operation::MakeFile)?;
        same_place(source, target)?;
        if self.shadows.is_own_lock(from) {
            Ok(())
        } else {
            self.require(from, source, Operation::MoveAway)
        }
    }

    fn check_move(
        &mut self,
        (from, source): (&Entry, &Classification<'_>),
        (to, target): (&Entry, &Classification<'_>),
        kind: FileType,
    ) -> io::Result<()> {
        let replaces_link = to.kind().is_ok_and(FileType::is_symlink);
        let (from, to) = (from.path.as_path(), to.path.as_path());
        if source.zone != Zone::Outside {
            self.require(from, source, Operation::MoveAway)?;
            if kind.is_symlink() {
                self.require(from, source, Operation::RemoveLink)?;
            }
        }
        if target.zone != Zone::Outside {
            let operation = match kind {
                FileType::Directory => Operation::MakeFolder,
                FileType::Symlink => Operation::MakeLink,
                _ => Operation::MakeOther,
            };
            self.require(to, target, operation)?;
            if replaces_link {
                self.require(to, target, Operation::RemoveLink)?;
            }
        }
        same_place(source, target)?;
        if kind.is_dir() {
            self.check_git_folder_move(from, to, source, target)?;
            return self.check_folder_move(from, to);
        }
        // A hard link to a secret has no rule in an unprotected place.
        let opens_secret = target.is_unprotected
            && from
                .symlink_metadata()
                .is_ok_and(|it| self.classify_file(from, &it).rule == Some(Rule::Secret));
        // Another run could put a folder or a link in the file's place just now.
        let is_special =
            opens_secret || self.would_redirect(to, target) || self.enters_git(from, to, target);
        if is_special { Err(Errno::XDEV.into()) } else { Ok(()) }
    }

    fn check_folder_move(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let [source, target] = [from, to].map(|folder| self.classify(&folder.join("a"), false));
        let protection = &self.plan.protection;
        let has_rules = source.root.is_some_and(|root| self.has_name_rules(root))
            && !(source.is_unprotected && target.is_unprotected);
        let special = |folder: &Path| names::as_protected_parent(folder.file_name()?.as_bytes());
        let holds_unprotected = |folder: &Path| {
            protection.unprotected.iter().any(|it| it.is_under(folder) || folder.is_under(it))
        };
        // Cargo makes its `target` under another name, and then moves it.
        let lifts_nothing = || {
            let is_protected = |name: &[u8]| {
                is_same_name(name, ".git")
                    || names::rule(b"", name, false).is_some()
                    || names::as_protected_parent(name).is_some()
            };
            target.is_unprotected
                && !holds_unprotected(from)
                && !source.is_protected()
                && !may_hold(from, |it| {
                    is_protected(it.file_name().as_bytes()) || self.scans.is_closed_hard_link(it)
                })
        };
        let mut differs = source.zone != target.zone
            || source.has_unreadable
            || (source.root.is_some()
                && !(source.is_unprotected && target.is_unprotected)
                && [from, to].into_iter().any(holds_unprotected)
                && !lifts_nothing())
            || has_rules
                && (source.rule != target.rule
                    || special(from) != special(to)
                    || (target.is_in_package && !source.is_in_package));

        // In git's data and among packages, some secrets' names have no rule or a weaker one, and
        // links are not searched for.
        let crosses_exception = has_rules
            && (place_in_git(from) != place_in_git(to)
                || source.is_in_package != target.is_in_package);
        let is_secret = |name: &[u8]| {
            names::rule(b"", name, false).is_some_and(|(rule, _)| rule == Rule::Secret)
        };
        if crosses_exception && self.scans.has_link_beneath(from) {
            return Err(self.deny_move(from, Denial::HidesLink));
        }
        differs = differs
            || (crosses_exception && may_hold(from, |it| is_secret(it.file_name().as_bytes())));

        let mut patterns: Vec<&Pattern> =
            protection.denied.iter().chain(&protection.read_only).collect();
        for indirect in self.indirect_rules().filter(|_| has_rules) {
            let base = indirect.pattern.base();
            if indirect.rule == Rule::NoSymlink {
                differs |= matches!(indirect.pattern.progress(to), Progress::Above(_));
            } else if !indirect.origin.is_under(from) {
                patterns.push(&indirect.pattern);
            } else if !base.is_under(from)
                && self.root(base).is_some()
                && from.parent() != to.parent()
            {
                // A relative link would no longer lead to what it protects.
                return Err(Errno::ACCESS.into());
            }
        }
        for pattern in patterns {
            match [from, to].map(|folder| pattern.progress(folder)) {
                // A copy would be left half done.
                [Progress::Above(_), _] => return Err(Errno::ACCESS.into()),
                [before, after] => differs |= before != after,
            }
        }
        if differs { Err(Errno::XDEV.into()) } else { Ok(()) }
    }
}

fn same_place(source: &Classification<'_>, target: &Classification<'_>) -> io::Result<()> {
    let is_same =
        source.root == target.root && source.zone != Zone::Outside && target.zone != Zone::Outside;
    if is_same { Ok(()) } else { Err(Errno::XDEV.into()) }
}

/// Whether the folder is in a `.git`, and whether it is among the branches there.
fn place_in_git(folder: &Path) -> (bool, bool) {
    let mut from_git = folder.iter().skip_while(|name| !is_same_name(name.as_bytes(), ".git"));
    (from_git.next().is_some(), from_git.any(|name| name == "refs" || name == "logs"))
}

/// Whether anything beneath the folder is such an entry. What cannot be listed may have.
fn may_hold(top: &Path, is_sought: impl Fn(&DirEntry) -> bool) -> bool {
    const MAX_NAMES: usize = 200_000;
    let (mut waiting, mut seen) = (vec![top.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        let Ok(entries) = folder.read_dir() else { return true };
        for entry in entries.flatten() {
            seen += 1;
            if seen > MAX_NAMES || is_sought(&entry) {
                return true;
            }
            waiting.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| entry.path()));
        }
    }
    false
}
