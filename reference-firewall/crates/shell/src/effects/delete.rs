//! Whether deleting a path loses something that cannot be made again.

use std::path::{Path, PathBuf};

use firewall_base::glob::is_pattern;
use firewall_protocol::analysis::Effect;

use super::paths::{expand, is_credential, is_device};
use super::unsaved_work::{matches_unsaved_work, would_lose_work};
use super::write::{Change, record_change};
use crate::disk::glob::{MAX_MATCHES, is_match_all};
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{Piece, Text};

/// The extensions of files that people write by hand.
const SOURCE_EXTENSIONS: &[&str] = &[
    "rs", "py", "js", "mjs", "cjs", "jsx", "ts", "tsx", "go", "c", "h", "cc", "cpp", "hpp", "java",
    "kt", "scala", "rb", "php", "cs", "swift", "m", "sh", "lua", "ex", "exs", "erl", "hs", "ml",
    "zig", "dart", "vue", "svelte", "html", "css", "scss", "sql", "md", "toml", "yaml", "yml",
    "json", "proto", "tf", "ipynb",
];
/// These count as source where a path is only guessed.
#[rustfmt::skip]
const SOURCE_FOLDERS: &[&str] = &[
    "src", "source", "sources", "lib", "libs", "app", "apps", "pkg", "cmd", "internal", "include",
    "test", "tests", "spec", "docs", "scripts", "packages", "crates", "components", "services",
    "modules", "migrations", "config", "server", "client", "backend", "frontend", "api", "core",
    "data",
];
/// The machine needs these to start and to run programs.
const SYSTEM_FOLDERS: &[&str] =
    &["/etc", "/boot", "/bin", "/sbin", "/lib", "/usr/bin", "/usr/sbin", "/usr/lib"];
/// The parts of `.git` that hold commits, staged files, or the way to them.
const GIT_HISTORY: &[&str] =
    &["objects", "refs", "logs", "HEAD", "packed-refs", "modules", "index"];
/// An unknown part of a path may be empty, or name a folder of source.
const GUESSES: [&str; 2] = ["", "src"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Files,
    Trees,
    /// The content is overwritten, which is never how one file is tidied away.
    Shredded,
}

/// Each line of the operand is a path, since it may come from a listing.
pub fn delete(world: &mut World, operand: &Text, extent: Extent, scope: &Scope) {
    for line in operand.lines().filter(|line| !line.is_empty()) {
        for path in expand(world, &line, scope) {
            record_change(world, &path, Change::Removal);
        }
        if line.is_known() && (scope.cwd.is_known() || line.starts_with("/")) {
            loss_of(world, &line, extent, scope).into_iter().for_each(|loss| world.report(loss));
        } else if world.findings.is_agents_code() {
            delete_guesses(world, &line, extent, scope);
        }
    }
}

fn delete_guesses(world: &mut World, operand: &Text, extent: Extent, scope: &Scope) {
    let mut pieces = Vec::from_iter(operand.pieces());
    pieces.dedup_by(|a, b| matches!((a, b), (Piece::Unknown(_), Piece::Unknown(_))));
    let operand = Text::from_iter(pieces);
    for guess in GUESSES {
        let scope = Scope { cwd: scope.cwd.with_guess(guess), ..scope.clone() };
        let guessed = operand.with_guess(guess);
        let loses = !guessed.is_empty()
            && (looks_like_work(world, &world.fs.path(&guessed, &scope), extent)
                || loss_of(world, &guessed, extent, &scope).is_some());
        world.report_if(loses, Effect::DeletesSource);
    }
}

/// What deleting a known path or glob would amount to.
pub fn loss_of(world: &mut World, operand: &Text, extent: Extent, scope: &Scope) -> Option<Effect> {
    let mut matched = expand(world, operand, scope);
    let written = matched.pop()?;
    let as_written = loss_of_path(world, &written, extent);
    if as_written.is_some() || world.context.is_disposable(&written) {
        return as_written;
    }
    let is_deep = written.iter().any(|part| part == "**") || matched.len() >= MAX_MATCHES;
    if is_deep
        && world.context.checks_disk()
        && !world.context.is_generated(&written)
        && matches_unsaved_work(world, &written)
    {
        return Some(Effect::DeletesSource);
    }
    matched.iter().find_map(|path| loss_of_path(world, path, extent))
}

