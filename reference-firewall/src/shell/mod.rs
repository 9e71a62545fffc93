//! What a shell command would do, found without running it.

use std::path::{Path, PathBuf};

/// The files that a command would read into the agent's view.
pub fn files_read(command: &str, cwd: &Path, home: &Path) -> Vec<PathBuf> {
    let path = |word: &str| word.strip_prefix("~/").map_or(cwd.join(word), |rest| home.join(rest));
    command.split_whitespace().skip(1).map(path).filter(|path| path.is_file()).collect()
}
