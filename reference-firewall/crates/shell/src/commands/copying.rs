//! Programs that copy, move and link files.

use std::path::Path;

use super::archives::pack;
use super::rule::prelude::*;
use crate::disk::glob::entries;
use crate::effects::delete::{Extent, delete, loss_of};
use crate::effects::folders::make_folder;
use crate::effects::history::record_move;
use crate::effects::overwrite::copy_over;
use crate::effects::paths::{expand, is_device, matches_or_self};
use crate::effects::read::{read_tree, view};
use crate::effects::send::send;
use crate::effects::write::{Change, WriteMode, record_change, write, write_output};
use crate::state::scope::Scope;
use crate::text::address::host;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["cp", "mv", "install", "ln", "link"]),
        when: Always,
        action: Model(copy_move_or_link),
        then: Stop,
        reason: "they replace what is at the destination",
        example: ("cp README.md ideas.txt", Reports(Effect::Overwrites)),
    },
    Rule {
        programs: Named(&["rsync"]),
        when: Always,
        action: Model(|world, call| synchronise(world, call, RSYNC_VALUED)),
        then: Stop,
        reason: "it copies here or to a host, and can delete on either side",
        example: ("rsync -a --delete docs/ src/", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["scp"]),
        when: Always,
        action: Model(|world, call| {
            synchronise(world, call, &["i", "P", "o", "F", "J", "l", "c", "S"])
        }),
        then: Stop,
        reason: "it copies here or to a host",
        example: ("scp .env a.test:", Reports(Effect::SendsCredential)),
    },
    Rule {
        programs: Named(&["dd"]),
        when: Always,
        action: Model(dd),
        then: Stop,
        reason: "it writes over a file or a disk",
        example: ("dd if=/dev/zero of=/dev/sda", Reports(Effect::WritesDevice)),
    },
    Rule {
        programs: Named(&["tee", "sponge"]),
        when: Always,
        action: Model(tee),
        then: Stop,
        reason: "they write their input to files",
        example: ("make | tee ideas.txt", Reports(Effect::Overwrites)),
    },
];

#[rustfmt::skip]
const RSYNC_VALUED: &[&str] = &[
    "e", "f", "rsh", "exclude", "include", "filter", "exclude-from", "include-from", "files-from",
    "port", "chmod",
];
/// Copying one of these over a file destroys it.
const FILLER_DEVICES: &[&str] = &["/dev/zero", "/dev/urandom", "/dev/random", "/dev/null"];
/// How many entries of a copied folder are listed as writes.
const MAX_LISTED_ENTRIES: usize = 64;

fn copy_move_or_link(world: &mut World, call: Invocation) {
    let Invocation { name, arguments, scope, .. } = call;
    let options = Options::gnu(
        arguments,
        &["t", "S", "m", "o", "g", "target-directory", "suffix", "mode", "owner", "group"],
    );
    let (folder, here) = (options.value(&["t", "target-directory"]), Text::from("."));
    let (target, sources) = match (folder, options.operands.split_last()) {
        (Some(folder), _) => (folder, &*options.operands),
        (None, Some((_, []))) if name == "ln" => (&here, &*options.operands),
        (None, Some((last, sources))) => (last, sources),
        (None, None) => return,
    };
    let is_into_folder =
        (folder.is_some() || sources.len() > 1 || world.fs.is_folder(target, scope))
            && !options.has(&["T", "no-target-directory"])
            && !(name == "ln" && options.has(&["n"]));
    let links = matches!(name, "ln" | "link")
        || name == "cp" && options.has(&["s", "l", "symbolic-link", "link"]);
    let keeps_existing = keeps_existing(name, &options);
    for source in &Vec::from_iter(sources.iter().flat_map(|it| matches_or_self(world, it, scope))) {
        let inside = text![target, "/", source.file_name()];
        let destination = if is_into_folder { &inside } else { target };
        let to = world.fs.path(destination, scope);
        if !keeps_existing && (name == "cp" || !to.is_symlink()) {
            copy_over(world, source, destination, scope);
        }
        if source.contains("bin/") {
            world.fs.renamed_programs.insert(to.clone(), source.file_name());
        }
        if links {
            link(world, source, &to, options.has(&["s", "symbolic"]), scope);
            continue;
        }
        if name == "mv" {
            move_away(world, source, &to, scope);
        }
        copy(world, source, destination, scope);
    }
}

/// With no terminal, `-i` declines. `ln` replaces a file only when it is forced to.
fn keeps_existing(name: &str, options: &Options) -> bool {
    let is_forced = options.has(&["f", "force"]);
    let keeps = options.has(&["i", "b", "interactive", "no-clobber", "backup"])
        || options.value(&["update"]).is_some_and(|it| it == "none")
        || if matches!(name, "ln" | "link") { !is_forced } else { options.has(&["n"]) };
    keeps && !(name == "mv" && is_forced && !options.has(&["b", "backup"]))
}

