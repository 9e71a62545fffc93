//! The state folder: one kernel's keys, audit log and sockets.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};

/// Beneath the home, unless `XDG_STATE_HOME` is set.
pub const DEFAULT_FOLDER: &str = ".local/state/mcpeval-firewall";
pub const POLICY: &str = "policy.yaml";
pub const STORE: &str = "audit.sqlite";
/// The address of a store in PostgreSQL, which is then used in place of that file.
pub const STORE_URL: &str = "store.url";
pub const LOG_HEAD: &str = "log.head";
/// The tokens from `login`. The coding profile knows the folder by this name, wherever it is.
pub const LOGINS: &str = "mcpeval-logins";
pub const ARCHIVE: &str = "archive";
/// Starts the name of each folder in which `audit recover` has set a store aside.
pub const DAMAGED_PREFIX: &str = "damaged-";
pub const SIGNING_KEY: &str = "signing.key";
pub const PUBLIC_KEY: &str = "signing.pub";
pub const CA_KEY: &str = "ca.key";
pub const CA_CERTIFICATE: &str = "ca.pem";
pub const KERNEL_KEY: &str = "kernel.key";
pub const KERNEL_CERTIFICATE: &str = "kernel.pem";
/// A local kernel's, for proxies and hooks.
pub const SOCKET: &str = "kernel.sock";
pub const APPROVALS_SOCKET: &str = "approvals.sock";
const LOCK: &str = "kernel.lock";

pub const SECRET: u32 = 0o600;
pub const PUBLIC: u32 = 0o644;

pub struct State {
    path: PathBuf,
    folder: File,
}

impl State {
    pub fn create(path: &Path) -> Result<Self> {
        create_private_folder(path)?;
        Self::open(path)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let opened =
            path.canonicalize().and_then(|path| Ok(Self { folder: File::open(&path)?, path }));
        opened.context(format_args!("cannot open the state folder {}", path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Gives a file to the folder's owner, so that what root makes here stays the kernel's. Nobody
    /// else can, or needs to.
    pub fn adopt(&self, file: &File) {
        if let Ok(folder) = self.folder.metadata() {
            let _ = std::os::unix::fs::fchown(file, Some(folder.uid()), Some(folder.gid()));
        }
    }

    /// A socket's address holds only 107 bytes, so a longer path goes through the open folder.
    pub fn socket(&self, name: &str) -> PathBuf {
        let direct = self.file(name);
        match std::os::unix::net::SocketAddr::from_pathname(&direct) {
            Ok(_) => direct,
            Err(_) => format!("/proc/self/fd/{}/{name}", self.folder.as_raw_fd()).into(),
        }
    }

    /// The right to be this folder's kernel, held until the file is closed or the process dies.
    pub fn lock(&self) -> Result<File> {
        let path = self.file(LOCK);
        let doing = format!("cannot lock {}", path.display());
        let file = open_private(&path).context(&doing)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::Error(error)) => Err(error).context(&doing),
            Err(TryLockError::WouldBlock) => {
                Err(Error::new(format!("another kernel is using {}", self.path.display()))
                    .hint("stop it, or choose another folder with --state"))
            }
        }
    }
}

pub fn default_path() -> Result<PathBuf> {
    let absolute =
        |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    absolute("XDG_STATE_HOME")
        .map(|base| base.join("mcpeval-firewall"))
        .or_else(|| Some(absolute("HOME")?.join(DEFAULT_FOLDER)))
        .ok_or_else(|| {
            Error::new("neither XDG_STATE_HOME nor HOME is set").hint("name a folder with --state")
        })
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.context(format_args!("cannot create the folder {}", path.display()))
}

/// Opens a file for writing, making it for its owner alone if it is new.
pub fn open_private(path: &Path) -> std::io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(false).mode(SECRET).open(path)
}
