//! Landlock: files, and on newer kernels signals and sockets.

use std::os::fd::BorrowedFd;
use std::path::Path;

use landlock::{
    ABI, Access as _, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::stdio;

use super::root::open_exactly;
use crate::error::{Attempt, Error, Result};
use crate::plan::Plan;
use crate::plan::files::Access;

const SET_UP: &str = "set up Landlock";

pub fn restrict(plan: &Plan) -> Result<()> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    // The plan has allowed for what this ABI lacks, so anything less is an error.
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let mut ruleset = ruleset.handle_access(AccessFs::from_all(abi)).to(SET_UP)?;
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi)).to(SET_UP)?;
    }
    if !plan.namespaces && !AccessNet::from_all(abi).is_empty() {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi)).to(SET_UP)?;
    }
    let mut ruleset = ruleset.create().to(SET_UP)?;

    // Without ResolveUnix, only listeners that the sandbox itself made can be reached.
    let write = AccessFs::from_all(abi)
        & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::ResolveUnix);
    let listing = plan.namespaces.then_some((Path::new("/"), AccessFs::ReadDir.into()));
    let grants = plan.files.entries.iter().map(|entry| match entry.access {
        Access::Read => (entry.path.as_path(), AccessFs::from_read(abi)),
        Access::Write => (entry.path.as_path(), write),
    });
    let sockets = plan.sockets.iter().filter(|_| !plan.brokers_sockets());
    let sockets = sockets.map(|path| (path.as_path(), AccessFs::ResolveUnix.into()));
    for (path, mut rights) in grants.chain(listing).chain(sockets) {
        let target = if path.starts_with("/proc") {
            // `/proc/self` is a link, and a kernel may lack the other entries.
            let Ok(entry) = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            else {
                continue;
            };
            entry
        } else {
            open_exactly(path)?
        };
        if FileType::from_raw_mode(rustix::fs::fstat(&target).to(SET_UP)?.st_mode)
            != FileType::Directory
        {
            rights &= AccessFs::from_file(abi);
        }
        ruleset = ruleset
            .add_rule(PathBeneath::new(target, rights))
            .to(format_args!("grant {}", path.display()))?;
    }
    for stream in [stdio::stdin(), stdio::stdout(), stdio::stderr()] {
        if let Some(rights) = reopening_rights(stream) {
            // The kernel takes no rule for a file with no path, such as a memfd, and needs none.
            let _ = (&mut ruleset)
                .add_rule(PathBeneath::new(stream, rights & AccessFs::from_file(abi)));
        }
    }
    match ruleset.restrict_self().to("enforce Landlock")?.ruleset {
        RulesetStatus::FullyEnforced => Ok(()),
        _ => Err(Error::new("the kernel enforced only part of the Landlock rules")),
    }
}

/// Leaves reading files and reaching sockets, which the host's resolver needs.
pub fn forbid_changes(plan: &Plan) -> Result<()> {
    let abi = ABI::from(i32::from(plan.landlock_abi));
    let forbidden = (AccessFs::from_write(abi) | AccessFs::Execute) & !AccessFs::ResolveUnix;
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset.handle_access(forbidden).to(SET_UP)?.create().to(SET_UP)?;
    ruleset.restrict_self().map(drop).to("enforce Landlock")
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
