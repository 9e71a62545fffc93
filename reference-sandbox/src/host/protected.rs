//! Resolves `--deny`, `--read-only` and `--unprotect`, and finds the files that the user's git
//! configuration names.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};

use super::git::{Repository, settings};
use crate::error::{Context, Error, Result};
use crate::paths::SymlinkChain;
use crate::policy::Policy;
use crate::rules::{GitContext, IndirectRule, Pattern, Rule, Scan};

/// A name is compared with this many of its siblings, in search of a typo.
const MAX_SIBLINGS: usize = 2000;

#[derive(Debug, Default)]
pub struct ProtectedPaths {
    pub denied: Vec<Pattern>,
    pub read_only: Vec<Pattern>,
    /// Toolchains' credential files, in case a wider grant such as `/usr` holds them.
    pub withheld: Vec<PathBuf>,
    /// Those of the denied and withheld paths that exist.
    pub present: Vec<PathBuf>,
    pub unprotected: Vec<PathBuf>,
    /// Rules that come from files which the supervisor may not be able to read later, such as
    /// `~/.gitconfig`.
    pub indirect_rules: Vec<IndirectRule>,
    pub git: GitContext,
    /// A warning for each path that does not exist and looks like one that does.
    pub typos: Vec<String>,
}

impl ProtectedPaths {
    /// `grants` are the workspace, and then what the user granted.
    pub fn find(
        policy: &Policy,
        grants: &[&Path],
        home: Option<&Path>,
        repository: Option<&Repository>,
        credentials: &[PathBuf],
    ) -> Result<Self> {
        let mut found = Self::default();
        for path in &policy.unprotect {
            found.unprotected.extend(SymlinkChain::entry(&absolute(path)?));
        }
        found.denied = found.patterns(&policy.deny, grants)?;
        found.read_only = found.patterns(&policy.read_only, grants)?;
        let is_unprotected =
            |file: &&PathBuf| found.unprotected.iter().any(|it| file.starts_with(it));
        let withheld = credentials.iter().filter(|file| !is_unprotected(file));
        found.withheld = withheld.filter_map(|file| SymlinkChain::follow(file).end).collect();
        let denied = found.denied.iter().filter_map(Pattern::as_literal);
        let present = denied.filter(|path| path.canonicalize().is_ok_and(|real| real == *path));
        found.present = present.map(PathBuf::from).chain(found.withheld.clone()).collect();

        let mut scan = Scan::new(grants.first().copied().unwrap_or(Path::new("/")));
        // The command could otherwise choose the policy of its next run.
        if let Some(file) = policy.file.as_ref().filter(|file| file.is_file()) {
            scan.protect_target(&absolute(file)?, Rule::Settings);
        }
        let mut files = home.map(settings::global_files).unwrap_or_default();
        files.push("/etc/gitconfig".into());
        let files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
        found.git = GitContext::read(home, &files, &mut scan);
        if let Some(Repository { top, data, .. }) = repository {
            scan.git_folder(&data.path, top, &found.git);
        }
        found.indirect_rules = scan.indirect_rules;
        Ok(found)
    }

    fn patterns(&mut self, written: &[PathBuf], grants: &[&Path]) -> Result<Vec<Pattern>> {
        let mut patterns = Vec::new();
        for written in written {
            let too_long = || Error::new(format!("the pattern {} is too deep", written.display()));
            let path = absolute(written)?;
            let mut known = path.ancestors().filter(|it| it.symlink_metadata().is_ok());
            let base = known.next().unwrap_or(Path::new("/"));
            let rest = path.strip_prefix(base).unwrap_or(&path);
            if Pattern::is_glob(written) && written.components().count() == 1 && base != path {
                // As in an ignore list, a bare name matches at any depth.
                for grant in grants {
                    let rest = Path::new("**").join(written);
                    patterns.push(Pattern::glob(grant.into(), &rest).ok_or_else(too_long)?);
                }
            } else if Pattern::is_glob(rest) {
                for base in SymlinkChain::follow(base).all() {
                    patterns.push(Pattern::glob(base, rest).ok_or_else(too_long)?);
                }
            } else {
                let ignores_case = base != path || has_other_spelling(&path);
                patterns.extend(
                    SymlinkChain::follow(&path).all().map(|it| Pattern::literal(it, ignores_case)),
                );
                self.typos.extend(likely_typo(base, rest, grants.first().copied()));
            }
        }
        Ok(patterns)
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).context(format_args!("use the path {}", path.display()))
}

/// Whether the file system ignores case on the way.
fn has_other_spelling(path: &Path) -> bool {
    let identity = |path: &Path| rustix::fs::lstat(path).ok().map(|it| (it.st_dev, it.st_ino));
    path.ancestors().any(|step| {
        let Some(name) = step.file_name() else { return false };
        let others = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
        let is_same = |other| identity(&step.with_file_name(other)) == identity(step);
        others.iter().filter(|other| *other != name).any(is_same)
    })
}

/// A warning, if the missing path `base/rest` looks like a typo. `base` exists.
fn likely_typo(base: &Path, rest: &Path, workspace: Option<&Path>) -> Option<String> {
    let (missing, path) = (rest.iter().next()?, base.join(rest));
    let lower = |name: &[u8]| String::from_utf8_lossy(name).to_lowercase();
    let distance = |name: &PathBuf| {
        strsim::osa_distance(&lower(name.as_os_str().as_bytes()), &lower(missing.as_bytes()))
    };
    let names = fs::read_dir(base).into_iter().flatten().flatten().take(MAX_SIBLINGS);
    let nearest = names.map(|entry| PathBuf::from(entry.file_name())).min_by_key(distance);
    let said = |other: PathBuf, outcome| {
        format!("{} does not exist, but {} does, and {outcome}", path.display(), other.display())
    };
    match nearest.map(|name| (distance(&name), base.join(name))) {
        Some((0, other)) => Some(said(other, "is taken to be meant")),
        Some((1, other)) if missing.len() > 3 => Some(said(other, "is not covered")),
        // A policy's paths start from its own folder.
        _ => Some(workspace?.join(rest))
            .filter(|it| it.exists())
            .map(|it| said(it, "is not covered")),
    }
}
