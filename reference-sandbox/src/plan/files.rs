//! Which files the command sees, and what it may do with them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::host::git::Sibling;
use crate::host::{Host, Namespaces};
use crate::paths::{Kind, Link, PathExt, Resolved};
use crate::policy::{Policy, Profile};

pub const TEMPORARY: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

/// The readable part of `/proc` when it is the host's, which also lists other processes.
const SHARED_PROC: &[&str] = &[
    "/proc/self",
    "/proc/cgroups",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/loadavg",
    "/proc/uptime",
];

#[derive(Debug)]
pub struct Files {
    /// A folder comes before whatever lies in it.
    pub entries: Vec<Entry>,
    /// The links to make in the private root.
    pub links: BTreeSet<Link>,
    /// What the private root shows of the working tree around the workspace.
    pub siblings: Vec<Sibling>,
}

#[derive(Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub access: Access,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Source {
    Host {
        path: PathBuf,
        kind: Kind,
    },
    /// The host's folder, with changes that are thrown away at the end.
    Overlay,
    /// The same, but read-only where the host has no overlays.
    Cache,
    /// Empty at the start, and thrown away at the end.
    Scratch,
    Proc,
    Terminals,
}

impl Entry {
    fn host(path: &Path, kind: Kind, access: Access) -> Self {
        Self { path: path.into(), access, source: Source::Host { path: path.into(), kind } }
    }

    pub fn shows_host_path(&self, path: &Path) -> bool {
        self.is_from_host() && path.is_under(&self.path)
    }

    pub fn is_from_host(&self) -> bool {
        matches!(self.source, Source::Host { .. } | Source::Overlay | Source::Cache)
    }

    pub fn changes_host(&self) -> bool {
        matches!(self.source, Source::Host { .. }) && self.access == Access::Write
    }

    /// Whether the command may change it, and it is a file or a folder.
    pub fn is_writable_data(&self) -> bool {
        let is_device =
            matches!(self.source, Source::Terminals | Source::Host { kind: Kind::Device, .. });
        self.access == Access::Write && !is_device
    }

    /// Whether this makes a grant beneath it needless.
    fn covers(&self, narrower: &Self) -> bool {
        match narrower.source {
            Source::Overlay => self.source == Source::Overlay,
            _ if narrower.changes_host() => self.changes_host(),
            _ => self.access >= narrower.access,
        }
    }
}

impl Files {
    pub fn new(policy: &Policy, host: &Host) -> Result<Self> {
        check_grants(host)?;
        let profile = policy.profile;
        let grants = grants(policy, host);
        let spelled: Vec<&Resolved> = grants.iter().map(|(grant, _)| *grant).collect();
        let mut entries: Vec<Entry> = Vec::new();
        for (_, entry) in grants {
            let wider = entries.iter().rfind(|wider| entry.path.is_under(&wider.path));
            if !wider.is_some_and(|wider| wider.covers(&entry)) {
                entries.pop_if(|weaker| weaker.path == entry.path);
                entries.push(entry);
            }
        }
        let repository = host.git.repository();
        let mut siblings = repository.and_then(|at| at.siblings.clone()).unwrap_or_default();
        siblings.retain(|file| !entries.iter().any(|entry| entry.shows_host_path(&file.path)));

        let mut links = BTreeSet::new();
        if let Namespaces::Refused { scratch, .. } = &host.namespaces {
            entries.push(Entry {
                path: scratch.clone(),
                access: Access::Write,
                source: Source::Scratch,
            });
            let readable = |path: &&str| Entry::host(Path::new(path), Kind::File, Access::Read);
            entries.extend(SHARED_PROC.iter().map(readable));
            // Here a command can see the numbers that would make a forged index believable.
            siblings.clear();
        } else {
            let is_free = |path: &Path| !entries.iter().any(|entry| entry.shows_host_path(path));
            let spelled = spelled.into_iter().chain(host.homes.first());
            links
                .extend(spelled.flat_map(|grant| grant.links.clone()).chain(device_links(profile)));
            links.retain(|link| is_free(&link.path));
            let mut private = private_entries(profile, host);
            private.retain(|entry| is_free(&entry.path));
            entries.extend(private);
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { entries, links, siblings })
    }

    /// The narrowest entry that holds a path, as the command sees it.
    pub fn holding(&self, path: &Path) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| path.is_under(&entry.path))
    }

    /// The narrowest grant that holds a path of the host.
    pub fn showing(&self, path: &Path) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.shows_host_path(path))
    }
}

