//! What git needs in the private root, besides the repository itself.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::guards::Guards;
use crate::host::Host;
use crate::host::protected::Rule;

/// A file that the sandbox writes for the command, in a folder that is thrown away.
#[derive(Debug)]
pub struct Seed {
    pub path: PathBuf,
    pub text: String,
}

/// The files go beneath `.config`, so that a granted `.gitconfig` still has the last word.
pub fn seeds(host: &Host, home: Option<&Path>, files: &Files, guards: &Guards) -> Vec<Seed> {
    let repository = host.git.repository();
    let mut seeds = Vec::new();
    if let Some((home, (main, included))) = home.zip(host.git_settings.files.split_last()) {
        let mut add = |name: &str, text| {
            seeds.push(Seed { path: home.join(".config/git").join(name), text });
        };
        for (index, text) in included.iter().enumerate() {
            add(&format!("included-{index}"), text.clone());
        }
        // The cover of a denied file has its size and time. If git compares no more than those, it
        // finds a tracked one unchanged without reading it.
        let denies_tracked = repository.is_some_and(|repository| repository.tracks_secrets)
            || guards.covers.iter().any(|at| at.is_asked && at.exists && at.rule == Rule::Deny);
        let compare = if denies_tracked { "[core]\n\tcheckStat = minimal\n" } else { "" };
        add("config", format!("{main}{compare}"));

        // `git add .` would fail on a file that it cannot read, and `git stash -u` on a
        // placeholder that it cannot remove.
        let top = repository.map_or(&host.workspace.path, |repository| &repository.top);
        let hidden = guards.covers.iter().filter(|cover| cover.rule == Rule::Deny || !cover.exists);
        let patterns: String = hidden.filter_map(|cover| pattern(top, &cover.path)).collect();
        add("ignore", format!("{}\n{patterns}", host.git_settings.ignored));
    }
    if let Some(repository) = repository.filter(|_| host.has_namespaces()) {
        let empty = |path: &PathBuf| Seed { path: path.clone(), text: String::new() };
        seeds.extend(repository.worktrees.iter().map(empty));
    }
    seeds.retain(|seed| files.showing(&seed.path).is_none());
    seeds
}

fn pattern(top: &Path, path: &Path) -> Option<String> {
    let name = path.strip_prefix(top).ok()?.to_str()?;
    let mut pattern = String::from("/");
    for character in name.chars() {
        match character {
            '\n' | '\r' => pattern.push('?'),
            '*' | '?' | '[' | '\\' | ' ' => pattern.extend(['\\', character]),
            _ => pattern.push(character),
        }
    }
    (!name.split('/').any(|part| part == ".git")).then_some(pattern + "\n")
}
