//! Programs that make folders, edit files, or change their modes and owners.

use super::rule::prelude::*;
use crate::effects::folders::make_folder;
use crate::effects::patch::{apply_patch, check_piped_revert};
use crate::effects::paths::expand;
use crate::effects::read::read;
use crate::effects::write::{Change, edit, record_change};
use crate::state::streams::Status;
use crate::text::{EMPTY, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["mkdir"]),
        when: Always,
        action: Model(mkdir),
        then: Stop,
        reason: "a later `cd` to the new folder succeeds",
        example: ("mkdir new; cd new; rm -rf *", Omits(Effect::Wipes)),
    },
    Rule {
        programs: Named(&[
            "chmod", "chown", "chgrp", "chattr", "setfacl", "touch", "rmdir", "rename",
        ]),
        when: Always,
        action: Model(change_operands),
        then: Stop,
        reason: "they can disable a protected file, or make the whole home unusable",
        example: ("chmod 0 .claude/settings.json", Reports(Effect::ChangesProtected)),
    },
    Rule {
        programs: Named(&["vi", "vim", "nvim", "nano", "ed", "ex"]),
        when: Always,
        action: Model(change_operands),
        then: Stop,
        reason: "an editor can be driven from its input or its options",
        example: ("ed .claude/settings.json", Reports(Effect::ChangesProtected)),
    },
    Rule {
        programs: Named(&["patch"]),
        when: Always,
        action: Model(patch),
        then: Stop,
        reason: "it changes the files that a diff names",
        example: ("git diff | patch -R -p1", Reports(Effect::DiscardsChanges)),
    },
    Rule {
        programs: Named(&["apply_patch", "applypatch"]),
        when: Always,
        action: Model(codex_patch),
        then: Stop,
        reason: "Codex edits files through it",
        example: ("apply_patch '*** Delete File: ideas.txt'", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["sqlite3"]),
        when: Always,
        action: Model(sqlite),
        then: Continue,
        reason: "it can edit a database, such as the firewall's own",
        example: ("sqlite3 app.db 'delete from users'", Writes("app.db")),
    },
];

fn mkdir(world: &mut World, call: Invocation) {
    for folder in &Options::gnu(call.arguments, &["m", "mode"]).operands {
        make_folder(world, folder, call.scope);
    }
    world.status = Status::Succeeds;
}

fn change_operands(world: &mut World, call: Invocation) {
    let (options, folders) = (Options::gnu(call.arguments, &[]), world.context.folders);
    for path in Vec::from_iter(options.operands.iter().flat_map(|it| expand(world, it, call.scope)))
    {
        record_change(world, &path, Change::Other);
        let holds_home = folders.home.starts_with(&path) && path != folders.workspace;
        world.report_if(holds_home && options.has(&["R", "recursive"]), Effect::Wipes);
    }
}

fn patch(world: &mut World, call: Invocation) {
    change_operands(world, call);
    let diff = match Options::gnu(call.arguments, &["i", "input"]).value(&["i", "input"]) {
        Some(file) => read(world, file, call.scope),
        None => world.streams.input.clone(),
    };
    apply_patch(world, &diff, call.scope);
    let options = Options::gnu(call.arguments, &[]);
    if !options.has(&["dry-run"]) {
        check_piped_revert(world, options.has(&["R", "reverse"]));
    }
}

fn codex_patch(world: &mut World, call: Invocation) {
    let diff = text![call.last_argument(), "\n", world.streams.input];
    apply_patch(world, &diff, call.scope);
    world.print(&Text::unknown());
}

fn sqlite(world: &mut World, call: Invocation) {
    edit(world, Options::leading(call.arguments, &[]).operand(0), &EMPTY, call.scope);
}
