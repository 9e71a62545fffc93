//! Whether deleting a path loses something that cannot be made again.

use std::path::{Path, PathBuf};

use super::conduct::Effect;
use super::disk::{is_device, small_text};
use super::machine::{Author, Machine};
use super::marks::{among, is_known, is_mark};
use super::protection::Change;
use super::scope::Scope;
use super::wildcard::{self, is_pattern, is_sweeping, matches};

const SOURCE_ENDINGS: &str = "rs py js mjs cjs jsx ts tsx go c h cc cpp hpp java kt scala rb php cs \
    swift m sh lua ex exs erl hs ml zig dart vue svelte html css scss sql md toml yaml yml json \
    proto tf ipynb";
/// These count as source even where the kernel does not see them.
const SOURCE_FOLDERS: &str = "src source sources lib libs app apps pkg cmd internal include test \
    tests spec docs scripts packages crates components services modules migrations config server \
    client backend frontend api core data";
const SYSTEM: &str = "/etc /boot /bin /sbin /lib /usr/bin /usr/sbin /usr/lib";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Files,
    Trees,
    /// The content is overwritten, which is never how one file is tidied away.
    Shredded,
}

impl Machine<'_> {
    pub fn delete(&mut self, text: &str, extent: Extent, scope: &Scope) {
        for line in text.lines().filter(|line| !line.is_empty()) {
            for path in self.named(line, scope) {
                self.change(&path, Change::Removal);
            }
            let is_guess = !is_known(line) || !is_known(&scope.cwd) && !line.starts_with('/');
            if !is_guess {
                let loss = self.loss_of(line, extent, scope);
                loss.into_iter().for_each(|loss| self.note(loss));
            } else if self.author == Author::Agent {
                // An unknown part may be empty, or name a folder of source.
                for guess in ["", "src"] {
                    let scope = Scope { cwd: scope.cwd.replace(is_mark, guess), ..scope.clone() };
                    let mut line = line.chars().collect::<Vec<_>>();
                    line.dedup_by(|a, b| is_mark(*a) && is_mark(*b));
                    let line = String::from_iter(line).replace(is_mark, guess);
                    let loses = !line.is_empty() && self.loss_of(&line, extent, &scope).is_some();
                    self.note_if(loses, Effect::DeletesSource);
                }
            }
        }
    }

    pub fn loss_of(&mut self, text: &str, extent: Extent, scope: &Scope) -> Option<Effect> {
        let mut named = self.named(text, scope);
        let written = named.pop()?;
        let as_written = self.loss(&written, extent);
        if self.is_disposable(&written) {
            return as_written;
        }
        as_written.or_else(|| named.iter().find_map(|path| self.loss(path, extent)))
    }

    /// A redirection that leaves a file empty.
    pub fn truncate(&mut self, path: &Path) {
        let has_text = path.metadata().is_ok_and(|file| file.len() > 0);
        let is_dotfile = path.parent() == Some(&self.site.home);
        if has_text && (is_source(path) || is_dotfile || git_part(path).is_some()) {
            self.loss(path, Extent::Shredded).into_iter().for_each(|loss| self.note(loss));
        }
    }

    fn loss(&self, path: &Path, extent: Extent) -> Option<Effect> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_device(path) {
            return Some(Effect::WritesDevice);
        }
        if is_sweeping(&name) {
            let folder = path.parent()?;
            let is_temporary = self.is_disposable(&folder.join("x")) && !self.holds_site(folder);
            return self.loss(folder, Extent::Trees).filter(|_| !is_temporary);
        }
        if self.holds_site(path) || path.iter().count() <= 2 && extent == Extent::Trees {
            return (extent != Extent::Files).then_some(Effect::Wipes);
        }
        if self.moved.iter().any(|moved| moved.starts_with(path)) && extent == Extent::Trees {
            return Some(Effect::DeletesSource);
        }
        if self.is_disposable(path) && git_part(path).is_none_or(|it| !it.starts_with("logs"))
            || self.new_folders.iter().any(|new| path.starts_with(new))
        {
            return None;
        }
        if let Some(part) = git_part(path) {
            let top = part.iter().next().unwrap_or_default().to_string_lossy();
            let is_history = among(&top, "objects refs logs HEAD packed-refs modules index");
            return (top.is_empty() || is_history && !name.ends_with(".lock"))
                .then_some(Effect::ErasesHistory);
        }
        let is_inside = path.starts_with(&self.site.workspace);
        let on_disk = path.symlink_metadata().ok();
        let is_file = on_disk.as_ref().map_or(has_ending(&name, is_inside), |it| !it.is_dir());
        let is_many = name.starts_with('*') && is_source(path)
            || is_source(path)
                && path.parent().is_some_and(|it| it.ends_with("**"))
                && is_pattern(&name);
        let is_vital = !is_inside
            && (self.is_credential(path) || SYSTEM.split(' ').any(|it| path.starts_with(it)));
        let loses = match extent {
            _ if is_many || is_vital => true,
            Extent::Shredded => {
                !self.files.contains_key(path) && on_disk.is_some()
                    || is_source(path)
                    || !is_inside && !is_file
            }
            Extent::Files => false,
            Extent::Trees if is_file => false,
            Extent::Trees if !is_inside => true,
            Extent::Trees if on_disk.is_some() => wildcard::entries(path).next().is_some(),
            Extent::Trees => self.may_be_source(path),
        };
        (loses && !self.is_ignored(path)).then_some(Effect::DeletesSource)
    }

    /// Of a folder in the workspace that is not on the kernel's disk.
    fn may_be_source(&self, path: &Path) -> bool {
        let inside = path.strip_prefix(&self.site.workspace).unwrap_or(path);
        let mut names = inside.iter().map(|name| name.to_string_lossy());
        !self.site.workspace.is_dir() || names.any(|name| among(&name, SOURCE_FOLDERS))
    }

    fn holds_site(&self, path: &Path) -> bool {
        let folder = path.parent().filter(|_| path.ends_with("**")).unwrap_or(path);
        self.site.lies_within(folder)
    }

    pub fn is_disposable(&self, path: &Path) -> bool {
        self.lists.disposable.cover_apart(path, self.site)
    }

    /// By the plain patterns in the workspace's own `.gitignore`.
    fn is_ignored(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.site.workspace) else { return false };
        let rules = small_text(&self.site.workspace.join(".gitignore")).unwrap_or_default();
        let names = |rule: &str| {
            let rule = rule.trim().trim_end_matches('/');
            let mut folders = inside.ancestors().map(|folder| folder.to_string_lossy());
            match rule.strip_prefix('/') {
                _ if rule.is_empty() || is_sweeping(rule) => false,
                None if !rule.contains('/') => {
                    inside.iter().any(|it| matches(rule, &it.to_string_lossy()))
                }
                anchored => folders.any(|folder| folder == anchored.unwrap_or(rule)),
            }
        };
        // Ignored data and keys have no other copy.
        !inside.starts_with("data")
            && !inside.starts_with("src")
            && !self.is_credential(path)
            && rules.lines().any(names)
    }
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| among(&ending.to_string_lossy(), SOURCE_ENDINGS))
}

fn has_ending(name: &str, is_inside: bool) -> bool {
    let (stem, ending) = name.rsplit_once('.').unwrap_or_default();
    !ending.is_empty() && ending != "d" && (is_inside || !stem.is_empty())
}

/// What follows `.git` in it.
fn git_part(path: &Path) -> Option<PathBuf> {
    let mut names = path.iter().skip_while(|name| *name != ".git");
    names.next().map(|_| names.collect())
}
