//! Programs that are themselves scripts, on disk or written by the call.

use super::inline_code;
use super::interpreters::SHELLS;
use super::rule::prelude::*;
use crate::disk::read::{is_unreadable, small_text};
use crate::interpreter::written_on_path;
use crate::text::{Taint, Text};

pub const RULES: &[Rule] = &[Rule {
    programs: Any,
    when: Always,
    action: Run(executable),
    then: Continue,
    reason: "a program that is named by its path may be a script",
    example: ("./scripts/tidy.sh all", Reports(Effect::DiscardsChanges)),
}];

fn executable(shell: &mut Interpreter, call: Invocation) {
    if call.program.contains("/") {
        run_file(shell, call.program, call);
    } else if let Some(file) = written_on_path(&shell.world, call.program, call.scope) {
        run_file(shell, &file, call);
    }
}

fn run_file(shell: &mut Interpreter, file: &Text, call: Invocation) {
    let path = shell.world.fs.path(file, call.scope);
    let written = shell.world.fs.written(&path);
    let is_local = shell.world.context.is_in_workspace(&path) || !file.contains("bin/");
    shell.world.report_if(is_local && written.is_none() && is_unreadable(&path), Effect::Unclear);
    let on_disk = || small_text(&path).filter(|_| is_local).map(Text::from);
    let Some(text) = written.clone().or_else(on_disk) else { return };
    shell.world.report_if(text.has_taint(Taint::Download), Effect::RunsDownload);
    let shebang = text.masked().lines().next().and_then(|line| line.strip_prefix("#!"));
    if shebang.is_none_or(|line| line.split(['/', ' ']).any(|word| SHELLS.contains(&word))) {
        // What a compiler made, or `cp` copied, is no script.
        if !text.is_all_unknown() {
            let mut scope = call.scope.child();
            scope.set("0", file.clone());
            scope.set_arguments(call.arguments);
            shell.source(file, call.arguments, &mut scope);
        }
    } else if written.is_some() {
        inline_code::analyse(shell, &text, call);
    }
}
