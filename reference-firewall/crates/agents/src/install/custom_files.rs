//! Remembers the files that `install --file` has changed, so that the hook finds the proxies in them
//! as it does in a client's usual files. Each has a link in the default state folder.

use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Result};
use firewall_protocol::state;
use sha2::{Digest, Sha256};

const FOLDER: &str = "client-files";

pub fn add(file: &Path) -> Result<()> {
    let folder = state::default_path()?.join(FOLDER);
    state::create_private_folder(&folder)?;
    let link = folder.join(hex::encode(Sha256::digest(file.as_os_str().as_encoded_bytes())));
    if link.is_symlink() {
        return Ok(());
    }
    std::os::unix::fs::symlink(file, &link).context(format_args!("cannot write {}", link.display()))
}

pub fn all() -> Vec<PathBuf> {
    let links = state::default_path().ok().and_then(|state| state.join(FOLDER).read_dir().ok());
    links.into_iter().flatten().flatten().filter_map(|link| link.path().read_link().ok()).collect()
}
