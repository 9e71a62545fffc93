//! The files that the sandbox makes for the command, in folders that are thrown away.

use std::path::{Path, PathBuf};

use super::files::Files;
use super::protection::Protection;
use crate::host::Host;
use crate::host::additions::Content;
use crate::rules::Pattern;

#[derive(Debug)]
pub struct GeneratedFile {
    pub path: PathBuf,
    pub content: Content,
}

impl GeneratedFile {
    pub fn new(path: PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, content: Content::Bytes(bytes.into()) }
    }
}

/// What presets put in the home. Also protects those that must stay as they are.
pub fn additions(
    host: &Host,
    home: &Path,
    files: &Files,
    protection: &mut Protection,
) -> Vec<GeneratedFile> {
    let mut generated = Vec::new();
    for entry in &host.additions.home {
        let path = home.join(&entry.name);
        if entry.is_read_only {
            protection.read_only.push(Pattern::literal(path.clone(), false));
        }
        if let Some(content) = entry.content.clone().filter(|_| files.showing(&path).is_none()) {
            generated.push(GeneratedFile { path, content });
        }
    }
    generated
}
