//! The agent's working folder, workspace and home, and the paths that are relative to them.

use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};

use crate::adapter::event::Event;

pub struct Folders {
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// The workspace's top folders. There is at least one.
    roots: Vec<PathBuf>,
}

impl Folders {
    pub fn of(event: &Event) -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| Error::new("HOME is not an absolute path"))?;
        let variable = event.client.project_variable;
        Self::with_environment(event, home, variable.and_then(std::env::var_os).map(PathBuf::from))
    }

    /// `project` is the root that the client's environment names.
    pub fn with_environment(
        event: &Event,
        home: PathBuf,
        project: Option<PathBuf>,
    ) -> Result<Self> {
        let listed = event.fields().lists(&["workspace_roots"])?.into_iter().map(PathBuf::from);
        let mut roots: Vec<_> = listed.chain(project).filter(|root| root.is_absolute()).collect();
        let cwd = match (event.fields().text(&["cwd"])?.map(Path::new), roots.first()) {
            (Some(cwd), _) if cwd.is_absolute() => cwd.to_owned(),
            (cwd, Some(root)) => root.join(cwd.unwrap_or(Path::new(""))),
            (cwd, None) => {
                let own = std::env::current_dir().context("cannot find the working folder")?;
                own.join(cwd.unwrap_or(Path::new("")))
            }
        };
        let cwd: PathBuf = cwd.components().collect();
        if roots.is_empty() {
            // A repository of dotfiles must not make the whole home the project.
            let mut above = cwd.ancestors().take_while(|folder| !home.starts_with(folder));
            roots
                .push(above.find(|folder| folder.join(".git").exists()).unwrap_or(&cwd).to_owned());
        }
        Ok(Self { cwd, home, roots })
    }

    /// The root that holds this path, or else the working folder, or else the first.
    pub fn workspace(&self, path: &Path) -> &Path {
        let holding = |path: &Path| self.roots.iter().find(|root| path.starts_with(root));
        holding(path).or_else(|| holding(&self.cwd)).or(self.roots.first()).unwrap_or(&self.cwd)
    }

    /// Makes a path or a `file:` URI absolute. Links and `..` are left for the kernel to resolve.
    pub fn resolve(&self, base: &Path, written: &str) -> PathBuf {
        let from_uri = || url::Url::parse(written).ok()?.to_file_path().ok();
        let path = match Path::new(written).strip_prefix("~") {
            Ok(below) => self.home.join(below),
            Err(_) if is_file_uri(written) => from_uri().unwrap_or_else(|| base.join(written)),
            Err(_) => base.join(written),
        };
        path.components().collect()
    }
}

pub fn is_file_uri(text: &str) -> bool {
    text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"))
}
