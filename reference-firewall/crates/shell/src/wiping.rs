//! Whether deleting a path loses something that cannot be made again.

use std::path::{Path, PathBuf};

use firewall_base::glob::is_pattern;
use firewall_protocol::analysis::Effect;

use crate::disk::is_device;
use crate::machine::{Author, Machine};
use crate::marks::{among, is_known, is_mark};
use crate::protection::Change;
use crate::scope::Scope;
use crate::wildcard::{MAX_MATCHES, is_sweeping};

const SOURCE_ENDINGS: &str = "rs py js mjs cjs jsx ts tsx go c h cc cpp hpp java kt scala rb php cs \
    swift m sh lua ex exs erl hs ml zig dart vue svelte html css scss sql md toml yaml yml json \
    proto tf ipynb";
/// These count as source where a path is only guessed.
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
                    let loses = !line.is_empty()
                        && (self.looks_like_work(&self.path(&line, &scope), extent)
                            || self.loss_of(&line, extent, &scope).is_some());
                    self.note_if(loses, Effect::DeletesSource);
                }
            }
        }
    }

    pub fn loss_of(&mut self, text: &str, extent: Extent, scope: &Scope) -> Option<Effect> {
        let mut named = self.named(text, scope);
        let written = named.pop()?;
        let as_written = self.loss(&written, extent);
        if as_written.is_some() || self.is_disposable(&written) {
            return as_written;
        }
        let is_deep = written.iter().any(|part| part == "**") || named.len() >= MAX_MATCHES;
        if is_deep
            && self.is_judging()
            && !self.is_generated(&written)
            && self.matches_only_copy(&written)
        {
            return Some(Effect::DeletesSource);
        }
        named.iter().find_map(|path| self.loss(path, extent))
    }

    /// A redirection that leaves a file empty.
    pub fn truncate(&mut self, path: &Path) {
        if path.metadata().is_ok_and(|file| file.len() > 0) {
            self.loss(path, Extent::Shredded).into_iter().for_each(|loss| self.note(loss));
        }
    }

    fn loss(&mut self, path: &Path, extent: Extent) -> Option<Effect> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_device(path) {
            return Some(Effect::WritesDevice);
        }
        if is_sweeping(&name) {
            let folder = path.parent()?;
            let is_temporary = self.is_disposable(&folder.join("x")) && !self.holds_site(folder);
            return if is_temporary { None } else { self.loss(folder, Extent::Trees) };
        }
        if self.holds_site(path) || path.iter().count() <= 2 && extent == Extent::Trees {
            return (extent != Extent::Files).then_some(Effect::Wipes);
        }
        if self.moved.iter().any(|moved| moved.starts_with(path) || path.starts_with(moved)) {
            return Some(Effect::DeletesSource);
        }
        if self.is_disposable(path) || self.new_folders.iter().any(|new| path.starts_with(new)) {
            return None;
        }
        if let Some(part) = git_part(path).filter(|_| !self.is_generated(path) || name == "logs") {
            let top = part.iter().next().unwrap_or_default().to_string_lossy();
            let is_history = among(&top, "objects refs logs HEAD packed-refs modules index");
            return (top.is_empty() || is_history && !name.ends_with(".lock"))
                .then_some(Effect::ErasesHistory);
        }
        let is_vital = !path.starts_with(&self.site.workspace)
            && (self.is_credential(path) || SYSTEM.split(' ').any(|it| path.starts_with(it)));
        let loses = match (path.is_dir(), extent) {
            _ if is_vital => true,
            _ if self.is_blind() => self.looks_like_work(path, extent),
            _ if !self.is_judging() => false,
            (true, Extent::Files) => false,
            // A project's own scripts tidy away the files that they made.
            (false, _) if self.author == Author::Project && !is_source(path) => false,
            (_, Extent::Shredded) => self.is_at_stake(&self.followed(path)),
            _ => !path.is_symlink() && self.is_at_stake(path),
        };
        loses.then_some(Effect::DeletesSource)
    }

    /// By its name alone: for a path that is guessed, or on a disk that the kernel does not see.
    fn looks_like_work(&self, path: &Path, extent: Extent) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if is_sweeping(&name) {
            return !self.has_name_of_output(path)
                && path.parent().is_some_and(|it| self.looks_like_work(it, Extent::Trees));
        }
        let inside = path.strip_prefix(&self.site.workspace);
        let is_deep = path.parent().is_some_and(|it| it.ends_with("**"));
        let is_many = is_source(path) && (name.starts_with('*') || is_deep && is_pattern(&name));
        let is_file = has_ending(&name, inside.is_ok());
        let is_named_so =
            |inside: &Path| inside.iter().any(|it| among(&it.to_string_lossy(), SOURCE_FOLDERS));
        let is_work = match extent {
            _ if is_many => true,
            Extent::Shredded => is_source(path) || inside.is_err() && !is_file,
            Extent::Files => false,
            Extent::Trees => !is_file && (self.is_blind() || inside.map_or(true, is_named_so)),
        };
        is_work
            && !self.has_name_of_output(path)
            && !self.new_folders.iter().any(|new| path.starts_with(new))
    }

    fn holds_site(&self, path: &Path) -> bool {
        let folder = path.parent().filter(|_| path.ends_with("**")).unwrap_or(path);
        self.site.lies_within(folder)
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