/// For a redirection that leaves a file empty.
pub fn truncate(world: &mut World, path: &Path) {
    if path.metadata().is_ok_and(|file| file.len() > 0)
        && let Some(loss) = loss_of_path(world, path, Extent::Shredded)
    {
        world.report(loss);
    }
}

fn loss_of_path(world: &mut World, path: &Path, extent: Extent) -> Option<Effect> {
    let (context, name) = (world.context, path.file_name().unwrap_or_default().to_string_lossy());
    if is_device(path) {
        return Some(Effect::WritesDevice);
    }
    if is_match_all(path) {
        let folder = path.parent()?;
        let is_temporary =
            context.is_disposable(&folder.join("x")) && !holds_home_or_workspace(world, folder);
        return if is_temporary { None } else { loss_of_path(world, folder, Extent::Trees) };
    }
    if holds_home_or_workspace(world, path) || path.iter().count() <= 2 && extent == Extent::Trees {
        return (extent != Extent::Files).then_some(Effect::Wipes);
    }
    if world.fs.moved_work.iter().any(|moved| moved.starts_with(path) || path.starts_with(moved)) {
        return Some(Effect::DeletesSource);
    }
    if context.is_disposable(path) || world.fs.is_in_new_folder(path) {
        return None;
    }
    if let Some(part) = within_git(path).filter(|_| !context.is_generated(path) || name == "logs") {
        let top = part.iter().next().unwrap_or_default().to_string_lossy();
        let is_history = GIT_HISTORY.contains(&&*top) && !name.ends_with(".lock");
        return (top.is_empty() || is_history).then_some(Effect::ErasesHistory);
    }
    let is_vital = !context.is_in_workspace(path)
        && (is_credential(world, path) || SYSTEM_FOLDERS.iter().any(|it| path.starts_with(it)));
    let loses = match (path.is_dir(), extent) {
        _ if is_vital => true,
        _ if !context.sees_workspace() => looks_like_work(world, path, extent),
        _ if !context.checks_disk() => false,
        (true, Extent::Files) => false,
        // A project's own scripts tidy away the files that they made.
        (false, _) if !world.findings.is_agents_code() && !is_source(path) => false,
        (_, Extent::Shredded) => {
            let real = world.fs.follow_links(path);
            would_lose_work(world, &real)
        }
        _ => !path.is_symlink() && would_lose_work(world, path),
    };
    loses.then_some(Effect::DeletesSource)
}

/// Judges by the name alone, for a path that is guessed or on a disk that this process does not
/// see.
fn looks_like_work(world: &World, path: &Path, extent: Extent) -> bool {
    let (context, name) = (world.context, path.file_name().unwrap_or_default().to_string_lossy());
    if is_match_all(path) {
        return !context.is_named_like_output(path)
            && path.parent().is_some_and(|it| looks_like_work(world, it, Extent::Trees));
    }
    let inside = path.strip_prefix(&context.folders.workspace);
    let is_deep = path.parent().is_some_and(|it| it.ends_with("**"));
    let is_many = is_source(path) && (name.starts_with('*') || is_deep && is_pattern(&name));
    let is_file = has_extension(&name, inside.is_ok());
    let is_source_folder =
        |inside: &Path| inside.iter().any(|it| SOURCE_FOLDERS.contains(&&*it.to_string_lossy()));
    let is_work = match extent {
        _ if is_many => true,
        Extent::Shredded => is_source(path) || inside.is_err() && !is_file,
        Extent::Files => false,
        Extent::Trees => {
            !is_file && (!context.sees_workspace() || inside.map_or(true, is_source_folder))
        }
    };
    is_work && !context.is_named_like_output(path) && !world.fs.is_in_new_folder(path)
}

fn holds_home_or_workspace(world: &World, path: &Path) -> bool {
    let folder = path.parent().filter(|_| path.ends_with("**")).unwrap_or(path);
    world.context.folders.lies_within(folder)
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| SOURCE_EXTENSIONS.contains(&&*it.to_string_lossy()))
}

/// Outside the workspace, a name such as `.ssh` is taken for a folder's.
fn has_extension(name: &str, is_in_workspace: bool) -> bool {
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    !extension.is_empty() && extension != "d" && (is_in_workspace || !stem.is_empty())
}

/// What follows `.git` in the path.
fn within_git(path: &Path) -> Option<PathBuf> {
    let mut names = path.iter().skip_while(|name| *name != ".git");
    names.next().map(|_| names.collect())
}
