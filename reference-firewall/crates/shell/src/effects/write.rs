//! Writing, editing and otherwise changing files.

use std::path::Path;

use firewall_protocol::analysis::Effect;

use super::delete::truncate;
use super::history::record_origin;
use super::overwrite::replace_content;
use super::paths::{expand, is_device, socket_host};
use super::read::was_read;
use super::send::send;
use super::{package_sources, protected};
use crate::state::World;
use crate::state::scope::Scope;
use crate::text::{Taint, Text, text};

/// Writing to one of these changes no file.
const NOT_FILES: &[&str] = &["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "-"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteMode {
    Replace,
    Append,
    /// The new content is made from the old.
    Filter,
    /// One of the agent's tools writes the whole file.
    Tool,
    /// Likewise, in a client that first makes the agent read it.
    ToolAfterReading,
    /// A copy, whose caller has already checked what it would overwrite.
    Copy,
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// A file gets this text.
    Content(&'a Text),
    /// It is deleted, moved or replaced by a link, with all that is beneath it.
    Removal,
    /// Its mode changes, it gains a link, or files that cannot be named are put in it.
    Other,
}

/// Lists the path among the call's writes, and reports it if it is protected.
pub fn record_change(world: &mut World, path: &Path, change: Change) {
    for path in [path.to_owned(), world.fs.follow_links(path)] {
        world.report_if(protected::is_affected(world, &path, change), Effect::ChangesProtected);
        if !matches!(change, Change::Removal) {
            record_origin(world, &path);
        }
        world.findings.analysis.writes.insert(path);
    }
}

/// As [`record_change`], for an operand that is not taken for a glob.
pub fn change_file(world: &mut World, file: &Text, change: Change, scope: &Scope) {
    let path = world.fs.path(file, scope);
    record_change(world, &path, change);
}

pub fn write(world: &mut World, file: &Text, text: &Text, mode: WriteMode, scope: &Scope) {
    if let Some(host) = socket_host(file) {
        return send(world, &host, &text![file, text]);
    }
    if file.is_any(NOT_FILES) {
        return;
    }
    world.report_if(text.has_secret(), Effect::ReadsCredential);
    for path in expand(world, file, scope) {
        let real = world.fs.follow_links(&path);
        world.report_if(is_device(&real), Effect::WritesDevice);
        record_change(world, &path, Change::Content(text));
        package_sources::check_write(world, &real, text);
        let mut content = Text::new();
        match mode {
            WriteMode::Append => content = world.fs.content(&real).unwrap_or_default(),
            _ if text.is_empty() => truncate(world, &real),
            WriteMode::Copy => {}
            _ => replace_content(world, &real, text, mode),
        }
        content.push(text);
        let content = world.bounded(content);
        world.fs.files.insert(real, content);
    }
}

/// Writes a program's output to the file that one of its options names. `-` is the standard output.
pub fn write_output(world: &mut World, file: &Text, text: &Text, scope: &Scope) {
    if file.is_any(&["-", "/dev/stdout"]) {
        return world.print(text);
    }
    let is_filter = was_read(world, &world.fs.path(file, scope));
    write(world, file, text, if is_filter { WriteMode::Filter } else { WriteMode::Replace }, scope);
}

/// Changes a file in place, by a script that may hold the new text.
pub fn edit(world: &mut World, file: &Text, script: &Text, scope: &Scope) {
    for path in expand(world, file, scope) {
        record_change(world, &path, Change::Content(&text![script, Taint::Unknown]));
        let real = world.fs.follow_links(&path);
        package_sources::check_edit(world, &real, script);
    }
}
