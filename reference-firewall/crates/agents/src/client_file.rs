//! Reads a client's file, and replaces it atomically.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};
use firewall_base::text_file::TextFile;
use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};

/// Claude Code keeps its history in the same file as its servers.
const MAX_FILE_BYTES: usize = 128 << 20;
/// The most that Linux keeps in one extended attribute, or in the list of their names.
const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;

pub struct ClientFile {
    /// With links followed, so that a link stays a link.
    pub real: PathBuf,
    pub content: TextFile,
}

impl ClientFile {
    pub fn read(path: &Path) -> Result<Self> {
        let real = path.canonicalize().context(format_args!("cannot read {}", path.display()))?;
        if !real.is_file() {
            return Err(Error::new(format!("{} is not a regular file", path.display())));
        }
        Ok(Self { content: TextFile::read(path, MAX_FILE_BYTES)?, real })
    }

    /// An error if replacing the file would override its mode or break its hard links.
    pub fn check_replaceable(&self) -> Result<()> {
        let name = self.real.display();
        let metadata = self.real.metadata().context(format_args!("cannot read {name}"))?;
        if metadata.permissions().readonly() {
            Err(Error::new(format!("{name} is read-only"))
                .hint("`chmod u+w` it, or change what generates it"))
        } else if metadata.nlink() > 1 {
            Err(Error::new(format!("{name} has other hard links, which would keep the old text"))
                .hint("make them symbolic links"))
        } else {
            Ok(())
        }
    }

    pub fn replace(&self, text: &str) -> Result<()> {
        let doing = format!("cannot write {}", self.real.display());
        let folder = self.real.parent().unwrap_or(&self.real);
        let mut temporary = tempfile::NamedTempFile::new_in(folder).context(&doing)?;
        temporary.write_all(&self.content.encode(text)).context(&doing)?;
        File::open(&self.real)
            .and_then(|old| copy_access(&old, temporary.as_file()))
            .context(&doing)?;
        temporary.as_file().sync_all().context(&doing)?;
        // Clients take no lock, so the most that can be done is to check at the last moment.
        if TextFile::read(&self.real, MAX_FILE_BYTES)? != self.content {
            return Err(Error::new(format!(
                "{} changed meanwhile, and was left as it is",
                self.real.display()
            ))
            .hint("quit the client, and run this again"));
        }
        temporary.persist(&self.real).context(&doing)?;
        File::open(folder).and_then(|folder| folder.sync_all()).context(&doing)
    }
}

fn copy_access(old: &File, new: &File) -> std::io::Result<()> {
    let (wanted, made) = (old.metadata()?, new.metadata()?);
    if (wanted.uid(), wanted.gid()) != (made.uid(), made.gid()) {
        std::os::unix::fs::fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
    }
    new.set_permissions(wanted.permissions())?;
    // Access lists and labels are extended attributes. Only the system may set some of them.
    let (mut names, mut value) = (vec![0; MAX_ATTRIBUTE_BYTES], vec![0; MAX_ATTRIBUTE_BYTES]);
    let listed = flistxattr(old, names.as_mut_slice()).unwrap_or(0);
    names.truncate(listed);
    for name in names.split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = fgetxattr(old, name, value.as_mut_slice()) {
            let _ =
                fsetxattr(new, name, value.get(..length).unwrap_or_default(), XattrFlags::empty());
        }
    }
    Ok(())
}
