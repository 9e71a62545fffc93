//! Resolves a path that exists, and records the symbolic links on the way.

use std::os::unix::fs::FileTypeExt;
use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use super::MAX_LINKS;

#[derive(Clone, Debug)]
pub struct Resolved {
    /// Absolute, and free of links.
    pub path: PathBuf,
    pub kind: Kind,
    /// The private root repeats these, so that the path works inside as the user spelled it.
    pub links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Folder,
    File,
    Device,
    Socket,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    pub path: PathBuf,
    pub target: PathBuf,
}

impl Resolved {
    pub fn new(path: &Path) -> io::Result<Self> {
        let mut resolved = Self { path: PathBuf::new(), kind: Kind::Folder, links: Vec::new() };
        resolved.walk(&path::absolute(path)?)?;
        Ok(resolved)
    }

    fn walk(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::RootDir => self.path = "/".into(),
                Component::ParentDir if self.kind != Kind::Folder => {
                    return Err(io::Error::from_raw_os_error(libc::ENOTDIR));
                }
                Component::ParentDir => drop(self.path.pop()),
                Component::Normal(name) => self.enter(self.path.join(name))?,
                Component::CurDir | Component::Prefix(_) => {}
            }
        }
        Ok(())
    }

    fn enter(&mut self, path: PathBuf) -> io::Result<()> {
        let file_type = fs::symlink_metadata(&path)?.file_type();
        if file_type.is_symlink() {
            if self.links.len() == MAX_LINKS {
                return Err(io::Error::from_raw_os_error(libc::ELOOP));
            }
            let target = fs::read_link(&path)?;
            self.links.push(Link { path, target: target.clone() });
            return self.walk(&target);
        }
        self.path = path;
        self.kind = if file_type.is_dir() {
            Kind::Folder
        } else if file_type.is_socket() {
            Kind::Socket
        } else if file_type.is_char_device() || file_type.is_block_device() {
            Kind::Device
        } else {
            Kind::File
        };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_parent_step_after_a_link_goes_where_the_kernel_would() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().canonicalize().unwrap();
        fs::create_dir_all(top.join("a/b")).unwrap();
        symlink("a/b", top.join("link")).unwrap();

        let resolved = Resolved::new(&top.join("link/..")).unwrap();
        assert_eq!(resolved.path, top.join("a"));
        assert_eq!(resolved.links, [Link { path: top.join("link"), target: "a/b".into() }]);
    }

    #[test]
    fn a_loop_of_links_is_an_error() {
        let temporary = tempfile::tempdir().unwrap();
        symlink("loop", temporary.path().join("loop")).unwrap();
        let error = Resolved::new(&temporary.path().join("loop")).unwrap_err();
        assert_eq!(error.raw_os_error(), Some(libc::ELOOP));
    }
}
