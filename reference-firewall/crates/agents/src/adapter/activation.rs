//! What decides whether a client runs a hook that is in its settings.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::config_tree::Node;
use crate::settings_file::SettingsFile;

/// Whose settings hold the hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The administrator's, which a user or a repository cannot override.
    Managed,
    User,
    Project,
}

/// Where a client looks for a project's hooks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ProjectSearch {
    StartFolder,
    RepositoryRoot,
    UpToRepositoryRoot,
}

/// The hook in one file, seen by a client that is started in `folder`.
pub struct Installation<'a> {
    pub scope: Scope,
    pub file: &'a Path,
    pub entries: &'a [HookEntry],
    pub folder: &'a Path,
}

/// One of the hook's entries in a client's settings.
pub struct HookEntry {
    pub event: String,
    pub command: String,
    /// The index of its group in the event's list, and its own in the group.
    pub position: (usize, usize),
    /// In the client's own unit.
    pub timeout: Option<u64>,
    /// Its group's pattern for the names of tools.
    pub matcher: Option<String>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HookState {
    Runs,
    MayMissEvents,
    DoesNotRun,
    NotInstalled,
}

/// Something that keeps a client from running the hook, always or at times.
pub struct Obstacle {
    pub state: HookState,
    pub reason: String,
}

/// A setting that can switch the hook off.
pub struct Switch {
    pub keys: &'static [&'static str],
    pub off: Off,
}

/// The value at which a [`Switch`] is off.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Off {
    True,
    False,
    /// The value of a variable, such as `"1"`.
    Set,
    /// A list that has an item with this in it. The lists of all files count.
    Listing(&'static str),
}

impl Obstacle {
    pub fn stops(reason: impl Display) -> Self {
        Self { state: HookState::DoesNotRun, reason: reason.to_string() }
    }

    pub fn limits(reason: impl Display) -> Self {
        Self { state: HookState::MayMissEvents, reason: reason.to_string() }
    }
}

impl Switch {
    /// `source` is the text that `value` was parsed from.
    pub fn is_off(&self, value: &Node, source: &str) -> bool {
        match self.off {
            Off::True => value.flag(source) == Some(true),
            Off::False => value.flag(source) == Some(false),
            Off::Set => value.text().or(source.get(value.range.clone())).is_some_and(means_yes),
            Off::Listing(part) => value.texts().iter().any(|item| item.contains(part)),
        }
    }
}

impl Installation<'_> {
    /// The top of the repository that holds the folder, or else the folder.
    pub fn repository_root(&self) -> &Path {
        self.folder.ancestors().find(|it| it.join(".git").exists()).unwrap_or(self.folder)
    }

    /// The folders from the repository's root down to the one in which the client starts.
    pub fn folders_from_root(&self) -> Vec<&Path> {
        let root = self.repository_root();
        let mut folders = Vec::from_iter(self.folder.ancestors().filter(|it| it.starts_with(root)));
        folders.reverse();
        folders
    }
}

/// The switches that are off in these files, of which a later one overrides an earlier one.
pub fn switched_off(
    switches: &[Switch],
    files: impl IntoIterator<Item = PathBuf>,
) -> Vec<Obstacle> {
    let files = SettingsFile::read_all(files);
    let obstacle = |switch: &Switch| {
        let values = files.iter().rev().filter_map(|it| Some((it, it.root.at_path(switch.keys)?)));
        let mut counted =
            values.take(if matches!(switch.off, Off::Listing(_)) { usize::MAX } else { 1 });
        let (file, _) = counted.find(|(file, value)| switch.is_off(value, &file.text))?;
        let (key, path) = (switch.keys.join("."), file.path.display());
        Some(Obstacle::stops(format_args!("`{key}` in {path} switches it off")))
    };
    switches.iter().filter_map(obstacle).collect()
}

/// An obstacle if this variable is set here, as it then is for a client that is started from here.
pub fn switched_off_by_variable(name: &str) -> Option<Obstacle> {
    is_set(name).then(|| Obstacle::stops(format_args!("the variable {name} switches it off")))
}

pub fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| means_yes(&value))
}

fn means_yes(value: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|yes| value.trim().eq_ignore_ascii_case(yes))
}

/// Whether `path` is in `folder`, once the links in both are followed.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    folder.is_absolute() && real(path).starts_with(real(folder))
}
