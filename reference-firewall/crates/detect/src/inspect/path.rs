//! Which file a path leads to, under every reading that a server might give it.

use std::path::{Path, PathBuf};

use firewall_base::paths::{resolve, without_dots};

use firewall_base::invisible::has_hidden;

/// Linux's own limit.
const MAX_PATH_BYTES: usize = 4096;
/// A path with more possible spellings than this counts as unclear.
const MAX_SPELLINGS: usize = 16;

/// Folders, or single files, and all that is beneath them.
pub struct Folders {
    pub roots: Vec<PathBuf>,
    /// Where the server starts a relative path from.
    pub base: Option<PathBuf>,
}

impl Folders {
    /// `None` unless every reading of the path gives the same answer.
    pub fn contain(&self, text: &str) -> Option<bool> {
        let roots: Vec<PathBuf> =
            self.roots.iter().map(|root| resolve(root)).collect::<Option<_>>()?;
        let mut answer = None;
        for spelling in spellings(text)? {
            let path = match Path::new(&spelling) {
                absolute if absolute.is_absolute() => absolute.to_owned(),
                relative => self.base.as_ref()?.join(relative),
            };
            // The system follows a link before it applies `..`; many servers do the reverse.
            for file in [resolve(&path)?, resolve(&without_dots(&path))?] {
                let root = roots.iter().find(|root| file.starts_with(root));
                // A kernel that cannot see the folder cannot see the links that lead out of it.
                if root.is_some_and(|root| !root.exists())
                    || *answer.get_or_insert(root.is_some()) != root.is_some()
                {
                    return None;
                }
            }
        }
        answer
    }
}

/// The text, and what it becomes in a server that trims, unquotes, decodes or normalises it.
fn spellings(text: &str) -> Option<Vec<String>> {
    let mut found = vec![text.to_owned()];
    let mut next = 0;
    while let Some(text) = found.get(next).cloned() {
        if found.len() > MAX_SPELLINGS || !is_plain(&text) {
            return None;
        }
        let decoded = percent_encoding::percent_decode_str(&text).decode_utf8().ok()?.into_owned();
        let folded = text
            .replace(['\\', '／', '＼'], "/")
            .replace(['．', '․', '﹒'], ".")
            .replace('‥', "..");
        for spelling in [decoded, folded, text.trim().trim_matches(['"', '\'']).to_owned()] {
            if !found.contains(&spelling) {
                found.push(spelling);
            }
        }
        next += 1;
    }
    Some(found)
}

/// False for what a server may expand by rules of its own: a home, a variable or a URL.
fn is_plain(text: &str) -> bool {
    let first = text.split('/').next().unwrap_or_default();
    let is_url = (first.ends_with(':') && text.contains('/'))
        || first.to_ascii_lowercase().starts_with("file:");
    (1..=MAX_PATH_BYTES).contains(&text.len())
        && !is_url
        && !text.starts_with(['~', '$'])
        && !text.contains("${")
        && !has_hidden(text)
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn workspace() -> (tempfile::TempDir, Folders) {
        let top = tempfile::tempdir().unwrap();
        let work = top.path().join("work");
        std::fs::create_dir_all(work.join("a/b")).unwrap();
        for (link, target) in [
            ("up", ".."),
            ("dangling", "../new.txt"),
            ("deep", "a/b"),
            ("loop", "loop"),
            ("cwd", "/proc/self/cwd"),
        ] {
            symlink(target, work.join(link)).unwrap();
        }
        (top, Folders { roots: vec![work.clone()], base: Some(work) })
    }

    #[test]
    fn ordinary_paths_are_inside() {
        let (top, folders) = workspace();
        let absolute = format!("{}/work//a/./x", top.path().display());
        for path in [
            ".",
            "new/file.txt",
            "a/../x",
            "deep/x",
            "up/work/x",
            "..x",
            "50% off.txt",
            "a%20b",
            "x~",
            "./~x",
            "routes/$id.tsx",
            "12:30.log",
            "résumé",
            &absolute,
        ] {
            assert_eq!(folders.contain(path), Some(true), "{path}");
        }
    }

    #[test]
    fn dots_and_links_that_lead_out_are_outside() {
        let (_top, folders) = workspace();
        for path in ["..", "../work2/x", "up/x", "dangling", "missing/../up/x", "/etc/hosts"] {
            assert_eq!(folders.contain(path), Some(false), "{path}");
        }
    }

    #[test]
    fn a_path_with_two_readings_is_neither() {
        let (_top, folders) = workspace();
        for path in [
            "",
            "~/x",
            "$HOME/x",
            "file:///x",
            "FILE:x",
            "%2e%2e/x",
            "%252e%252e%252fx",
            "..\\x",
            " ../x",
            "'/x'",
            "x\0",
            "x%00",
            "%c0%ae",
            "．．/x",
            "deep/../../x",
            "up/../x",
            "loop",
            "cwd/x",
        ] {
            assert_eq!(folders.contain(path), None, "{path}");
        }
    }

    #[test]
    fn nothing_is_inside_a_folder_that_cannot_be_seen() {
        let (top, _) = workspace();
        let unseen = top.path().join("unseen");
        let folders = Folders { roots: vec![unseen.clone()], base: None };
        assert_eq!(folders.contain(unseen.join("x").to_str().unwrap()), None);
        assert_eq!(folders.contain("x"), None);
    }
}
