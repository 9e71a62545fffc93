//! Builds and enforces the Landlock rulesets: files, and on newer kernels signals and sockets.

use std::os::fd::BorrowedFd;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::stdio;

use crate::cgroup::Cgroups;
use crate::error::{Context, Error, Result};
use crate::paths::open_handle;
use crate::plan::Plan;
use crate::plan::files::{Access, Entry};

const SET_UP: &str = "set up Landlock";

type Rights = BitFlags<AccessFs>;

/// Confines the command. Under a supervisor it has inherited that one's ruleset, and may itself
/// write only to devices. So a call that the supervisor lets through, or never sees, changes no
/// file.
pub fn restrict(plan: &Plan) -> Result<()> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    let mut handled = AccessFs::from_all(abi);
    let mut rules: Vec<_> = grants(plan, |entry| !plan.is_supervised || is_device(entry)).collect();
    if plan.is_supervised {
        handled &= !(AccessFs::from_read(abi) | AccessFs::IoctlDev);
    } else {
        rules.extend(plan.namespaces.then_some((Path::new("/"), AccessFs::ReadDir.into())));
    }
    let sockets = plan.sockets.iter().map(|path| (path.as_path(), AccessFs::ResolveUnix.into()));
    rules.extend(sockets);

    let mut ruleset = strict().handle_access(handled).context(SET_UP)?;
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi)).context(SET_UP)?;
    }
    if !plan.namespaces && plan.loopback.is_none() && !AccessNet::from_all(abi).is_empty() {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi)).context(SET_UP)?;
    }
    enforce(ruleset, handled, rules)
}

/// Confines the supervisor. Without namespaces it needs more than the grants, such as `/proc`, and
/// its own checks keep that from the command.
pub fn restrict_supervisor(plan: &Plan, cgroups: &Cgroups) -> Result<()> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    let handled = AccessFs::from_all(abi) & !AccessFs::ResolveUnix;
    let mut rules: Vec<_> = grants(plan, |_| true).collect();
    if plan.namespaces {
        rules.push((Path::new("/"), AccessFs::ReadDir.into()));
    } else {
        let terminal = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::IoctlDev;
        let terminals = ["/dev/ptmx", "/dev/pts"].map(Path::new).into_iter();
        rules.extend(
            terminals.filter(|it| it.exists() && !it.is_symlink()).map(|it| (it, terminal)),
        );
        rules.push((Path::new("/proc"), AccessFs::ReadFile | AccessFs::ReadDir));
        let tree = plan.protection.surrounding_tree.as_deref();
        rules.extend(tree.map(|top| (top, AccessFs::ReadFile.into())));
        let kill = AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
        rules.extend(cgroups.folders().map(|cgroup| (cgroup, kill)));
    }
    enforce(strict().handle_access(handled).context(SET_UP)?, handled, rules)
}

/// The plan has allowed for what this ABI lacks, so anything less is an error.
fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

fn is_device(entry: &Entry) -> bool {
    entry.access == Access::Write && !entry.is_writable_data()
}

fn grants(
    plan: &Plan,
    is_wanted: impl Fn(&Entry) -> bool,
) -> impl Iterator<Item = (&Path, Rights)> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    // Without ResolveUnix, only listeners that the sandbox itself made can be reached.
    let write = AccessFs::from_all(abi)
        & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::ResolveUnix);
    let entries = plan.files.entries.iter().filter(move |entry| is_wanted(entry));
    entries.map(move |entry| match entry.access {
        Access::Read => (entry.path.as_path(), AccessFs::from_read(abi)),
        Access::Write => (entry.path.as_path(), write),
    })
}

fn enforce(ruleset: Ruleset, handled: Rights, rules: Vec<(&Path, Rights)>) -> Result<()> {
    let for_files = handled & AccessFs::from_file(ABI::from(i32::MAX));
    let mut ruleset = ruleset.create().context(SET_UP)?;
    for (path, rights) in rules.into_iter().filter(|(_, rights)| rights.intersects(handled)) {
        let target = if path.starts_with("/proc") {
            // `/proc/self` is a link, and a kernel may lack the other entries.
            let Ok(entry) = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            else {
                continue;
            };
            entry
        } else {
            open_handle(path).context(format_args!("open {}", path.display()))?.into()
        };
        let kind = FileType::from_raw_mode(rustix::fs::fstat(&target).context(SET_UP)?.st_mode);
        let rights = rights & if kind == FileType::Directory { handled } else { for_files };
        ruleset = ruleset
            .add_rule(PathBeneath::new(target, rights))
            .context(format_args!("grant {}", path.display()))?;
    }
    for stream in [stdio::stdin(), stdio::stdout(), stdio::stderr()] {
        if let Some(rights) = reopening_rights(stream).filter(|it| it.intersects(for_files)) {
            // The kernel takes no rule for a file with no path, such as a memfd, and needs none.
            let _ = (&mut ruleset).add_rule(PathBeneath::new(stream, rights & for_files));
        }
    }
    match ruleset.restrict_self().context("enforce Landlock")?.ruleset {
        RulesetStatus::FullyEnforced => Ok(()),
        _ => Err(Error::new("the kernel enforced only part of the Landlock rules")),
    }
}

/// Confines the proxy. It can still read files and reach sockets, which the host's resolver needs.
pub fn forbid_changes(plan: &Plan) -> Result<()> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    let forbidden = (AccessFs::from_write(abi) | AccessFs::Execute) & !AccessFs::ResolveUnix;
    let ruleset = strict().handle_access(forbidden).context(SET_UP)?.create().context(SET_UP)?;
    ruleset.restrict_self().map(drop).context("enforce Landlock")
}

/// Lets `/dev/stdout` and its like be opened again, for no more than they are already open for.
fn reopening_rights(stream: BorrowedFd<'_>) -> Option<BitFlags<AccessFs>> {
    let kind = FileType::from_raw_mode(rustix::fs::fstat(stream).ok()?.st_mode);
    let flags = rustix::fs::fcntl_getfl(stream).ok()?;
    if !matches!(kind, FileType::RegularFile | FileType::CharacterDevice)
        || flags.contains(OFlags::PATH)
    {
        return None;
    }
    let write = AccessFs::WriteFile | AccessFs::Truncate;
    Some(match flags & OFlags::RWMODE {
        OFlags::WRONLY => write,
        OFlags::RDWR => write | AccessFs::ReadFile,
        _ => AccessFs::ReadFile.into(),
    })
}