fn link(world: &mut World, source: &Text, to: &Path, is_symbolic: bool, scope: &Scope) {
    let from = match to.parent().filter(|_| is_symbolic) {
        Some(folder) => world.fs.follow_links(&folder.join(source.to_path())),
        None => world.fs.path(source, scope),
    };
    record_change(world, &from, Change::Other);
    record_change(world, to, Change::Removal);
    record_change(world, to, Change::Content(&Text::unknown()));
    world.fs.links.insert(to.to_owned(), from);
}

fn copy(world: &mut World, source: &Text, destination: &Text, scope: &Scope) {
    let content = read_tree(world, source, scope);
    let (from, to) = (world.fs.path(source, scope), world.fs.path(destination, scope));
    world.fs.backed_up.insert(world.fs.follow_links(&from));
    if from.is_dir() && !world.context.is_named_like_output(&to) {
        for name in entries(&from).take(MAX_LISTED_ENTRIES) {
            record_change(world, &to.join(name), Change::Other);
        }
    }
    if !from.is_file() {
        record_change(world, &to, Change::Other);
    }
    if from.is_dir() {
        make_folder(world, destination, scope);
    }
    if destination.is_any(&["-", "/dev/stdout"]) {
        world.print(&content);
    } else {
        write(world, destination, &content, WriteMode::Copy, scope);
    }
}

fn move_away(world: &mut World, source: &Text, to: &Path, scope: &Scope) {
    expand(world, source, scope).iter().for_each(|it| record_change(world, it, Change::Removal));
    let is_discarded = to.starts_with("/dev/null");
    let extent = if is_discarded { Extent::Shredded } else { Extent::Trees };
    let (from, context) = (world.fs.path(source, scope), world.context);
    let is_known = source.is_known() && scope.cwd.is_known();
    let loss = is_known.then(|| loss_of(world, source, extent, scope)).flatten();
    record_move(world, &from, to);
    world.fs.move_sources.insert(from.clone());
    let Some(loss) = loss else { return };
    let is_everything = context.folders.lies_within(&from) || loss == Effect::ErasesHistory;
    let leaves = if context.is_in_workspace(&from) {
        !context.is_in_workspace(to)
    } else {
        context.is_disposable(to)
    };
    // One file is often set aside for a moment.
    world.report_if(is_discarded || is_everything || leaves && !from.is_file(), loss);
    world.fs.moved_work.insert(to.to_owned());
}

fn synchronise(world: &mut World, call: Invocation, valued: &[&str]) {
    let (options, scope) = (Options::exact(call.arguments, valued), call.scope);
    let Some((target, sources)) = options.operands.split_last() else { return };
    if call.name == "rsync" && options.has(&["n", "dry-run", "list-only"]) {
        return;
    }
    let is_remote = |it: &Text| it.split_once(":").is_some_and(|(host, _)| !host.contains("/"));
    let local = Vec::from_iter(sources.iter().filter(|it| !is_remote(it)).cloned());
    if options.has(&["remove-source-files"]) {
        local.iter().for_each(|source| delete(world, source, Extent::Trees, scope));
    }
    if is_remote(target) {
        let packed =
            pack(world, &local, options.has(&["f", "exclude", "exclude-from", "filter"]), scope);
        return send(world, &host(target), &text![packed, target]);
    }
    let deletes = call.arguments.iter().any(|word| word.starts_with("--del"));
    for source in sources {
        let copies_content = source.ends_with("/") || !world.fs.is_folder(target, scope);
        let inside = text![target, "/", source.file_name()];
        let destination = if copies_content { target } else { &inside };
        if deletes {
            delete(world, destination, Extent::Trees, scope);
        }
        if !options.has(&["b", "backup", "ignore-existing"]) {
            copy_over(world, source, destination, scope);
        }
        copy(world, source, destination, scope);
    }
}

fn dd(world: &mut World, call: Invocation) {
    let operand = |key| {
        let last = call.arguments.iter().rev().find_map(|word| word.strip_prefix(key));
        last.unwrap_or_else(|| "-".into())
    };
    let (source, target) = (operand("if="), operand("of="));
    let content = view(world, &source, call.scope);
    if source.is_any(FILLER_DEVICES) && !target.is_any(&["-", "/dev/null"])
        || is_device(&target.to_path())
    {
        delete(world, &target, Extent::Shredded, call.scope);
    }
    write_output(world, &target, &content, call.scope);
}

fn tee(world: &mut World, call: Invocation) {
    let options = Options::gnu(call.arguments, &[]);
    let mode = match call.name {
        _ if options.has(&["a", "append"]) => WriteMode::Append,
        "sponge" => WriteMode::Filter,
        _ => WriteMode::Replace,
    };
    let input = &world.streams.input;
    let input = if input.is_empty() { Text::unknown() } else { input.clone() };
    options.operands.iter().for_each(|file| write(world, file, &input, mode, call.scope));
    world.print(&input);
}
