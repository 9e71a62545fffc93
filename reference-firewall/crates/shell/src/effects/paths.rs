//! From a command's operand to the paths that it names, and which of those are special.

use std::path::{Path, PathBuf};

use firewall_base::glob::{is_pattern, matches};
use firewall_protocol::analysis::Effect;

use crate::disk::glob::{self, MAX_ENTRIES, MAX_MATCHES};
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::Text;

/// The names in `/dev` of disks and of memory.
const DEVICES: &[&str] = &[
    "sd*", "hd*", "vd*", "xvd*", "nvme*", "mmcblk*", "disk*", "rdisk*", "mapper", "md*", "dm-*",
    "loop*", "mem", "kmem", "port", "root", "block", "mtd*", "nbd*", "sr*", "zd*",
];

/// The paths that the operand matches as a glob, and then the path as it is written.
pub fn expand(world: &mut World, operand: &Text, scope: &Scope) -> Vec<PathBuf> {
    if !world.step() {
        return Vec::new();
    }
    let path = world.fs.path(operand, scope);
    let mut found = Vec::new();
    if is_pattern(&path.to_string_lossy()) {
        found = glob::expand(&path);
        world.report_if(found.len() == MAX_ENTRIES, Effect::Unclear);
        let (lists, folders) = (world.context.lists, world.context.folders);
        let is_listed = |it: &PathBuf| {
            lists.credentials.cover(it, folders) || lists.protected.cover(it, folders)
        };
        let further = found.split_off(MAX_MATCHES.min(found.len()));
        found.extend(further.into_iter().filter(is_listed).take(MAX_MATCHES));
        let pattern = path.to_string_lossy();
        let written = world.fs.files.keys().filter(|it| matches(&pattern, &it.to_string_lossy()));
        found.extend(written.cloned());
    }
    found.push(path);
    found
}

/// The files that a glob matches, or else the operand itself.
pub fn matches_or_self(world: &mut World, operand: &Text, scope: &Scope) -> Vec<Text> {
    let mut found = expand(world, operand, scope);
    found.pop();
    if found.is_empty() || operand.contains("**") {
        return vec![operand.clone()];
    }
    found.iter().map(|path| Text::from_path(path)).collect()
}

pub fn is_credential(world: &World, path: &Path) -> bool {
    let is_environment = path.starts_with("/proc") && path.ends_with("environ");
    is_environment
        || world.context.is_listed_credential(path)
        || world.context.is_listed_credential(&world.fs.follow_links(path))
}

pub fn is_device(path: &Path) -> bool {
    let name = path.strip_prefix("/dev").ok().and_then(|rest| rest.iter().next()?.to_str());
    name.is_some_and(|name| DEVICES.iter().any(|device| matches(device, name)))
}

/// The host in one of bash's network paths.
pub fn socket_host(file: &Text) -> Option<Text> {
    Some(file.strip_prefix("/dev/tcp/").or(file.strip_prefix("/dev/udp/"))?.before_first(&['/']))
}
