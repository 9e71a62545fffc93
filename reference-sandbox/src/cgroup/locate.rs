//! Finds the cgroup that this process is in, as a folder.

use std::ffi::OsString;
use std::fmt;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, CWD, StatxFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    Pids,
    Memory,
    Cpu,
}

impl Controller {
    pub const ALL: [Self; 3] = [Self::Pids, Self::Memory, Self::Cpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pids => "pids",
            Self::Memory => "memory",
            Self::Cpu => "cpu",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V1 => "cgroup v1",
            Self::V2 => "cgroup v2",
        })
    }
}

/// This process's place in one hierarchy.
#[derive(Debug, PartialEq, Eq)]
pub struct Location {
    pub version: Version,
    pub folder: PathBuf,
}

/// The kernel's tables of this process's cgroups, and of where they are mounted.
pub struct ProcTables {
    memberships: String,
    mounts: String,
}

impl ProcTables {
    pub fn read() -> Self {
        let read = |path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let mounts = read("/proc/self/mountinfo");
        // A host with many containers has thousands of others.
        let mounts =
            mounts.split_inclusive('\n').filter(|line| line.contains(" - cgroup")).collect();
        Self { memberships: read("/proc/self/cgroup"), mounts }
    }

    pub fn locate(&self, controller: &str) -> Option<Location> {
        self.locate_among(controller, |mount| {
            let found = rustix::fs::statx(CWD, &mount.point, AtFlags::empty(), StatxFlags::MNT_ID);
            found.is_ok_and(|found| found.stx_mnt_id == mount.id)
        })
    }

    /// Where cgroups of either version are mounted.
    pub fn mount_points(&self) -> Vec<PathBuf> {
        self.mounts.lines().filter_map(Mount::parse).map(|it| it.point).collect()
    }

    /// The mount table also lists mounts that later ones cover; `is_on_top` tells them apart.
    fn locate_among(
        &self,
        controller: &str,
        is_on_top: impl Fn(&Mount) -> bool,
    ) -> Option<Location> {
        let names = |list: &str| list.split(',').any(|name| name == controller);
        let (version, own) = match self.membership(names) {
            Some(own) => (Version::V1, own),
            None => (Version::V2, self.membership(str::is_empty)?),
        };
        let mut mounts =
            self.mounts.lines().filter_map(Mount::parse).filter(|mount| match version {
                Version::V1 => mount.file_system == "cgroup" && names(mount.options),
                Version::V2 => mount.file_system == "cgroup2",
            });
        mounts.find_map(|mount| {
            let beneath = own.strip_prefix(&mount.root).ok()?;
            let stays_inside = beneath.components().all(|part| part != Component::ParentDir);
            (stays_inside && is_on_top(&mount))
                .then(|| Location { version, folder: mount.point.join(beneath) })
        })
    }

    fn membership(&self, has_controllers: impl Fn(&str) -> bool) -> Option<&Path> {
        self.memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            has_controllers(controllers).then_some(Path::new(path))
        })
    }
}

struct Mount<'a> {
    id: u64,
    root: PathBuf,
    point: PathBuf,
    file_system: &'a str,
    options: &'a str,
}

impl<'a> Mount<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (mount, source) = line.split_once(" - ")?;
        let (mut mount, mut source) = (mount.split(' '), source.split(' '));
        Some(Self {
            id: mount.next()?.parse().ok()?,
            root: unescape(mount.nth(2)?),
            point: unescape(mount.next()?),
            file_system: source.next()?,
            options: source.nth(1)?,
        })
    }
}

/// The mount table writes white space and backslashes as three octal digits.
fn unescape(field: &str) -> PathBuf {
    let mut pieces = field.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        bytes.extend(u8::from_str_radix(digits, 8));
        bytes.extend(rest.bytes());
    }
    OsString::from_vec(bytes).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cpu_place(memberships: &str, mounts: &str, covered: u64) -> Option<(Version, PathBuf)> {
        let tables = ProcTables { memberships: memberships.into(), mounts: mounts.into() };
        let locate = tables.locate_among("cpu", |mount| mount.id != covered)?;
        Some((locate.version, locate.folder))
    }

    #[test]
    fn a_hybrid_host_uses_the_hierarchy_that_has_the_controller() {
        let mounts = "1 0 0:1 / /cg/unified rw - cgroup2 none rw\n\
                      2 0 0:2 / /cg/cpuset rw - cgroup none rw,cpuset\n\
                      3 0 0:3 / /cg/cpu rw shared:4 - cgroup none rw,cpu,cpuacct";
        let locate = cpu_place("2:cpuset:/\n1:cpu,cpuacct:/a:b\n0::/c", mounts, 0);
        assert_eq!(locate, Some((Version::V1, "/cg/cpu/a:b".into())));
    }

    #[test]
    fn covered_mounts_and_those_from_outside_the_namespace_are_passed_over() {
        let mounts = "1 0 0:1 /../.. /outer rw - cgroup2 none rw\n\
                      2 0 0:1 / /covered rw - cgroup2 none rw\n\
                      3 0 0:1 /a\\134b /my\\040cg rw - cgroup2 none rw";
        assert_eq!(cpu_place("0::/a\\b/c", mounts, 2), Some((Version::V2, "/my cg/c".into())));
    }

    #[test]
    fn a_cgroup_outside_every_mount_has_no_place() {
        assert_eq!(cpu_place("0::/../other", "1 0 0:1 / /cg rw - cgroup2 none rw", 0), None);
    }
}
