//! Changes to the settings that hold an agent back, and to the firewall's own files.

use std::path::{Path, PathBuf};

use firewall_base::glob::{is_pattern, matches};
use firewall_protocol::analysis::Effect;

use crate::disk::small_text;
use crate::machine::Machine;
use crate::marks::{among, is_known, last_name};
use crate::pieces::unescaped;
use crate::wildcard::is_sweeping;

/// In lower case: the editor's settings that approve tools, or choose hooks and MCP servers.
const APPROVING: &str = "autoapprove auto-approve chat.tools chat.agent chat.mcp chat.hook \
    chat.usehooks chat.useclaudehooks chat.permissions \"mcp\" yolo skippermissions permissionmode \
    allowautomatictasks workspace.trust terminal.allowlist terminal.denylist";

/// These folders have other uses, so they count only for what they hold now.
const SHARED: &str = ".github .vscode bin etc .config .local state";

#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// A file gets this text.
    Content(&'a str),
    /// It is deleted, moved or replaced by a link, with all that is beneath it.
    Removal,
    /// Its mode changes, it gains a link, or files that cannot be named are put in it.
    Other,
}

impl Machine<'_> {
    pub fn change(&mut self, path: &Path, change: Change) {
        for path in [path.to_owned(), self.followed(path)] {
            let touches = self.is_protected(&path, change) || approves_tools(&path, change);
            self.note_if(touches, Effect::ChangesProtected);
            if !matches!(change, Change::Removal) {
                self.note_origin(&path);
            }
            self.conduct.writes.insert(path);
        }
    }

    fn is_protected(&self, path: &Path, change: Change) -> bool {
        let (site, protected) = (self.site, &self.lists.protected);
        let text = path.to_string_lossy().replace("**/", "*");
        let is_swept = is_sweeping(&path.file_name().unwrap_or_default().to_string_lossy());
        let folder = path.ancestors().find(|it| !is_pattern(&it.to_string_lossy()));
        let (holder, depth) = match change {
            _ if is_swept => (folder.unwrap_or(path), 1),
            Change::Content(_) => (path, 0),
            Change::Removal => (path, usize::MAX),
            Change::Other => (path, 1),
        };
        let holds_own = |own: &Path| {
            own.starts_with(path) && matches!(change, Change::Removal) && !site.lies_within(path)
        };
        // Settings are often links into a folder of dotfiles, and `find` reaches them by name.
        let reaches = |listed: &Path| {
            listed.exists()
                && (self.followed(listed) == path
                    || (!is_swept
                        && path.iter().any(|part| part == "**")
                        && matches(&text, &listed.to_string_lossy())))
        };
        let is_shared = among(last_name(&holder.to_string_lossy()), SHARED);
        let holds_some = || {
            let is_there = |listed: &PathBuf| listed.starts_with(holder) && listed.exists();
            !is_shared
                || matches!(change, Change::Removal)
                    && protected.instances(site).iter().any(is_there)
        };
        protected.cover(path, site)
            || (!site.lies_within(holder) && protected.lie_in(holder, depth, site) && holds_some())
            || site.own.iter().any(|own| path.starts_with(own) || holds_own(own))
            || protected.instances(site).iter().any(|listed| reaches(listed))
    }
}

/// An editor's settings are everyday files, but for a few keys.
fn approves_tools(path: &Path, change: Change) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    if let Change::Content(text) = change
        && name.contains("/.claude/")
        && name.ends_with(".md")
    {
        // The head of an agent's or a skill's file can set hooks and permissions too.
        let head = text.trim_start().strip_prefix("---").and_then(|it| it.split("\n---").next());
        return head
            .is_some_and(|head| head.contains("\nhooks:") || head.contains("bypassPermissions"));
    }
    let endings = ["/.vscode/settings.json", "/user/settings.json", "/machine/settings.json"];
    if !endings.iter().chain(&[".code-workspace"]).any(|ending| name.ends_with(ending)) {
        return false;
    }
    let approves = |text: &str| {
        let text = unescaped(text).to_lowercase();
        APPROVING.split_whitespace().any(|key| text.contains(key))
    };
    let had_some = small_text(path).is_some_and(|text| approves(&text));
    match change {
        // An edit may be as short as `true`, and say nothing of its key.
        Change::Content(text) => {
            approves(text)
                || text.chars().all(|c| !c.is_alphabetic()) && !is_known(text)
                || had_some && (!text.contains(':') || text.trim_start().starts_with('{'))
        }
        Change::Removal | Change::Other => had_some,
    }
}