/// Sorted by path, and at one path the strongest last.
fn grants<'a>(policy: &Policy, host: &'a Host) -> Vec<(&'a Resolved, Entry)> {
    let direct = |access| move |at: &'a Resolved| (at, Entry::host(&at.path, at.kind, access));
    let layered = |at: &'a Resolved, source| {
        (at, Entry { path: at.path.clone(), access: Access::Write, source })
    };
    let repository = host.git.repository();
    let readable =
        host.read.iter().chain(&host.sockets).chain(&host.system).chain(&host.toolchains.parts);
    let readable = readable.chain(repository.and_then(|at| at.pointer.as_ref()));
    let mut grants: Vec<_> = readable.map(direct(Access::Read)).collect();
    grants.extend(host.toolchains.caches.iter().map(|cache| match host.has_namespaces() {
        true => layered(cache, Source::Cache),
        false => direct(Access::Read)(cache),
    }));
    grants.extend(host.write.iter().chain(&host.devices).map(direct(Access::Write)));
    let data = repository.map(|at| &at.data).filter(|at| !at.path.is_under(&host.workspace.path));
    for folder in [&host.workspace].into_iter().chain(data) {
        grants.push(match policy.ephemeral && host.has_namespaces() {
            true => layered(folder, Source::Overlay),
            false => direct(Access::Write)(folder),
        });
    }
    grants.sort_by_key(|(grant, _)| &grant.path);
    grants
}

fn private_entries(profile: Profile, host: &Host) -> Vec<Entry> {
    let entry = |path: &Path, access, source| Entry { path: path.into(), access, source };
    let home = host.homes.first().map(|home| home.path.as_path());
    let top = host.git.repository().map(|repository| repository.top.as_path());
    let scratch = TEMPORARY.map(Path::new).into_iter().chain(home).chain(top);
    let mut entries: Vec<Entry> =
        scratch.map(|path| entry(path, Access::Write, Source::Scratch)).collect();
    entries.push(entry(Path::new("/proc"), Access::Read, Source::Proc));
    if profile == Profile::Dev {
        entries.push(entry(Path::new("/dev/pts"), Access::Write, Source::Terminals));
    }
    entries.extend(host.cgroups.views.iter().map(|view| {
        let source = Source::Host { path: view.folder.clone(), kind: Kind::Folder };
        entry(&view.default_path, Access::Read, source)
    }));
    entries
}

fn device_links(profile: Profile) -> impl Iterator<Item = Link> {
    [
        ("/dev/fd", "/proc/self/fd"),
        ("/dev/stdin", "/proc/self/fd/0"),
        ("/dev/stdout", "/proc/self/fd/1"),
        ("/dev/stderr", "/proc/self/fd/2"),
    ]
    .into_iter()
    .chain((profile == Profile::Dev).then_some(("/dev/ptmx", "pts/ptmx")))
    .map(|(path, target)| Link { path: path.into(), target: target.into() })
}

/// Refuses grants that would quietly undo the sandbox.
fn check_grants(host: &Host) -> Result<()> {
    let workspace = &host.workspace.path;
    if host.workspace.kind != Kind::Folder {
        return Err(Error::new(format!("the workspace {} is not a folder", workspace.display())));
    }
    for home in host.homes.iter().map(|home| &home.path) {
        if home.is_under(workspace) && !host.write.iter().any(|grant| home.is_under(&grant.path)) {
            let cause = format!(
                "the workspace {} would expose the home folder {}",
                workspace.display(),
                home.display()
            );
            return Err(Error::new(cause).hint(
                "name a project with --workspace, or give up the home on purpose with --write",
            ));
        }
    }
    let writable: Vec<&Resolved> = [&host.workspace].into_iter().chain(&host.write).collect();
    if let Some(other) = host.sockets.iter().find(|grant| grant.kind != Kind::Socket) {
        return Err(Error::new(format!("cannot allow {}: it is no socket", other.path.display()))
            .hint("name the socket itself, once its server is listening"));
    }
    let is_allowed = |grant: &Resolved| host.sockets.iter().any(|socket| socket.path == grant.path);
    for grant in writable.iter().copied().chain(&host.read).chain(&host.sockets) {
        let refuse =
            |why: &str| Error::new(format!("cannot grant {}: {why}", grant.path.display()));
        let is_writable = writable.iter().any(|other| other.path == grant.path);
        if Path::new("/dev").is_under(&grant.path)
            || grant.path.is_under("/proc")
            || (is_writable && grant.path.is_under("/sys"))
        {
            return Err(refuse("it holds the host's devices, processes or kernel settings")
                .hint("name the files or folders that the command needs"));
        }
        if grant.kind == Kind::Socket && !is_allowed(grant) {
            return Err(
                refuse("it is a socket").hint("to let the command connect, use --allow-socket")
            );
        }
        // A command could plant such a link, and so choose what its next run is granted.
        let is_planted = |link: &&Link| {
            writable
                .iter()
                .any(|open| link.path.is_under(&open.path) && !grant.path.is_under(&open.path))
        };
        if let Some(link) = grant.links.iter().find(is_planted) {
            let why = format!(
                "it is reached by the link {}, which the command could change",
                link.path.display()
            );
            return Err(refuse(&why).hint("name the real path, if it is the one you mean"));
        }
    }
    Ok(())
}
