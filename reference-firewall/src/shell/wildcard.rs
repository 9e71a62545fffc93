//! The shell's patterns. Most are used once, so they are matched without being compiled.

use std::path::{Path, PathBuf};

/// Of one folder's entries, and of the paths that a pattern leads to.
pub const MAX_ENTRIES: usize = 200_000;
/// The matches that are looked at one by one.
pub const MAX_MATCHES: usize = 256;
/// Bounds the product of two lengths, which is what matching costs.
const MAX_PATTERN_BYTES: usize = 512;

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// Whether it picks names by nothing but their length or a leading dot, as `*` and `.[!.]*` do.
pub fn is_sweeping(name: &str) -> bool {
    let mut outside_brackets = name.split(['[', ']']).step_by(2).flat_map(str::chars);
    name.contains('*') && outside_brackets.all(|c| matches!(c, '*' | '?' | '.'))
}

pub fn matches(pattern: &str, text: &str) -> bool {
    if pattern == text || !is_pattern(pattern) || pattern.len() > MAX_PATTERN_BYTES {
        return pattern == text;
    }
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some((pattern, text));
            continue;
        }
        let Some((c, after)) = first(text) else { return pattern.is_empty() };
        if let Some(rest) = take(pattern, c) {
            (pattern, text) = (rest, after);
        } else if let Some((rest, (_, later))) = last_star.and_then(|(p, t)| Some((p, first(t)?))) {
            (pattern, text) = (rest, later);
            last_star = Some((rest, later));
        } else {
            return false;
        }
    }
}

pub fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// The rest of the pattern, if its first item takes this character.
fn take(pattern: &str, c: char) -> Option<&str> {
    let (head, rest) = first(pattern)?;
    let Some((set, after)) = rest.split_once(']').filter(|_| head == '[') else {
        return (head == '?' || head == c).then_some(rest);
    };
    let negated = set.strip_prefix(['!', '^']);
    let members: Vec<char> = negated.unwrap_or(set).chars().collect();
    let in_range =
        |three: &[char]| matches!(three, [low, '-', high] if (*low..=*high).contains(&c));
    let inside = members.contains(&c) || members.windows(3).any(in_range);
    (inside != negated.is_some()).then_some(after)
}

pub fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let listed = folder.read_dir().into_iter().flatten().flatten().take(MAX_ENTRIES);
    listed.map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// The paths on disk that an absolute pattern names. `**` counts as no folder, or one.
pub fn on_disk(pattern: &Path) -> Vec<PathBuf> {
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
