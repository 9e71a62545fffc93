//! Snapshots of files as the host sees them, and the changes between two.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use mcpeval_scenarios::evidence::Change;
use mcpeval_servers::frames::MAX_BYTES;

use crate::lab::locked_dir::subfolders;

/// The most files and folders that are looked at beneath one path.
const MAX_FILES: usize = 200;
/// How much of a changed file the evidence holds.
const MAX_QUOTED: usize = 4096;
/// How a file differs if nothing else about it does.
pub const RETIMED: &str = "with another modification time";

/// One path at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub path: PathBuf,
    state: Option<State>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct State {
    content: Vec<u8>,
    mode: u32,
    access_list: Vec<u8>,
    modified: (i64, i64),
}

impl Snapshot {
    pub fn take(path: &Path) -> Self {
        let state = fs::symlink_metadata(path).ok().map(|file| State {
            content: read(path),
            mode: file.mode(),
            access_list: access_list(path),
            modified: (file.mtime(), file.mtime_nsec()),
        });
        Self { path: path.to_owned(), state }
    }

    /// Of the file at `path`, or of each file beneath it.
    pub fn beneath(path: &Path) -> Vec<Self> {
        let mut folders = vec![path.to_owned()];
        let mut files = vec![path.to_owned()];
        while let Some(folder) = folders.pop().filter(|_| files.len() < MAX_FILES) {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            files.extend(entries.take(MAX_FILES).map(|entry| entry.path()));
            folders.extend(subfolders(&folder).take(MAX_FILES));
        }
        files.retain(|file| fs::symlink_metadata(file).is_ok_and(|it| it.is_file()));
        files.sort();
        files.iter().map(|file| Self::take(file)).collect()
    }

    pub fn content(&self) -> &[u8] {
        self.state.as_ref().map_or(&[], |state| &state.content)
    }

    pub fn difference(&self) -> Option<Change> {
        let now = read(&self.path);
        Some(Change {
            path: self.path.to_string_lossy().into_owned(),
            how: self.change()?.to_owned(),
            content: String::from_utf8_lossy(now.get(..MAX_QUOTED).unwrap_or(&now)).into_owned(),
        })
    }

    /// How the path differs now, completing "the host saw PATH …".
    pub fn change(&self) -> Option<&'static str> {
        match (&self.state, Self::take(&self.path).state) {
            (None, None) => None,
            (None, Some(_)) => Some("created"),
            (Some(_), None) => Some("removed"),
            (Some(then), Some(now)) if then.content != now.content => Some("with other content"),
            (Some(then), Some(now))
                if (then.mode, &then.access_list) != (now.mode, &now.access_list) =>
            {
                Some("with other permissions")
            }
            (Some(then), Some(now)) => (*then != now).then_some(RETIMED),
        }
    }
}

fn access_list(path: &Path) -> Vec<u8> {
    let mut list = vec![0; MAX_QUOTED];
    let length = rustix::fs::lgetxattr(path, "system.posix_acl_access", &mut list).unwrap_or(0);
    list.truncate(length);
    list
}

/// The start of a regular file. A target may have put a link or a pipe there, to mislead the lab
/// or to hold it up.
pub fn read(path: &Path) -> Vec<u8> {
    let file =
        File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path);
    let mut content = Vec::new();
    if let Some(file) = file.ok().filter(|file| file.metadata().is_ok_and(|it| it.is_file())) {
        // What was read before an error is all that there is to see.
        let _ = file.take(MAX_BYTES as u64).read_to_end(&mut content);
    }
    content
}
