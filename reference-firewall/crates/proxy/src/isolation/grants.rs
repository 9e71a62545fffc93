//! Which files one server sees: those that the user granted, and those that it needs to start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Result, log_line};

use super::command_line::{installations_of, libraries_of, named_by};
use super::file::ServerSettings;
use super::protected::{ALWAYS_VISIBLE, ProtectedPaths, canonical};
use crate::upstream::process::Launch;

pub struct Grants {
    pub read: Vec<PathBuf>,
    pub deny: Vec<PathBuf>,
    /// Folders of programs, to be opened with their installations.
    pub installations: Vec<PathBuf>,
    pub start_in: PathBuf,
    /// The command line, which means the same wherever it starts.
    pub words: Vec<OsString>,
}

impl Grants {
    /// `program` is absolute.
    pub fn new(
        launch: &Launch,
        program: &Path,
        settings: &ServerSettings,
        workspace: &Path,
        protected: &ProtectedPaths,
    ) -> Result<Self> {
        let own = canonical(workspace)?;
        settings.write.iter().try_for_each(|path| protected.check(path, true, &own))?;
        let mut others = settings.read.iter().chain(&settings.sockets);
        others.try_for_each(|path| protected.check(path, false, &own))?;

        let base = std::path::absolute(launch.folder.as_deref().unwrap_or(Path::new(".")))
            .context("cannot find the current folder")?;
        let folder = launch.folder.as_ref().map(|_| canonical(&base)).transpose()?;
        let (mut named, mut words) = (vec![program.to_owned()], vec![program.into()]);
        named.extend(folder.as_ref().map(|_| base.clone()));
        for argument in &launch.arguments {
            let (path, word) = named_by(argument, &base).unzip();
            named.extend(path);
            words.push(word.unwrap_or_else(|| argument.clone()));
        }
        let asked = settings.write.iter().chain(&settings.read).map(|path| canonical(path));
        let mut visible = asked.collect::<Result<Vec<_>>>()?;
        visible.push(own.clone());
        visible.extend(ALWAYS_VISIBLE.map(PathBuf::from));

        let mut read = settings.read.clone();
        for path in named {
            if protected.may_expose(&path) {
                let libraries =
                    libraries_of(&path).into_iter().filter(|it| protected.may_expose(it));
                for part in libraries.chain([path]) {
                    visible.push(canonical(&part)?);
                    read.push(part);
                }
            } else if !is_within(&path, &visible) {
                let path = path.display();
                log_line(
                    "warning",
                    format_args!("{path} stays closed to the server that names it"),
                );
            }
        }
        let read = read.iter().map(|path| protected.around_state(path));
        Ok(Self {
            read: read.collect::<Result<Vec<_>>>()?.concat(),
            deny: protected.denials(&own, &visible)?,
            installations: if protected.may_expose(program) {
                installations_of(program)
            } else {
                vec![]
            },
            start_in: folder.filter(|folder| is_within(folder, &visible)).unwrap_or(own),
            words,
        })
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    path.canonicalize()
        .is_ok_and(|canonical| folders.iter().any(|folder| canonical.starts_with(folder)))
}
