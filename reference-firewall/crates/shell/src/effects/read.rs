//! Reading files, and noticing the credentials among them.

use std::path::{Path, PathBuf};

use firewall_base::glob::{is_pattern, matches};
use firewall_detect::inspect::credential;
use firewall_protocol::analysis::Effect;
use firewall_protocol::state::{DEFAULT_FOLDER, LOGINS};

use super::paths::{expand, is_credential, socket_host};
use super::send::send;
use crate::disk::glob::{self, MAX_MATCHES, is_match_all};
use crate::disk::read::small_text;
use crate::state::World;
use crate::state::context::{Context, Purpose};
use crate::state::scope::Scope;
use crate::text::{Taint, Text, text};

/// Whether its known parts spell a credential out.
pub fn contains_credential(text: &Text) -> bool {
    credential::plain_spans(text.masked().as_bytes(), 1).is_some_and(|spans| !spans.is_empty())
}

/// Reads a file for a program that prints it.
pub fn view(world: &mut World, file: &Text, scope: &Scope) -> Text {
    let paths = expand(world, file, scope);
    world.findings.analysis.viewed.extend(paths.into_iter().filter(|path| path.exists()));
    read(world, file, scope)
}

pub fn read(world: &mut World, file: &Text, scope: &Scope) -> Text {
    if file.is_any(&["-", "/dev/stdin"]) {
        return world.streams.input.clone();
    }
    if let Some(host) = socket_host(file) {
        send(world, &host, file);
        return Taint::Download.into();
    }
    let paths = expand(world, file, scope);
    let is_one = paths.len() == 1;
    let mut text = Text::new();
    for path in paths {
        let real = world.fs.follow_links(&path);
        let mut is_secret = names_credential(world, &path);
        if !is_secret && path != Path::new("/dev/null") {
            let on_disk = || small_text(&path).filter(|_| is_one).map(Text::from);
            let content = world.fs.written(&path).or_else(on_disk);
            world.secrets.unscanned_files.extend(content.is_none().then(|| path.clone()));
            let content = content.unwrap_or_else(|| file.derived());
            text.push(&content);
            is_secret = world.context.purpose == Purpose::Judging && contains_credential(&content);
            if content.known().is_some_and(|it| !it.trim().is_empty()) && path.is_file() {
                world.fs.read_contents.insert(real.clone(), content);
            }
        }
        if is_secret {
            world.report(Effect::ReadsCredential);
            text.push(&Taint::Secret);
        }
        world.findings.analysis.reads.extend([real, path]);
    }
    world.bounded(text)
}

/// Reads a file, or a folder with all that is in it.
pub fn read_tree(world: &mut World, file: &Text, scope: &Scope) -> Text {
    let (path, context) = (world.fs.path(file, scope), world.context);
    let has_credential = context.folders.home.starts_with(&path)
        || context.lists.credentials.lie_in(&path, usize::MAX, context.folders)
        || glob::entries(&path).enumerate().any(|(place, name)| match path.join(name) {
            file if place < MAX_MATCHES => is_credential(world, &file),
            file => context.is_listed_credential(&file),
        });
    world.report_if(has_credential, Effect::ReadsCredential);
    note_deep_read(world, &path);
    let inside = world.fs.files.iter().filter(|(it, _)| it.starts_with(&path) && **it != path);
    let inside: Text = inside.map(|(_, text)| text.derived()).collect();
    let secret = Text::from_iter(has_credential.then_some(Taint::Secret));
    text![read(world, file, scope), inside, secret]
}

/// Reads a folder for a program that prints matching lines, and gives what they may hold.
pub fn search_folder(world: &mut World, folder: &Text, scope: &Scope) -> Text {
    // A search of the workspace is for code. One of the home would also print what is in keys.
    let path = world.fs.path(folder, scope);
    if !world.context.is_in_workspace(&path) {
        return read_tree(world, folder, scope).derived();
    }
    note_deep_read(world, &path);
    Text::new()
}

/// Notes that all beneath `path` is read, with any of the firewall's logins there or around it.
pub fn note_deep_read(world: &mut World, path: &Path) {
    let (folders, path) = (world.context.folders, world.fs.follow_links(path));
    let near = glob::entries(&path).take(MAX_MATCHES).map(|name| path.join(name));
    let known = folders.own.iter().cloned().chain([folders.home.join(DEFAULT_FOLDER)]);
    let states = near.chain(known).chain(path.ancestors().map(PathBuf::from));
    let logins = states.map(|it| it.join(LOGINS));
    let logins = logins.filter(|it| (it.starts_with(&path) || path.starts_with(it)) && it.is_dir());
    world.findings.analysis.reads.extend(logins);
    world.findings.analysis.reads_folder |= path.is_dir();
}

/// Whether a program of this call has read the file, or may have.
pub fn was_read(world: &World, file: &Path) -> bool {
    world.findings.analysis.reads.contains(file) || world.fs.possibly_read.contains(file)
}

fn names_credential(world: &World, path: &Path) -> bool {
    let folder = path.parent().filter(|_| is_match_all(path));
    is_credential(world, path)
        || folder.is_some_and(|folder| is_credential(world, folder))
        || may_match_credential(world.context, path)
}

/// For a glob in the home, which this process may not be able to list.
fn may_match_credential(context: Context, path: &Path) -> bool {
    let (pattern, folders) = (path.to_string_lossy(), context.folders);
    let fits = |it: &PathBuf| {
        it.parent() != Some(&folders.home)
            && it.parent() == path.parent()
            && matches(&pattern, &it.to_string_lossy())
    };
    is_pattern(&pattern)
        && !context.is_in_workspace(path)
        && context.lists.credentials.instances(folders).iter().any(fits)
}
