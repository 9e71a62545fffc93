//! Which files one server sees: those that the user granted, and those that it needs to start.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Result, log_line};

use super::command_line::{installations_of, libraries_of, named_by};
use super::file::Terms;
use super::reserve::{ALWAYS_SHOWN, Reserve, real};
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
        terms: &Terms,
        workspace: &Path,
        reserve: &Reserve,
    ) -> Result<Self> {
        let own = real(workspace)?;
        terms.write.iter().try_for_each(|path| reserve.check(path, true, &own))?;
        let mut others = terms.read.iter().chain(&terms.sockets);
        others.try_for_each(|path| reserve.check(path, false, &own))?;

        let base = std::path::absolute(launch.folder.as_deref().unwrap_or(Path::new(".")))
            .context("cannot find the current folder")?;
        let folder = launch.folder.as_ref().map(|_| real(&base)).transpose()?;
        let (mut named, mut words) = (vec![program.to_owned()], vec![program.into()]);
        named.extend(folder.as_ref().map(|_| base.clone()));
        for argument in &launch.arguments {
            let (path, word) = named_by(argument, &base).unzip();
            named.extend(path);
            words.push(word.unwrap_or_else(|| argument.clone()));
        }
        let asked = terms.write.iter().chain(&terms.read).map(|path| real(path));
        let mut shown = asked.collect::<Result<Vec<_>>>()?;
        shown.push(own.clone());
        shown.extend(ALWAYS_SHOWN.map(PathBuf::from));

        let mut read = terms.read.clone();
        for path in named {
            if reserve.may_show(&path) {
                let libraries = libraries_of(&path).into_iter().filter(|it| reserve.may_show(it));
                for part in libraries.chain([path]) {
                    shown.push(real(&part)?);
                    read.push(part);
                }
            } else if !is_within(&path, &shown) {
                let path = path.display();
                log_line(
                    "warning",
                    format_args!("{path} stays closed to the server that names it"),
                );
            }
        }
        let read = read.iter().map(|path| reserve.around_state(path));
        Ok(Self {
            read: read.collect::<Result<Vec<_>>>()?.concat(),
            deny: reserve.denials(&own, &shown)?,
            installations: if reserve.may_show(program) {
                installations_of(program)
            } else {
                vec![]
            },
            start_in: folder.filter(|folder| is_within(folder, &shown)).unwrap_or(own),
            words,
        })
    }
}

fn is_within(path: &Path, folders: &[PathBuf]) -> bool {
    path.canonicalize().is_ok_and(|real| folders.iter().any(|folder| real.starts_with(folder)))
}
