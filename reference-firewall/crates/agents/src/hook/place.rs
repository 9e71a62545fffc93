//! Where the agent works: its folder, its project and its user's home.

use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};

use super::event::{Client, Event};

pub struct Place {
    pub cwd: PathBuf,
    pub home: PathBuf,
    /// Never empty. Only Cursor has several.
    roots: Vec<PathBuf>,
}

impl Place {
    pub fn of(event: &Event) -> Result<Self> {
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| Error::new("HOME is not an absolute path"))?;
        let variable = match event.client {
            Client::Claude => Some("CLAUDE_PROJECT_DIR"),
            Client::Gemini => Some("GEMINI_PROJECT_DIR"),
            Client::Cursor => Some("CURSOR_PROJECT_DIR"),
            Client::Codex | Client::Copilot => None,
        };
        Self::within(event, home, variable.and_then(std::env::var_os).map(PathBuf::from))
    }

    /// `project` is the root that the client's environment names.
    pub fn within(event: &Event, home: PathBuf, project: Option<PathBuf>) -> Result<Self> {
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

    /// Links and `..` stay, for the policy to follow.
    pub fn resolve(&self, base: &Path, written: &str) -> PathBuf {
        let from_uri = || url::Url::parse(written).ok()?.to_file_path().ok();
        let path = match Path::new(written).strip_prefix("~") {
            Ok(below) => self.home.join(below),
            Err(_) if is_file_uri(written) => from_uri().unwrap_or_else(|| base.join(written)),
            Err(_) => base.join(written),
        };
        path.components().collect()
    }

    /// Some clients trim a path, which can turn a relative one into an absolute one.
    pub fn readings(&self, written: &str) -> Vec<PathBuf> {
        let mut paths =
            [written, written.trim()].map(|path| self.resolve(&self.cwd, path)).to_vec();
        paths.dedup();
        paths
    }
}

pub fn is_file_uri(text: &str) -> bool {
    text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"))
}
