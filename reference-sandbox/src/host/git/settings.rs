//! The part of the user's git configuration that goes into the private home.

use std::env;
use std::path::{Path, PathBuf};

use mcpeval_workspace::git::{Setting, config};

use crate::paths::read_small;

const MAX_FILES: usize = 256;

/// Who commits, and what gets committed. The rest can hold tokens, or names programs and keys
/// that the sandbox does not have.
#[rustfmt::skip]
const COPIED_KEYS: &[(&str, &str)] = &[
    ("user", "name"), ("user", "email"), ("author", "name"), ("author", "email"),
    ("committer", "name"), ("committer", "email"), ("init", "defaultbranch"),
    ("core", "autocrlf"), ("core", "eol"), ("pull", "rebase"), ("pull", "ff"), ("merge", "ff"),
    ("safe", "directory"),
];

#[derive(Debug, Default)]
pub struct Settings {
    /// The main file comes last. The others are included by their index, as `included-N`.
    pub files: Vec<String>,
    /// The user's own list of names that git ignores.
    pub ignored: String,
}

impl Settings {
    pub fn read(home: &Path) -> Self {
        let mut settings = Self::default();
        let mut ignore_file = folder(home).join("ignore");
        let main: String = global_files(home)
            .iter()
            .map(|file| settings.filter(file, home, config::MAX_INCLUDE_DEPTH, &mut ignore_file))
            .collect();
        settings.files.push(main);
        let ignored = read_small(&ignore_file, 1 << 20).unwrap_or_default();
        settings.ignored = String::from_utf8_lossy(&ignored).into();
        settings
    }

    /// Conditions on includes are kept, for git to judge.
    fn filter(&mut self, file: &Path, home: &Path, depth: usize, ignore: &mut PathBuf) -> String {
        let base = file.parent().unwrap_or(home);
        let mut text = String::new();
        for setting in crate::git::read_config(file) {
            if setting.is_include() && depth > 0 && self.files.len() < MAX_FILES {
                let included =
                    self.filter(&setting.path(base, Some(home)), home, depth - 1, ignore);
                let value = format!("included-{}", self.files.len());
                self.files.push(included);
                let subsection = setting.subsection.as_ref().map(|condition| {
                    let anchored = |folder: &Path| format!(":{}/", folder.display());
                    condition.replacen(":~/", &anchored(home), 1).replacen(
                        ":./",
                        &anchored(base),
                        1,
                    )
                });
                text += &Setting { subsection, value, ..setting }.to_config_text();
            } else if setting.is("core", "excludesfile") {
                *ignore = setting.path(home, Some(home));
            } else if COPIED_KEYS.iter().any(|(section, name)| setting.is(section, name)) {
                text += &setting.to_config_text();
            }
        }
        text
    }
}

/// In the order that git reads them.
pub fn global_files(home: &Path) -> Vec<PathBuf> {
    match env::var_os("GIT_CONFIG_GLOBAL") {
        Some(file) => vec![file.into()],
        None => vec![folder(home).join("config"), home.join(".gitconfig")],
    }
}

fn folder(home: &Path) -> PathBuf {
    let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    named.unwrap_or_else(|| home.join(".config")).join("git")
}
