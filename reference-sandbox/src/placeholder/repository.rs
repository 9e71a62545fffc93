//! Lets `git init` work without letting the command choose what the host's git runs.
//!
//! `git init` must write the configuration, so that cannot be read-only. Instead the command's
//! `.git` is a folder inside the host's, where the host's git finds no repository. When the last
//! run ends, the data moves up, and the configuration is written anew from harmless settings.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::{fs, io};

use rustix::fs::{CWD, OFlags, RenameFlags};

use super::{Place, Remains, descriptor_path, is_marked, release};
use crate::console;
use crate::host::git::config::{self, Setting};

pub const STAGE: &str = "sandboxed";

/// These name programs, or other git folders that could.
const LEFT_BEHIND: &[&str] = &[
    "config",
    "config.worktree",
    "commondir",
    "hooks",
    "modules",
    "worktrees",
    "rebase-merge",
    STAGE,
];

#[rustfmt::skip]
const HARMLESS: &[(&str, &[&str])] = &[
    ("core", &[
        "repositoryformatversion", "filemode", "bare", "logallrefupdates", "ignorecase", "symlinks",
        "autocrlf", "eol",
    ]),
    ("extensions", &["objectformat", "refstorage"]),
    ("user", &["name", "email"]),
    ("remote", &["fetch"]),
    ("branch", &["merge"]),
];

pub fn is_new_repository(path: &Path) -> bool {
    path.ends_with(".git") && path.symlink_metadata().is_ok_and(|found| is_staged(path, &found))
}

/// Takes one look at `.git`, which other runs may be making and removing meanwhile.
pub fn lacks_repository(path: &Path) -> bool {
    path.symlink_metadata().map_or(true, |found| is_staged(path, &found))
}

/// A real repository has a `config`, which no command can remove.
fn is_staged(path: &Path, found: &fs::Metadata) -> bool {
    found.is_dir() && is_marked(found.mode()) && path.join("config").symlink_metadata().is_err()
}

/// Finishes what a killed run left in the workspace, so that this run sees an ordinary repository.
pub fn settle(workspace: &Path) {
    let Ok(entry) = workspace.canonicalize().map(|workspace| workspace.join(".git")) else {
        return;
    };
    if is_new_repository(&entry) {
        // A failure is met again, and reported, when this run ends.
        let _ = release(&entry, &mut Remains::default());
    }
}

/// Can be repeated after a kill at any point: `config` is written last.
pub(super) fn adopt(folder: &Path, shown: &Path, remains: &mut Remains) -> io::Result<()> {
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(handle) = rustix::fs::open(folder.join(STAGE), flags, rustix::fs::Mode::empty()) else {
        return Ok(());
    };
    if fs::remove_dir(folder.join(STAGE)).is_ok() {
        remains.add(handle);
        return Ok(());
    }
    let stage = descriptor_path(&handle);
    for entry in fs::read_dir(&stage)? {
        let (entry, keep) = (entry?, RenameFlags::NOREPLACE);
        let name = entry.file_name();
        // Some file systems fold letters outside ASCII onto those inside.
        let is_data =
            name.is_ascii() && !LEFT_BEHIND.iter().any(|at| name.eq_ignore_ascii_case(at));
        if is_data && !entry.file_type()?.is_symlink() {
            rustix::fs::renameat_with(CWD, entry.path(), CWD, folder.join(name), keep)?;
        }
    }
    let file = stage.join("config");
    let all = if file.is_symlink() { Vec::new() } else { config::read(&file) };
    let text: String = all.iter().filter(|at| is_harmless(at)).map(Setting::spell).collect();
    Place::of(&shown.join("config"))?.make_file(text.as_bytes(), 0o666)?;

    if all.iter().all(is_harmless) {
        let _ = fs::remove_file(file);
    }
    if let Ok(hooks) = rustix::fs::open(stage.join("hooks"), flags, rustix::fs::Mode::empty()) {
        for hook in fs::read_dir(descriptor_path(&hooks))?.flatten().map(|hook| hook.path()) {
            if hook.extension().is_some_and(|end| end == "sample") {
                let _ = fs::remove_file(hook);
            }
        }
        let _ = fs::remove_dir(stage.join("hooks"));
    }
    if fs::remove_dir(folder.join(STAGE)).is_err() {
        console::warning(format_args!(
            "the new repository's hooks and settings could run programs, and were left in {}",
            shown.join(STAGE).display()
        ));
    }
    Ok(())
}

fn is_harmless(setting: &Setting) -> bool {
    let value = setting.value.as_str();
    if setting.is("remote", "url") {
        // A local path could lead to a repository with hooks, and `ext::` names a program.
        return ["https://", "ssh://", "git@"].iter().any(|start| value.starts_with(start));
    }
    if setting.is("branch", "remote") {
        return matches!(value, "origin" | "upstream");
    }
    HARMLESS.iter().any(|(section, names)| names.iter().any(|name| setting.is(section, name)))
}
