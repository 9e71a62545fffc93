//! Whether a change affects the settings that restrict an agent, or the firewall's own files.

use std::path::{Path, PathBuf};

use firewall_base::glob::matches;

use super::write::Change;
use crate::disk::glob::{fixed_folder, is_match_all};
use crate::disk::read::small_text;
use crate::state::World;
use crate::text::Text;
use crate::text::escapes::unescape;

/// How the paths of an editor's settings end, in lower case.
#[rustfmt::skip]
const EDITOR_SETTINGS: &[&str] = &[
    "/.vscode/settings.json", "/user/settings.json", "/machine/settings.json", ".code-workspace",
];
/// The editor's keys that approve tools, or choose hooks and MCP servers, in lower case.
#[rustfmt::skip]
const APPROVAL_KEYS: &[&str] = &[
    "autoapprove", "auto-approve", "chat.tools", "chat.agent", "chat.mcp", "chat.hook",
    "chat.usehooks", "chat.useclaudehooks", "chat.permissions", "\"mcp\"", "yolo",
    "skippermissions", "permissionmode", "allowautomatictasks", "workspace.trust",
    "terminal.allowlist", "terminal.denylist",
];
/// These folders have other uses, so they are protected only while a protected file is in them.
const SHARED_FOLDERS: &[&str] = &[".github", ".vscode", "bin", "etc", ".config", ".local", "state"];

pub fn is_affected(world: &World, path: &Path, change: Change) -> bool {
    touches_protected_path(world, path, change) || approves_tools(path, change)
}

fn touches_protected_path(world: &World, path: &Path, change: Change) -> bool {
    let (folders, protected) = (world.context.folders, &world.context.lists.protected);
    let pattern = path.to_string_lossy().replace("**/", "*");
    let (matches_all, is_removal) = (is_match_all(path), matches!(change, Change::Removal));
    let (folder, depth) = match change {
        _ if matches_all => (fixed_folder(path).unwrap_or(path), 1),
        Change::Content(_) => (path, 0),
        Change::Removal => (path, usize::MAX),
        Change::Other => (path, 1),
    };
    let removes = |own: &Path| own.starts_with(path) && is_removal && !folders.lies_within(path);
    // Settings are often links into a folder of dotfiles, and `find` reaches them by name.
    let reaches = |listed: &PathBuf| {
        world.fs.follow_links(listed) == path
            || !matches_all
                && path.iter().any(|part| part == "**")
                && matches(&pattern, &listed.to_string_lossy())
    };
    let existing = world.fs.protected_on_disk.get_or_init(|| {
        protected.instances(folders).into_iter().filter(|listed| listed.exists()).collect()
    });
    let folder_counts = || {
        !Text::from_path(folder).file_name().is_any(SHARED_FOLDERS)
            || is_removal && existing.iter().any(|listed| listed.starts_with(folder))
    };
    protected.cover(path, folders)
        || (!folders.lies_within(folder)
            && protected.lie_in(folder, depth, folders)
            && folder_counts())
        || folders.own.iter().any(|own| path.starts_with(own) || removes(own))
        || existing.iter().any(reaches)
}

/// An editor's settings are everyday files, but for a few keys.
fn approves_tools(path: &Path, change: Change) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    if let Change::Content(text) = change
        && name.contains("/.claude/")
        && name.ends_with(".md")
    {
        // The front matter of an agent's or a skill's file can set hooks and permissions too.
        let body = text.masked().trim_start().strip_prefix("---");
        let head = body.and_then(|it| it.split("\n---").next());
        return head.is_some_and(|it| it.contains("\nhooks:") || it.contains("bypassPermissions"));
    }
    if !EDITOR_SETTINGS.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let approves = |text: &Text| unescape(text).to_lowercase().contains_any(APPROVAL_KEYS);
    let had_some = small_text(path).is_some_and(|text| approves(&text.into()));
    match change {
        // An edit may be as short as `true`, and say nothing of its key.
        Change::Content(text) => {
            approves(text)
                || !text.is_known() && !text.masked().contains(char::is_alphabetic)
                || had_some && (!text.contains(":") || text.trim().starts_with("{"))
        }
        Change::Removal | Change::Other => had_some,
    }
}
