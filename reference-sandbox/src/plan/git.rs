//! What git needs in the private root, besides the repository itself.

use std::path::{Path, PathBuf};

use mcpeval_workspace::protected::{self, Group, Guard, Kind, TEMPLATE_WORDS};

use super::files::Files;
use crate::git::ignore_line;
use crate::host::Host;

/// A file that the sandbox writes for the command, in a folder that is thrown away.
#[derive(Debug)]
pub struct Seed {
    pub path: PathBuf,
    pub text: String,
}

/// The files go beneath `.config`, so that a granted `.gitconfig` still has the last word.
pub fn seeds(host: &Host, home: Option<&Path>, files: &Files) -> Vec<Seed> {
    let repository = host.git.repository();
    let mut seeds = Vec::new();
    if let Some((home, (main, included))) = home.zip(host.git_settings.files.split_last()) {
        let mut add = |name: &str, text| {
            seeds.push(Seed { path: home.join(".config/git").join(name), text });
        };
        for (index, text) in included.iter().enumerate() {
            add(&format!("included-{index}"), text.clone());
        }
        add("config", main.clone());
        let top = repository.map_or(&host.workspace.path, |repository| &repository.top);
        add("ignore", format!("{}{}", unreadable(host, top), host.git_settings.ignored));
    }
    if let Some(repository) = repository.filter(|_| host.has_namespaces()) {
        let empty = |path: &PathBuf| Seed { path: path.clone(), text: String::new() };
        seeds.extend(repository.worktrees.iter().map(empty));
    }
    seeds.retain(|seed| files.showing(&seed.path).is_none());
    seeds
}

/// An ignore list of the files that git may not read, on which `git add .` would fail.
fn unreadable(host: &Host, top: &Path) -> String {
    let line = |path: &Path| Some(ignore_line(path.strip_prefix(top).ok()?));
    let lifted = &host.protections.lifted;
    let mut lines = String::new();
    if !lifted.iter().any(|path| host.workspace.path.starts_with(path)) {
        let secrets = protected::groups(Guard::Sandbox).filter(|group| group.kind == Kind::Secret);
        let names = secrets.flat_map(Group::patterns);
        lines.extend(
            names.map(|name| format!("{}\n", name.trim_end_matches('/').replace('#', "?"))),
        );
        for part in TEMPLATE_WORDS {
            lines += &format!("!.*[._-]{part}\n!.*.{part}.*\n!*{part}.env\n");
        }
        let exceptions = protected::exceptions(Guard::Sandbox).flat_map(Group::patterns);
        lines.extend(exceptions.map(|name| format!("!{name}\n")));
        lines.extend(lifted.iter().filter_map(|path| line(path)).map(|line| format!("!{line}")));
    }
    let denied = host.protections.denied.iter().filter_map(|pattern| match pattern.as_literal() {
        Some(path) => line(path),
        None => Some(format!("{}\n", pattern.to_string().strip_prefix(top.to_str()?)?)),
    });
    lines + &denied.collect::<String>()
}
