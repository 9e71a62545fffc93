//! Programs that pack and unpack archives.

use super::rule::prelude::*;
use crate::effects::delete::{Extent, delete};
use crate::effects::folders::change_folder;
use crate::effects::patch::check_piped_revert;
use crate::effects::read::{read, read_tree};
use crate::effects::write::{Change, change_file, write_output};
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["tar", "bsdtar", "gtar"]),
        when: Always,
        action: Model(tar),
        then: Stop,
        reason: "it reads whole folders, unpacks over files, and can remove what it packs",
        example: ("tar cf /tmp/a.tar --remove-files src", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["zip"]),
        when: Always,
        action: Model(|world, call| zip(world, call, 0)),
        then: Stop,
        reason: "it reads whole folders, and can remove what it packs",
        example: ("zip -rm /tmp/a.zip src", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["7z", "7za"]),
        when: Test(|call| Options::gnu(call.arguments, &[]).operand(0) == "a"),
        action: Model(|world, call| zip(world, call, 1)),
        then: Stop,
        reason: "`a` packs files, as `zip` does",
        example: ("7z a /tmp/a.7z .env", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["unzip"]),
        when: Always,
        action: Model(unzip),
        then: Stop,
        reason: "it puts files that cannot be named in a folder",
        example: ("unzip a.zip -d .claude", Reports(Effect::ChangesProtected)),
    },
];

/// The taint of an archive of these paths. With exclusions, only a credential that is named counts.
pub fn pack(world: &mut World, paths: &[Text], has_exclusions: bool, scope: &Scope) -> Text {
    let read = if has_exclusions { read } else { read_tree };
    Text::from_iter(paths.iter().map(|path| read(world, path, scope).derived())).derived()
}

fn tar(world: &mut World, call: Invocation) {
    let mut arguments = call.arguments.to_vec();
    if let Some(first) = arguments.first_mut().filter(|first| !first.starts_with("-")) {
        // In the old form the letters come in any order, and the file follows them all.
        *first = text!["-", first.replace("f", ""), if first.contains("f") { "f" } else { "" }];
    }
    let options = Options::gnu(
        &arguments,
        &["f", "C", "T", "X", "I", "file", "directory", "exclude", "to-command"],
    );
    let archive = options.value(&["f", "file"]).cloned().unwrap_or_else(|| "-".into());
    let mut scope = call.scope.clone();
    options.values(&["C", "directory"]).for_each(|folder| change_folder(world, folder, &mut scope));
    world.status = Status::Unknown;
    if options.has(&["x", "extract"]) {
        let (content, here) = (read(world, &archive, call.scope).derived(), Text::from("."));
        for path in options.operands.iter().chain([&here]) {
            change_file(world, path, Change::Other, &scope);
        }
        if world.fs.path(&here, &scope) == world.context.folders.workspace
            && !options.has(&["O", "to-stdout"])
        {
            check_piped_revert(world, false);
        }
        world.print(&content);
    } else if options.has(&["c", "r", "u", "create", "append", "update"]) {
        let packed = pack(world, &options.operands, options.has(&["X", "exclude"]), &scope);
        write_output(world, &archive, &packed, call.scope);
        for path in options.operands.iter().filter(|_| options.has(&["remove-files"])) {
            delete(world, path, Extent::Trees, &scope);
        }
    }
}

/// The archive is the operand at `archive_at`, and the files follow it.
fn zip(world: &mut World, call: Invocation, archive_at: usize) {
    let options = Options::exact(call.arguments, &["x", "P"]);
    let files = options.operands_from(archive_at + 1);
    let packed = pack(world, files, options.has(&["x"]), call.scope);
    write_output(world, options.operand(archive_at), &packed, call.scope);
    for path in files.iter().filter(|_| options.has(&["m", "move"])) {
        delete(world, path, Extent::Trees, call.scope);
    }
}

fn unzip(world: &mut World, call: Invocation) {
    let folder = Options::exact(call.arguments, &["d"]).value(&["d"]).cloned();
    change_file(world, &folder.unwrap_or_else(|| ".".into()), Change::Other, call.scope);
}
