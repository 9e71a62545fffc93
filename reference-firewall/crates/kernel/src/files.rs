//! Creating keys, certificates and settings on the disk.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use firewall_base::error::{Context, Result};

/// Writes a file whole or not at all, and never over an existing one.
pub fn write_new(path: &Path, mode: u32, text: &str) -> Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().set_permissions(PermissionsExt::from_mode(mode))?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(path)?;
        File::open(folder)?.sync_all()
    };
    write().context(format_args!("cannot write {}", path.display()))
}
