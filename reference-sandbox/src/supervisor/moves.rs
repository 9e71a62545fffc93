//! Renames, and hard links.
//!
//! A folder moves only between places where all that is in it has the same rules. Any other move
//! fails as one between file systems does. `mv` then copies, and each file is judged by itself.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, FileType, RenameFlags};
use rustix::io::Errno;

use super::caller::Caller;
use super::git::Format;
use super::lookup::{Entry, Spelled, Subject, path_to};
use super::permission::{Act, Reason};
use super::standing::{Standing, Zone};
use super::{DONE, Outcome, Reply, Supervisor};
use crate::paths::{PathExt, is_same_name};
use crate::rules::{Pattern, Progress, Rule, names};

impl Supervisor<'_> {
    pub(super) fn rename(
        &mut self,
        caller: Caller,
        from: &Spelled,
        to: &Spelled,
        flags: RenameFlags,
    ) -> Outcome {
        let (Some(from), Some(to)) = (self.entry(caller, from)?, self.entry(caller, to)?) else {
            return Ok(Reply::Continue);
        };
        let kind = from.kind()?;
        if flags.contains(RenameFlags::NOREPLACE) && to.look().is_ok() {
            return Err(Errno::EXIST.into());
        }
        let _locks = self.lock_git_folders(&[&from.path, &to.path])?;
        let [source, target] = [&from, &to].map(|it| self.standing(&it.path, kind.is_dir()));
        if source.zone == Zone::Outside && target.zone == Zone::Outside {
            return Ok(Reply::Continue);
        }
        let is_exchange = flags.contains(RenameFlags::EXCHANGE);
        if let Some(control) =
            source.control.as_ref().filter(|it| it.format() == Some(Format::Index))
            && self.drafts.is_own_lock(&from.path)
            && from.path.parent() == to.path.parent()
            && matches!(target.format(), None | Some(Format::StashIndex))
            && !is_exchange
        {
            let act = if target.format().is_some() { Act::MakeFile } else { Act::MakeOther };
            self.demand(&to.path, &target, act)?;
            return self.move_index_lock(&from, &to, control).and(DONE);
        }
        if let Some(control) =
            target.control.clone().filter(|it| it.format().is_some() && !is_exchange)
        {
            self.check_replacement((&from.path, &source), (&to.path, &target))?;
            return self.replace_git_file(&from, &to.path, &control).and(DONE);
        }
        self.check_move((&from, &source), (&to, &target), kind)?;
        if is_exchange {
            let kind = to.kind()?;
            let [source, target] = [&to, &from].map(|it| self.standing(&it.path, kind.is_dir()));
            self.check_move((&to, &source), (&from, &target), kind)?;
        }
        rustix::fs::renameat_with(&from.folder, &from.name, &to.folder, &to.name, flags)?;
        if kind.is_dir() || is_exchange {
            self.surveys.note_move([&from.path, &to.path]);
        }
        DONE
    }

    pub(super) fn link(&mut self, caller: Caller, from: &Subject, to: &Spelled) -> Outcome {
        let from = self.find(caller, from)?;
        let to = self.entry(caller, to)?.filter(|to| to.look().is_err()).ok_or(Errno::EXIST)?;
        let _locks = self.lock_git_folders(&[&from.name, &to.path])?;
        let (source, target) =
            (self.standing_of(&from.name, &from.status), self.standing(&to.path, false));
        let act = if from.status.is_symlink() { Act::MakeLink } else { Act::MakeOther };
        // An unnamed file may lie in the home.
        let is_unnamed =
            source.zone == Zone::Vanishing && !from.is_named() && !source.is_protected();
        same_place(&source, &target)?;
        if !is_unnamed {
            self.demand(&from.name, &source, Act::Link)?;
        }
        self.demand(&to.path, &target, act)?;
        self.guard_new_git_folder(&to.path, &target, act)?;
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

    fn demand(&mut self, path: &Path, standing: &Standing<'_>, act: Act) -> io::Result<()> {
        self.objection(path, standing, act)
            .map_or(Ok(()), |reason| Err(self.refuse_move(path, reason)))
    }

    fn refuse_move(&mut self, path: &Path, reason: Reason) -> io::Error {
        self.notices.refusal(reason, path);
        if reason == Reason::Vanishing { Errno::ROFS.into() } else { Errno::ACCESS.into() }
    }

    /// The new text itself is judged afterwards.
    fn check_replacement(
        &mut self,
        (from, source): (&Path, &Standing<'_>),
        (to, target): (&Path, &Standing<'_>),
    ) -> io::Result<()> {
        self.demand(to, target, Act::MakeFile)?;
        same_place(source, target)?;
        if self.drafts.is_own_lock(from) {
            Ok(())
        } else {
            self.demand(from, source, Act::MoveAway)
        }
    }

    fn check_move(
        &mut self,
        (from, source): (&Entry, &Standing<'_>),
        (to, target): (&Entry, &Standing<'_>),
        kind: FileType,
    ) -> io::Result<()> {
        let replaces_link = to.kind().is_ok_and(FileType::is_symlink);
        let (from, to) = (from.path.as_path(), to.path.as_path());
        if source.zone != Zone::Outside {
            self.demand(from, source, Act::MoveAway)?;
            if kind.is_symlink() {
                self.demand(from, source, Act::RemoveLink)?;
            }
        }
        if target.zone != Zone::Outside {
            let act = match kind {
                FileType::Directory => Act::MakeFolder,
                FileType::Symlink => Act::MakeLink,
                _ => Act::MakeOther,
            };
            self.demand(to, target, act)?;
            if replaces_link {
                self.demand(to, target, Act::RemoveLink)?;
            }
        }
        same_place(source, target)?;
        if kind.is_dir() {
            self.check_git_folder_move(from, to, source, target)?;
            return self.check_folder_move(from, to);
        }
        // Another run could put a folder or a link in the file's place just now.
        let is_special = self.is_on_the_way(to, target) || self.enters_git(from, to, target);
        if is_special { Err(Errno::XDEV.into()) } else { Ok(()) }
    }

    fn check_folder_move(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let [source, target] = [from, to].map(|folder| self.standing(&folder.join("a"), false));
        let protection = &self.plan.protection;
        let has_rules = source.root.is_some_and(|root| self.has_name_rules(root))
            && !(source.is_lifted && target.is_lifted);
        let special = |folder: &Path| names::as_special_folder(folder.file_name()?.as_bytes());
        let holds_lifted = |folder: &Path| {
            protection.lifted.iter().any(|it| it.lies_in(folder) || folder.lies_in(it))
        };
        let mut differs = source.zone != target.zone
            || source.is_blind
            || (source.root.is_some()
                && !(source.is_lifted && target.is_lifted)
                && [from, to].into_iter().any(holds_lifted))
            || has_rules
                && (source.rule != target.rule
                    || special(from) != special(to)
                    || (target.is_packaged && !source.is_packaged));

        // In git's data and among packages, some secrets' names have no rule or a weaker one, and
        // links are not searched for.
        let crosses_exception = has_rules
            && (place_in_git(from) != place_in_git(to) || source.is_packaged != target.is_packaged);
        if crosses_exception && self.surveys.has_link_beneath(from) {
            return Err(self.refuse_move(from, Reason::HidesLink));
        }
        differs = differs || (crosses_exception && may_hold_secret(from));

        let mut patterns: Vec<&Pattern> =
            protection.denied.iter().chain(&protection.read_only).collect();
        for lead in self.leads().filter(|_| has_rules) {
            let base = lead.pattern.base();
            if lead.rule == Rule::Unlinked {
                differs |= matches!(lead.pattern.progress(to), Progress::Above(_));
            } else if !lead.origin.lies_in(from) {
                patterns.push(&lead.pattern);
            } else if !base.lies_in(from)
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

fn same_place(source: &Standing<'_>, target: &Standing<'_>) -> io::Result<()> {
    let is_same =
        source.root == target.root && source.zone != Zone::Outside && target.zone != Zone::Outside;
    if is_same { Ok(()) } else { Err(Errno::XDEV.into()) }
}

/// Whether the folder is in a `.git`, and whether it is among the branches there.
fn place_in_git(folder: &Path) -> (bool, bool) {
    let mut from_git = folder.iter().skip_while(|name| !is_same_name(name.as_bytes(), ".git"));
    (from_git.next().is_some(), from_git.any(|name| name == "refs" || name == "logs"))
}

/// Whether anything beneath the folder has a secret's name. What cannot be listed may have.
fn may_hold_secret(top: &Path) -> bool {
    const MAX_NAMES: usize = 200_000;
    let (mut waiting, mut seen) = (vec![top.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        let Ok(entries) = folder.read_dir() else { return true };
        for entry in entries.flatten() {
            seen += 1;
            let rule = names::rule(b"", entry.file_name().as_bytes(), false);
            if seen > MAX_NAMES || rule.is_some_and(|(rule, _)| rule == Rule::Secret) {
                return true;
            }
            waiting.extend(entry.file_type().is_ok_and(|it| it.is_dir()).then(|| entry.path()));
        }
    }
    false
}
