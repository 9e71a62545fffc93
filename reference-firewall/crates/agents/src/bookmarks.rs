//! Remembers paths outside the usual places, so that the hook guards them too. Each has a link in the
//! default state folder.

use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Result};
use firewall_protocol::state;
use sha2::{Digest, Sha256};

/// The files that `install --file` has changed.
pub const CLIENT_FILES: Bookmarks = Bookmarks { folder: "client-files" };
/// The state folders that `login` has saved tokens in.
pub const LOGIN_FOLDERS: Bookmarks = Bookmarks { folder: "login-folders" };

pub struct Bookmarks {
    folder: &'static str,
}

impl Bookmarks {
    /// `path` must be absolute.
    pub fn add(&self, path: &Path) -> Result<()> {
        let folder = state::default_path()?.join(self.folder);
        state::create_private_folder(&folder)?;
        let link = folder.join(hex::encode(Sha256::digest(path.as_os_str().as_encoded_bytes())));
        if link.is_symlink() {
            return Ok(());
        }
        std::os::unix::fs::symlink(path, &link)
            .context(format_args!("cannot write {}", link.display()))
    }

    pub fn all(&self) -> Vec<PathBuf> {
        let folder = state::default_path().ok().map(|state| state.join(self.folder));
        let links = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
        links.filter_map(|link| link.ok()?.path().read_link().ok()).collect()
    }
}
