//! Where the sandbox keeps a user's own files on the host.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, io};

/// For the log, and for clients' histories.
pub fn state() -> Option<PathBuf> {
    beneath("XDG_STATE_HOME", ".local/state")
}

pub fn presets() -> Option<PathBuf> {
    Some(beneath("XDG_CONFIG_HOME", ".config")?.join("presets"))
}

pub fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

fn beneath(variable: &str, default: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(env::home_dir()?.join(default)))?.join("mcpeval-sandbox"))
}
