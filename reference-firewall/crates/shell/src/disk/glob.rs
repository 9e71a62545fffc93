//! Expands the shell's patterns against the disk.

use std::path::{Path, PathBuf};

use firewall_base::glob::{is_pattern, matches};

/// Of one folder's entries, and of the paths that a pattern leads to.
pub const MAX_ENTRIES: usize = 200_000;
/// The matches that are looked at one by one.
pub const MAX_MATCHES: usize = 256;

/// Whether its last name picks files by nothing but their length or a leading dot, as `*` and
/// `.[!.]*` do.
pub fn is_match_all(pattern: &Path) -> bool {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let mut outside_brackets = name.split(['[', ']']).step_by(2).flat_map(str::chars);
    name.contains('*') && outside_brackets.all(|c| matches!(c, '*' | '?' | '.'))
}

/// The longest start of the pattern that has no wildcard.
pub fn fixed_folder(pattern: &Path) -> Option<&Path> {
    pattern.ancestors().find(|it| !is_pattern(&it.to_string_lossy()))
}

pub fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let listed = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
    listed.map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// The paths on disk that an absolute pattern names. `**` counts as no folder, or one.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    let mut reached = vec![PathBuf::new()];
    for part in pattern.iter().map(|part| part.to_string_lossy()) {
        if !is_pattern(&part) {
            reached.iter_mut().for_each(|path| path.push(&*part));
            continue;
        }
        let fits = |name: &String| {
            matches(&part, name) && (part.starts_with('.') || !name.starts_with('.'))
        };
        let within = |folder: &PathBuf| -> Vec<PathBuf> {
            let itself = (part == "**").then(|| folder.clone());
            itself
                .into_iter()
                .chain(entries(folder).filter(fits).map(|it| folder.join(it)))
                .collect()
        };
        reached = reached.iter().flat_map(within).take(MAX_ENTRIES).collect();
    }
    if !pattern.file_name().is_some_and(|last| is_pattern(&last.to_string_lossy())) {
        reached.retain(|path| path.symlink_metadata().is_ok());
    }
    reached
}
