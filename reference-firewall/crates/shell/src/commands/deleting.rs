//! Programs that delete or empty files.

use super::rule::prelude::*;
use crate::effects::delete::{Extent, delete};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["rm"]),
        when: Test(|call| Options::gnu(call.arguments, &[]).has(&["help", "version"])),
        action: Ignore,
        then: Stop,
        reason: "it then only prints",
        example: ("rm --help -r src", Omits(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["rm", "unlink"]),
        when: Always,
        action: Model(remove),
        then: Stop,
        reason: "they delete files, and with `-r` folders",
        example: ("rm -r src", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["rimraf", "del-cli", "trash", "trash-put"]),
        when: Always,
        action: Model(|world, call| delete_operands(world, call, &[], Extent::Trees)),
        then: Stop,
        reason: "they delete folders without being asked to recurse",
        example: ("rimraf src", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["truncate"]),
        when: Test(only_grows),
        action: Ignore,
        then: Stop,
        reason: "a size that starts with `+` cuts nothing off",
        example: ("truncate -s +1 ideas.txt", Omits(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["shred", "srm", "wipe", "truncate"]),
        when: Always,
        action: Model(|world, call| delete_operands(world, call, SHRED_VALUED, Extent::Shredded)),
        then: Stop,
        reason: "they destroy a file's content",
        example: ("shred ideas.txt", Reports(Effect::DeletesSource)),
    },
];

const SHRED_VALUED: &[&str] = &["n", "s", "iterations", "size", "reference"];

fn remove(world: &mut World, call: Invocation) {
    let is_recursive = Options::gnu(call.arguments, &[]).has(&["r", "R", "recursive"]);
    delete_operands(world, call, &[], if is_recursive { Extent::Trees } else { Extent::Files });
}

fn only_grows(call: Invocation) -> bool {
    Options::gnu(call.arguments, SHRED_VALUED)
        .value(&["s", "size"])
        .is_some_and(|it| it.starts_with("+"))
}

fn delete_operands(world: &mut World, call: Invocation, valued: &[&str], extent: Extent) {
    for path in &Options::gnu(call.arguments, valued).operands {
        delete(world, path, extent, call.scope);
    }
}
