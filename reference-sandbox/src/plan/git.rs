//! The files that are generated for git in the private home: its configuration and ignore list.

use std::path::{Path, PathBuf};

use mcpeval_workspace::protected::{self, Group, Guard, Kind, TEMPLATE_WORDS};

use super::files::Files;
use super::home::GeneratedFile;
use crate::git::ignore_line;
use crate::host::Host;

/// The files go beneath `.config`, so that a granted `.gitconfig` still has the last word.
pub fn generated_files(host: &Host, home: Option<&Path>, files: &Files) -> Vec<GeneratedFile> {
    let repository = host.git.repository();
    let mut generated_files = Vec::new();
    if let Some((home, (main, included))) = home.zip(host.git_settings.files.split_last()) {
        let mut add = |name: &str, text: String| {
            generated_files.push(GeneratedFile::new(home.join(".config/git").join(name), text));
        };
        for (index, text) in included.iter().enumerate() {
            add(&format!("included-{index}"), text.clone());
        }
        add("config", main.clone());
        let top = repository.map_or(&host.workspace.path, |repository| &repository.top);
        add("ignore", format!("{}{}", unreadable(host, top), host.git_settings.ignored));
    }
    if let Some(repository) = repository.filter(|_| host.has_namespaces()) {
        let empty = |path: &PathBuf| GeneratedFile::new(path.clone(), "");
        generated_files.extend(repository.worktrees.iter().map(empty));
    }
    generated_files.retain(|file| files.showing(&file.path).is_none());
    generated_files
}

/// An ignore list of the files that git may not read, on which `git add .` would fail.
fn unreadable(host: &Host, top: &Path) -> String {
    let line = |path: &Path| Some(ignore_line(path.strip_prefix(top).ok()?));
    let unprotected = &host.protected_paths.unprotected;
    let mut lines = String::new();
    if !unprotected.iter().any(|path| host.workspace.path.starts_with(path)) {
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
        lines.extend(
            unprotected.iter().filter_map(|path| line(path)).map(|line| format!("!{line}")),
        );
    }
    let denied =
        host.protected_paths.denied.iter().filter_map(|pattern| match pattern.as_literal() {
            Some(path) => line(path),
            None => Some(format!("{}\n", pattern.to_string().strip_prefix(top.to_str()?)?)),
        });
    lines + &denied.collect::<String>()
}
