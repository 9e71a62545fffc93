//! The parts of the system that every command may use.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::paths::{Kind, PathExt, Resolved};
use crate::policy::Profile;

/// Programs and libraries.
const SOFTWARE: &[&str] =
    &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store", "/gnu/store"];

/// Runtimes size their thread pools and heaps from these.
const HARDWARE: &[&str] = &["/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage"];

/// Entries of `/etc` are listed one by one, because the rest holds password hashes, host keys and
/// services' credentials, which a command started by root could read.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d",
    "passwd", "group", "nsswitch.conf", "hosts", "host.conf", "protocols", "services",
    "localtime", "timezone", "locale.alias", "os-release", "debian_version", "mime.types",
    "ssl/certs", "ssl/ca-bundle.pem", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies",
    "pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf",
    "gitconfig", "inputrc", "terminfo", "fonts", "perl",
    "chromium", "chromium.d", "postgresql-common/user_clusters",
];

/// Entries of `/etc` whose names go on with a version.
const VERSIONED_SETTINGS: &[&str] = &["python", "java", "ld-musl-"];

const DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];

/// What exists of the lists above, with any home cut out.
pub fn files(profile: Profile, homes: &[Resolved]) -> Vec<Resolved> {
    let etc = Path::new("/etc");
    let versioned = fs::read_dir(etc).into_iter().flatten().flatten().filter(|entry| {
        let name = entry.file_name();
        VERSIONED_SETTINGS.iter().any(|prefix| name.as_bytes().starts_with(prefix.as_bytes()))
    });
    let toolchains = (profile == Profile::Dev).then_some(&"/opt");
    let listed = SOFTWARE.iter().chain(HARDWARE).chain(toolchains).map(Into::into);

    let mut found = Vec::new();
    for path in listed
        .chain(SETTINGS.iter().map(|name| etc.join(name)))
        .chain(versioned.map(|entry| entry.path()))
    {
        if let Ok(resolved) = Resolved::new(&path) {
            collect_around(homes, resolved, &mut found);
        }
    }
    found
}

pub fn holds(path: &Path) -> bool {
    SOFTWARE.iter().any(|folder| path.is_under(folder))
}

pub fn devices() -> Vec<Resolved> {
    let found = DEVICES.iter().filter_map(|path| Resolved::new(Path::new(path)).ok());
    found.filter(|device| device.kind == Kind::Device).collect()
}

/// Service accounts and containers name a system folder as their home, and keep nothing there.
pub fn is_placeholder_home(path: &Path) -> bool {
    ["/", "/dev", "/proc", "/tmp", "/usr/bin", "/usr/sbin"]
        .iter()
        .chain(SOFTWARE)
        .any(|folder| path == Path::new(folder))
}

/// Landlock cannot deny a path beneath an allowed one, so a folder that holds a home (`/usr/home`,
/// `/opt/app`) is replaced by its other entries.
fn collect_around(homes: &[Resolved], entry: Resolved, found: &mut Vec<Resolved>) {
    if homes.iter().any(|home| entry.path.is_under(&home.path)) {
        return;
    }
    if !homes.iter().any(|home| home.path.is_under(&entry.path)) {
        if matches!(entry.kind, Kind::Folder | Kind::File) {
            found.push(entry);
        }
        return;
    }
    for child in fs::read_dir(&entry.path).into_iter().flatten().flatten() {
        // A link out of the folder would widen the grant, and one back to it would never end.
        if let Ok(mut child) = Resolved::new(&child.path())
            && child.path.is_under(&entry.path)
            && child.path != entry.path
        {
            child.links.extend_from_slice(&entry.links);
            collect_around(homes, child, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_home_is_cut_out_of_the_system_folder_that_holds_it() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().canonicalize().unwrap();
        fs::create_dir_all(top.join("home/me/.ssh")).unwrap();
        fs::create_dir(top.join("bin")).unwrap();
        for (target, name) in [("home/me/.ssh", "keys"), (".", "again"), ("/etc", "out")] {
            symlink(target, top.join(name)).unwrap();
        }

        let mut found = Vec::new();
        let homes = [Resolved::new(&top.join("home/me")).unwrap()];
        collect_around(&homes, Resolved::new(&top).unwrap(), &mut found);
        assert_eq!(found.iter().map(|entry| &entry.path).collect::<Vec<_>>(), [&top.join("bin")]);
    }
}
