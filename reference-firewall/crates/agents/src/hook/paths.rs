//! The files that a client could take a written path for.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};

use firewall_base::error::{Error, Result};
use firewall_base::paths::{resolve, without_dots};

use super::folders::Folders;
use crate::adapter::tools::ToolFormat;
use crate::skills::is_dependency_folder;

/// The most folders that are searched for a file that a call names only in part.
const MAX_FOLDERS: usize = 5000;

/// Every reading is judged, so that none of them is a way round the policy.
pub fn readings(
    format: &ToolFormat,
    folders: &Folders,
    base: &Path,
    written: &str,
) -> Vec<PathBuf> {
    let respelled = format.respell_path.map(|respell| respell(written, base)).unwrap_or_default();
    // Some clients trim a path, which can turn a relative one into an absolute one.
    let spellings = [written, written.trim()].into_iter().chain(respelled.iter().map(|it| &**it));
    let mut paths = Vec::new();
    for spelling in spellings {
        for path in [folders.resolve(base, spelling)].into_iter().chain(literal(base, spelling)) {
            // Node removes `..` from the text before any link is followed.
            let plain =
                Some(without_dots(&path)).filter(|it| *it != path && resolve(it) != resolve(&path));
            for path in [path].into_iter().chain(plain) {
                if !paths.contains(&path) {
                    paths.push(path);
                }
            }
        }
    }
    paths
}

/// For a client that takes `~` or `file:` for a folder's name, if that leads anywhere but into a
/// new folder of this name.
fn literal(base: &Path, written: &str) -> Option<PathBuf> {
    let mut parts = Path::new(written).components();
    let exists = base.join(parts.next()?).symlink_metadata().is_ok();
    (exists || parts.any(|part| part == Component::ParentDir))
        .then(|| base.join(written).components().collect())
}

/// The files in the workspace whose paths end in one of the spellings of this one.
pub fn ending_in(format: &ToolFormat, folders: &Folders, written: &str) -> Result<Vec<PathBuf>> {
    let mut endings = format.respell_path.map(|it| it(written, &folders.cwd)).unwrap_or_default();
    endings.push(written.to_owned());
    let fits = |path: &Path| {
        endings.iter().any(|ending| {
            path.file_name() == Path::new(ending).file_name()
                && path.to_string_lossy().ends_with(&ending.replace('\\', "/"))
        })
    };
    let mut waiting = VecDeque::from([folders.workspace(&folders.cwd).to_owned()]);
    let mut found = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = waiting.pop_front() else { return Ok(found) };
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            if !entry.file_type().is_ok_and(|it| it.is_dir()) {
                found.extend(fits(&path).then_some(path));
            } else if !path.ends_with(".git") && !is_dependency_folder(&path) {
                waiting.push_back(path);
            }
        }
    }
    Err(Error::new(format!(
        "it needs the file's whole path, as the project has over {MAX_FOLDERS} folders to search"
    )))
}
