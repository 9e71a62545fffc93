//! A fast test of whether one path lies beneath another, which runs many times at each access.

use std::path::Path;

pub trait PathExt {
    /// What [`Path::starts_with`] says, mostly without taking either path apart.
    fn is_under(&self, folder: impl AsRef<Path>) -> bool;
}

impl PathExt for Path {
    fn is_under(&self, folder: impl AsRef<Path>) -> bool {
        let [path, above] = [self, folder.as_ref()].map(|it| it.as_os_str().as_encoded_bytes());
        by_bytes(path, above).unwrap_or_else(|| self.starts_with(folder))
    }
}

/// `None` where the two differ in a name that does not count: an empty one, or a dot.
fn by_bytes(path: &[u8], folder: &[u8]) -> Option<bool> {
    let same = path.iter().zip(folder).take_while(|(ours, theirs)| ours == theirs).count();
    if same == folder.len() && matches!(path.get(same), None | Some(b'/')) {
        return Some(true);
    }
    let start = path.get(..same)?.iter().rposition(|byte| *byte == b'/').map_or(0, |at| at + 1);
    let counts = |rest: &[u8]| !matches!(rest, [] | [b'/', ..] | [b'.'] | [b'.', b'/', ..]);
    let name_goes_on = |whole: &[u8]| whole.get(same).is_some_and(|byte| *byte != b'/');
    let names_differ = name_goes_on(path) || name_goes_on(folder);
    (names_differ && counts(path.get(start..)?) && counts(folder.get(start..)?)).then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_short_paths_compares_as_in_the_standard_library() {
        let mut paths = vec![String::new()];
        for length in 0..5 {
            let last = Vec::from_iter(paths.iter().filter(|path| path.len() == length).cloned());
            paths.extend(
                last.iter().flat_map(|path| ["/", ".", "a", "b"].map(|it| path.clone() + it)),
            );
        }
        for path in paths.iter().map(Path::new) {
            for folder in &paths {
                assert_eq!(path.is_under(folder), path.starts_with(folder), "{path:?} {folder}");
            }
        }
    }
}
