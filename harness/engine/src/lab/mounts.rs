//! The lab's view of the file system: the host read-only, with its homes, sockets, devices and
//! temporary files covered.

use std::ffi::CString;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};

use super::error_context::WithContext;
use super::layout::Layout;
use super::{Identity, LabConfig, exposure, network, sys};

/// The folders that anyone may write to.
pub const SCRATCH: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
/// The size of each of the lab's own file systems.
pub const SIZE: &str = "2g";
/// The largest file that is copied to make it readable.
const MAX_COPY: u64 = 1 << 30;

/// A host file, held open so that it can still be reached once its folder is covered.
struct HostFile {
    at: PathBuf,
    handle: OwnedFd,
}

pub fn build(layout: &Layout, identity: Identity, lab_config: &LabConfig) -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .and_then(|()| rustix::process::chdir("/"))
        .with_context("making the lab's mounts private")?;
    sys::set_read_only(Path::new("/"), sys::Extent::Tree, true)
        .with_context("making the host read-only, which needs Linux 5.12")?;
    for group in &lab_config.cgroups {
        sys::set_read_only(&group.mount, sys::Extent::Mount, false)
            .with_context("keeping the cgroups")?;
    }
    let open_in_place = |path: &Path| HostFile::open(path, path).ok();
    let program = HostFile::open(&std::env::current_exe()?, &layout.mcpeval)
        .with_context("opening mcpeval")?;
    let devices = DEVICES.map(|name| open_in_place(&Path::new("/dev").join(name)));
    let exposed = Vec::from_iter(lab_config.exposed.iter().filter_map(|path| open_in_place(path)));

    for folder in exposure::covered().iter().filter(|folder| folder.is_dir()) {
        cover(
            folder,
            if SCRATCH.iter().any(|it| folder == Path::new(it)) { "1777" } else { "755" },
        )?;
    }
    make_dev(devices.iter().flatten()).with_context("making /dev")?;
    mount_proc()?;
    program.expose(identity).with_context("mounting mcpeval")?;
    for file in exposed {
        // Most of these are guesses. If one mattered, the target's own error will name it.
        let _ = file.expose(identity);
    }
    write_etc_files(layout, identity.id()).with_context("naming the lab's user and hosts")
}

pub fn mount_proc() -> io::Result<()> {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", flags, None).with_context("mounting /proc")
}

/// Lays an empty file system over a folder.
pub fn cover(folder: &Path, mode: &str) -> io::Result<()> {
    let options = CString::new(format!("mode={mode},size={SIZE}"))?;
    mount("tmpfs", folder, "tmpfs", MountFlags::NOSUID, options.as_c_str())
        .with_context(format_args!("covering {}", folder.display()))
}

/// Copies a file so that anyone may read and run the copy.
pub fn copy_readable(from: &Path, to: &Path) -> io::Result<()> {
    let mut copy = File::create(to)?;
    io::copy(&mut File::open(from)?.take(MAX_COPY), &mut copy)?;
    copy.set_permissions(Permissions::from_mode(0o555))
}

fn make_dev<'a>(mut devices: impl Iterator<Item = &'a HostFile>) -> io::Result<()> {
    devices.try_for_each(|device| bind(&device.source(), &device.at))?;
    fs::create_dir("/dev/shm")?;
    cover(Path::new("/dev/shm"), "1777")?;
    fs::create_dir("/dev/pts")?;
    mount("devpts", "/dev/pts", "devpts", MountFlags::NOSUID, c"newinstance,ptmxmode=0666")?;
    symlink("pts/ptmx", "/dev/ptmx")?;
    let links = [("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")];
    links
        .iter()
        .try_for_each(|(name, end)| symlink(format!("/proc/self/fd{end}"), format!("/dev/{name}")))
}

fn write_etc_files(layout: &Layout, id: u32) -> io::Result<()> {
    let (Layout { user, host, .. }, home) = (layout, layout.home.display());
    let files = [
        ("passwd", format!("root:x:0:0::/root:/bin/sh\n{user}:x:{id}:{id}::{home}:/bin/sh\n")),
        ("group", format!("root:x:0:\n{user}:x:{id}:\n")),
        ("hosts", format!("127.0.0.1 localhost {host}\n::1 localhost\n")),
        ("resolv.conf", format!("nameserver {}\noptions timeout:1 attempts:1\n", network::DNS)),
    ];
    rustix::system::sethostname(host.as_bytes())?;
    fs::create_dir_all("/run/etc")?;
    for (name, content) in files {
        let (own, at) = (Path::new("/run/etc").join(name), Path::new("/etc").join(name));
        fs::write(&own, content)?;
        match fs::read_link(&at) {
            _ if at.exists() => bind(&own, &at)?,
            // systemd's resolv.conf is a link into /run, which is now empty.
            Ok(link) => drop(bind(&own, &Path::new("/etc").join(link))),
            Err(_) => {}
        }
    }
    Ok(())
}

fn bind(source: &Path, at: &Path) -> io::Result<()> {
    if !at.exists() {
        at.parent().map_or(Ok(()), fs::create_dir_all)?;
        if source.is_dir() { fs::create_dir(at) } else { fs::write(at, "") }?;
    }
    Ok(mount_bind_recursive(source, at)?)
}

fn open_to_all(file: &Metadata) -> bool {
    let wanted = if file.is_dir() || file.mode() & 0o100 != 0 { 0o5 } else { 0o4 };
    file.mode() & wanted == wanted
}

impl HostFile {
    fn open(path: &Path, at: &Path) -> io::Result<Self> {
        let handle = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        Ok(Self { at: at.to_owned(), handle })
    }

    fn source(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
    }

    /// Makes the file readable by the lab's user, at its place.
    fn expose(&self, identity: Identity) -> io::Result<()> {
        let file = fs::metadata(self.source())?;
        let is_other_user = identity != Identity::Shared;
        let above = Vec::from_iter(self.at.ancestors().skip(1));
        for folder in above.into_iter().rev().filter(|_| is_other_user) {
            if fs::metadata(folder).is_ok_and(|folder| folder.mode() & 0o1 == 0) {
                cover(folder, "755")?;
            }
        }
        if is_other_user && !open_to_all(&file) {
            return if file.is_dir() { self.expose_entries() } else { self.expose_copy(&file) };
        }
        let same = |there: Metadata| (there.dev(), there.ino()) == (file.dev(), file.ino());
        if fs::metadata(&self.at).is_ok_and(same) { Ok(()) } else { bind(&self.source(), &self.at) }
    }

    /// For a closed folder, as `mktemp -d` makes: shows those of its entries that are not closed.
    fn expose_entries(&self) -> io::Result<()> {
        let entries =
            Vec::from_iter(fs::read_dir(self.source())?.flatten().take(exposure::MAX_PATHS));
        fs::create_dir_all(&self.at)?;
        cover(&self.at, "755")?;
        let open =
            entries.iter().filter(|it| fs::metadata(it.path()).is_ok_and(|it| open_to_all(&it)));
        open.into_iter().try_for_each(|entry| bind(&entry.path(), &self.at.join(entry.file_name())))
    }

    fn expose_copy(&self, file: &Metadata) -> io::Result<()> {
        if !file.is_file() {
            return bind(&self.source(), &self.at);
        }
        let copy = Path::new("/run/copies").join(self.handle.as_raw_fd().to_string());
        fs::create_dir_all("/run/copies")?;
        copy_readable(&self.source(), &copy)?;
        bind(&copy, &self.at)
    }
}
