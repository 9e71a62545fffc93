//! Whether a client that is started in some folder will run the hook, and why not.
//!
//! It is worked out from the client's files and this process's environment. No client is started.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use firewall_base::text_file::in_file;
use serde::Serialize;

use crate::adapter::HookAdapter;
use crate::adapter::activation::{
    HookEntry, HookState, Installation, Obstacle, ProjectSearch, Scope,
};
use crate::adapter::event::Stage;
use crate::client_file::ClientFile;
use crate::install::{FirewallCommand, HookInstaller};

#[derive(Serialize)]
pub struct ClientStatus {
    pub client: &'static str,
    /// The best among its files.
    pub state: HookState,
    pub files: Vec<FileStatus>,
}

/// One file that holds the hook.
#[derive(Serialize)]
pub struct FileStatus {
    pub file: PathBuf,
    pub state: HookState,
    pub reasons: Vec<String>,
}

pub struct Inspector<'a> {
    pub client: &'static HookAdapter,
    /// Where the client would be started.
    pub folder: &'a Path,
    /// This program, which may have been given any name.
    pub program: &'a str,
}

impl Inspector<'_> {
    /// Looks in the managed file, the user's, and the project's in this folder and each above it.
    pub fn status(&self) -> ClientStatus {
        let settings = &self.client.settings;
        let user = (settings.user_file)();
        let project = self.folder.ancestors().map(|it| it.join((settings.project_file)()));
        let project = project.filter(|file| Some(file) != user.as_ref());
        let files = (settings.managed.iter().map(|it| (Scope::Managed, (it.file)())))
            .chain(user.clone().map(|file| (Scope::User, file)))
            .chain(project.map(|file| (Scope::Project, file)));
        let files = Vec::from_iter(files.filter_map(|(scope, file)| self.file(scope, &file)));
        let state = files.iter().map(|it| it.state).min().unwrap_or(HookState::NotInstalled);
        ClientStatus { client: self.client.name, state, files }
    }

    /// `None` if the file does not hold the hook.
    pub fn file(&self, scope: Scope, file: &Path) -> Option<FileStatus> {
        let text = ClientFile::read(file).ok()?.content.text;
        let firewall = FirewallCommand { program: self.program.to_owned(), args: Vec::new() };
        let obstacles = match HookInstaller::new(self.client, firewall, None).entries(&text) {
            Ok(entries) if entries.is_empty() => return None,
            Ok(entries) => self.obstacles(&Installation {
                scope,
                file,
                entries: &entries,
                folder: self.folder,
            }),
            Err(_) if !text.contains("mcpeval") => return None,
            Err(error) => vec![Obstacle::stops(in_file(error, file))],
        };
        Some(FileStatus {
            file: file.to_owned(),
            state: obstacles.iter().map(|it| it.state).max().unwrap_or(HookState::Runs),
            reasons: obstacles.into_iter().map(|it| it.reason).collect(),
        })
    }

    fn obstacles(&self, hook: &Installation) -> Vec<Obstacle> {
        if let Some(unseen) = self.out_of_reach(hook) {
            return vec![unseen];
        }
        let mut found = Vec::from_iter(hook.entries.iter().find_map(missing_file));
        found.extend((self.client.settings.obstacles)(hook));
        found.extend(self.missing_events(hook.entries));
        let is_narrow =
            |it: &&HookEntry| !matches!(it.matcher.as_deref(), None | Some("" | "*" | ".*"));
        found.extend(hook.entries.iter().filter(is_narrow).map(|entry| {
            Obstacle::limits(format_args!("a `matcher` hides some {} events from it", entry.event))
        }));
        found
    }

    /// Why the client does not read this file at all.
    fn out_of_reach(&self, hook: &Installation) -> Option<Obstacle> {
        let settings = &self.client.settings;
        let reason = match hook.scope {
            Scope::User => return None,
            Scope::Managed => {
                settings.managed.as_ref().filter(|it| it.needs_root_owner)?;
                hook.file.metadata().ok().filter(|it| it.uid() != 0 || it.mode() & 0o022 != 0)?;
                "the client skips this file unless root owns it, and nobody else may write to it"
            }
            Scope::Project => {
                let (searched, reason) = match settings.project_search {
                    ProjectSearch::StartFolder => (
                        vec![self.folder],
                        "the client reads a project's hooks only in the folder where it is started",
                    ),
                    ProjectSearch::RepositoryRoot => (
                        vec![hook.repository_root()],
                        "the client reads a project's hooks only at the top of the repository",
                    ),
                    ProjectSearch::UpToRepositoryRoot => (
                        hook.folders_from_root(),
                        "the client does not look for a project's hooks above the repository",
                    ),
                };
                let is_read = |folder: &&Path| folder.join((settings.project_file)()) == hook.file;
                (!searched.iter().any(is_read)).then_some(reason)?
            }
        };
        Some(Obstacle::stops(reason))
    }

    fn missing_events(&self, entries: &[HookEntry]) -> Option<Obstacle> {
        let wanted = self.client.events.subscribed.iter();
        let missing =
            Vec::from_iter(wanted.filter(|(name, _)| entries.iter().all(|it| it.event != *name)));
        let names = Vec::from_iter(missing.iter().map(|(name, _)| *name)).join(", ");
        let reason = format!("it has no entry for {names}; run `install --hook` again");
        let is_main = missing.iter().any(|(_, stage)| *stage == Stage::BeforeTool);
        (!missing.is_empty())
            .then(|| if is_main { Obstacle::stops(reason) } else { Obstacle::limits(reason) })
    }
}

/// The program, or the policy or config that it is given.
fn missing_file(entry: &HookEntry) -> Option<Obstacle> {
    let words = shell_words::split(&entry.command).ok()?;
    let program = words.first()?;
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates =
        Vec::from_iter(std::env::split_paths(&search_path).map(|it| it.join(program)));
    if program.contains('/') {
        candidates = vec![program.into()];
    }
    let can_run =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.mode() & 0o111 != 0);
    let flags = words.iter().zip(words.iter().skip(1));
    let files = flags.filter(|(flag, _)| ["--policy", "--config"].contains(&flag.as_str()));
    let mut missing = (!candidates.iter().any(can_run))
        .then_some(program)
        .into_iter()
        .chain(files.map(|(_, file)| file).filter(|file| !Path::new(file).exists()));
    let file = missing.next()?;
    Some(Obstacle::stops(format_args!(
        "{file} is missing, so every tool is blocked; run `install --hook` again"
    )))
}
