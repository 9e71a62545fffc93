//! Confines the analyser, and the git that it runs: it can read every file but the kernel's secrets,
//! change none, and reach no other process.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};
use firewall_base::paths::resolve;
use landlock::{
    ABI, Access, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetStatus, Scope,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// The calls that Landlock does not govern on every kernel. A socket could reach the local kernel,
/// and vote as its user.
const REFUSED_CALLS: &[libc::c_long] = &[
    libc::SYS_socket,
    libc::SYS_connect,
    libc::SYS_io_uring_setup,
    libc::SYS_truncate,
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];
/// The same on every architecture.
const SYS_FCHMODAT2: libc::c_long = 452;

/// Returns the folders that lead to the secrets. Landlock can only allow, so it is their present
/// entries that are opened, one by one. Later ones stay closed, and so do those of a folder that
/// cannot be listed.
pub fn confine(secrets: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    // A key may be a link to a file that is kept elsewhere.
    let secrets = BTreeSet::from_iter(
        secrets.iter().flat_map(|it| [Some(it.clone()), resolve(it)]).flatten(),
    );
    let is_secret = |path: &Path| secrets.iter().any(|secret| path.starts_with(secret));
    let ancestors = secrets.iter().flat_map(|secret| secret.ancestors());
    let closed: BTreeSet<_> = ancestors.filter(|it| !is_secret(it)).map(Path::to_owned).collect();
    let entries = closed.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
    let readable: Vec<_> = entries
        .filter(|entry| entry.file_type().is_ok_and(|it| !it.is_symlink()))
        .map(|entry| entry.path())
        .filter(|path| !is_secret(path) && !closed.contains(path))
        .collect();
    drop_capabilities()?;
    refuse_calls().context("cannot use seccomp")?;
    match restrict_files(&readable).context("cannot use Landlock")? {
        RulesetStatus::NotEnforced => Err(Error::new("this Linux has no Landlock")),
        _ => Ok(closed),
    }
}

fn restrict_files(
    readable: &[PathBuf],
) -> std::result::Result<RulesetStatus, landlock::RulesetError> {
    // An entry that has gone since it was listed needs no rule.
    let rule = |path: &Path, access| PathFd::new(path).ok().map(|it| PathBeneath::new(it, access));
    let rules = readable
        .iter()
        .map(|path| rule(path, AccessFs::ReadFile | AccessFs::Execute))
        .chain([rule(Path::new("/"), AccessFs::ReadDir.into())])
        .chain([rule(Path::new("/dev/null"), AccessFs::WriteFile | AccessFs::Truncate)]);
    let ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V5))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(rules.flatten().map(Ok::<_, landlock::RulesetError>))?;
    Ok(ruleset.restrict_self()?.ruleset)
}

/// Root keeps only its right to read every file.
fn drop_capabilities() -> Result<()> {
    use rustix::thread::{CapabilitySet, CapabilitySets, capabilities, set_capabilities};
    let doing = "cannot drop capabilities";
    let kept = capabilities(None).context(doing)?.effective
        & (CapabilitySet::DAC_READ_SEARCH | CapabilitySet::DAC_OVERRIDE);
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    set_capabilities(None, sets).context(doing)
}

fn refuse_calls() -> std::result::Result<(), seccompiler::Error> {
    let filter = SeccompFilter::new(
        REFUSED_CALLS.iter().map(|&call| (call, Vec::new())).collect(),
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM.cast_unsigned()),
        std::env::consts::ARCH.try_into()?,
    )?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::PermissionDenied;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::net::{UnixListener, UnixStream};

    use super::*;

    #[test]
    fn it_reads_all_but_the_secrets_and_changes_nothing() {
        let top = tempfile::tempdir().unwrap();
        let path = |name| top.path().canonicalize().unwrap().join(name);
        for folder in ["state", "project", "vault"] {
            std::fs::create_dir(path(folder)).unwrap();
        }
        for file in ["state/signing.key", "project/script", "vault/ca.key"] {
            std::fs::write(path(file), "text").unwrap();
        }
        symlink(path("vault/ca.key"), path("state/ca.key")).unwrap();
        symlink(path("state"), path("shortcut")).unwrap();
        let _listener = UnixListener::bind(path("state/kernel.sock")).unwrap();
        // Landlock, seccomp and capabilities all belong to a thread.
        let confined = || {
            let closed = confine(&[path("state"), path("state/ca.key")]).unwrap();
            assert!(closed.contains(&path("vault")) && !closed.contains(&path("state")));
            assert_eq!(std::fs::read_to_string(path("project/script")).unwrap(), "text");
            let refused = [
                std::fs::read(path("state/signing.key")).err(),
                std::fs::read(path("shortcut/signing.key")).err(),
                std::fs::read(path("vault/ca.key")).err(),
                std::fs::hard_link(path("state/signing.key"), path("project/key")).err(),
                std::fs::write(path("project/script"), "").err(),
                std::fs::remove_file(path("project/script")).err(),
                std::fs::set_permissions(
                    path("state/signing.key"),
                    PermissionsExt::from_mode(0o644),
                )
                .err(),
                UnixStream::connect(path("state/kernel.sock")).err(),
            ];
            assert_eq!(refused.map(|error| error.map(|it| it.kind())), [Some(PermissionDenied); 8]);
        };
        std::thread::scope(|threads| threads.spawn(confined).join().unwrap());
    }

    #[test]
    fn a_folder_that_cannot_be_listed_does_not_lift_the_confinement() {
        use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
        let top = tempfile::tempdir().unwrap();
        let path = |name| top.path().canonicalize().unwrap().join(name);
        std::fs::create_dir_all(path("homes/jo/state")).unwrap();
        for file in ["homes/jo/state/signing.key", "homes/jo/script"] {
            std::fs::write(path(file), "text").unwrap();
        }
        let set_mode =
            |mode| std::fs::set_permissions(path("homes"), PermissionsExt::from_mode(mode));
        set_mode(0o111).unwrap();
        let confined = || {
            let none = CapabilitySet::empty();
            let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
            set_capabilities(None, sets).unwrap();
            confine(&[path("homes/jo/state")]).unwrap();
            assert_eq!(std::fs::read_to_string(path("homes/jo/script")).unwrap(), "text");
            let refused = std::fs::read(path("homes/jo/state/signing.key")).unwrap_err();
            assert_eq!(refused.kind(), PermissionDenied);
        };
        let outcome = std::thread::scope(|threads| threads.spawn(confined).join());
        set_mode(0o700).unwrap();
        outcome.unwrap();
    }
}
