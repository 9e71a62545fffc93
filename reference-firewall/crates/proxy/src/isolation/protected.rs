//! The paths that no grant may expose to a server: the firewall's own files, and the other servers'
//! workspaces.

use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};

/// The sandbox shows these to every command.
pub const ALWAYS_VISIBLE: [&str; 2] = ["/usr", "/opt"];

/// Its paths are free of links.
pub struct ProtectedPaths {
    /// Holds the kernel's keys and log, and the private workspaces.
    pub state: PathBuf,
    pub files: Vec<PathBuf>,
    pub workspaces: Vec<PathBuf>,
}

impl ProtectedPaths {
    /// Whether a path can be shown merely because a command line names it.
    pub fn may_expose(&self, path: &Path) -> bool {
        let Ok(canonical) = path.canonicalize() else { return false };
        let holds_home = std::env::home_dir()
            .is_some_and(|home| home.canonicalize().unwrap_or(home).starts_with(&canonical));
        let closed = [Path::new("/proc"), Path::new("/dev"), &self.state];
        let is_closed = |step: PathBuf| {
            let workspaces = self.workspaces.iter().map(PathBuf::as_path);
            closed.into_iter().chain(workspaces).any(|it| step.starts_with(it))
        };
        // A server could have planted a link in a workspace on the way, to choose what is shown.
        let mut steps = path.ancestors().filter_map(|step| step.canonicalize().ok());
        !holds_home && canonical.parent().is_some() && !steps.any(is_closed)
    }

    /// Fails for a grant that would let a server into the state folder, beyond its `own` part.
    pub fn check(&self, grant: &Path, is_writable: bool, own: &Path) -> Result<()> {
        let canonical = canonical(grant)?;
        let is_inside = canonical.starts_with(&self.state) && !canonical.starts_with(own);
        if is_inside || is_writable && self.state.starts_with(&canonical) {
            let cause = format!("would open the firewall's state folder {}", self.state.display());
            return Err(Error::new(format!("{} {cause}", grant.display()))
                .hint("grant less, or move the state with --state"));
        }
        Ok(())
    }

    /// A readable folder that holds the state is replaced by its other entries. Covering the state
    /// instead would cover the server's own workspace.
    pub fn around_state(&self, grant: &Path) -> Result<Vec<PathBuf>> {
        let canonical = canonical(grant)?;
        if !self.state.starts_with(&canonical) {
            return Ok(vec![grant.into()]);
        }
        let mut parts = Vec::new();
        for folder in self.state.ancestors().skip(1).take_while(|it| it.starts_with(&canonical)) {
            let entries =
                folder.read_dir().context(format_args!("cannot list {}", folder.display()))?;
            // A link among them would widen the grant.
            let plain = entries.flatten().filter(|entry| {
                entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_file())
            });
            parts.extend(plain.map(|entry| entry.path()).filter(|it| !self.state.starts_with(it)));
        }
        Ok(parts)
    }

    /// The paths to close in a sandbox that shows these, which are free of links.
    pub fn denials(&self, workspace: &Path, visible: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let lies_in_a_grant = |path: &&PathBuf| visible.iter().any(|it| path.starts_with(it));
        if workspace.starts_with(&self.state)
            && ALWAYS_VISIBLE.iter().any(|it| self.state.starts_with(it))
        {
            return Err(Error::new(format!("every sandbox could read {}", self.state.display()))
                .hint("keep the state outside /usr and /opt, or give the server a `workspace`"));
        }
        let folders = self.workspaces.iter().chain([&self.state]).filter(lies_in_a_grant);
        // To grant the very folder is to share it on purpose.
        let folders =
            folders.filter(|folder| !workspace.starts_with(folder) && !visible.contains(folder));
        Ok(self.files.iter().chain(folders).cloned().collect())
    }
}

pub fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().context(format_args!("cannot grant {}", path.display()))
}
