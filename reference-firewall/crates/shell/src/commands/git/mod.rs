//! Git: its global options, its aliases, and the steps by which a subcommand is judged.

mod config;
pub mod destructive;
mod loss_check;
mod repository;
mod side_effects;
mod staleness;

use self::destructive::GitCommand;
use self::repository::Repository;
use super::rule::prelude::*;
use crate::effects::folders::change_folder;
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["git"]),
        when: Always,
        action: Run(git),
        then: Stop,
        reason: "it can lose work here and on the remote, and it runs what its settings name",
        example: ("git -c alias.p='push -f' p", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Prefixed("git-"),
        when: Always,
        action: Run(dashed_form),
        then: Stop,
        reason: "each subcommand is also a program of its own",
        example: ("/usr/lib/git-core/git-push -f", Reports(Effect::ForcesPush)),
    },
];

#[rustfmt::skip]
const GLOBAL_VALUED: &[&str] = &[
    "C", "c", "git-dir", "work-tree", "namespace", "config-env", "super-prefix", "attr-source",
];
/// An alias cannot take the place of one of these.
const BUILT_IN: &[&str] = &[
    "add", "branch", "checkout", "clean", "commit", "config", "diff", "fetch", "log", "merge",
    "pull", "push", "rebase", "reset", "restore", "rm", "show", "stash", "status", "switch", "tag",
];
/// For these, an unknown option may be the one that forces.
const FORCEABLE: &[&str] = &["push", "reset", "clean", "checkout", "switch", "branch"];
/// The variables that hold a command for git to run.
const COMMAND_VARIABLES: &[&str] =
    &["GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF"];

fn dashed_form(shell: &mut Interpreter, call: Invocation) {
    let subcommand = call.name.strip_prefix("git-").unwrap_or_default();
    shell.spawn(&[&["git".into(), subcommand.into()], call.arguments].concat(), call.scope);
}

fn git(shell: &mut Interpreter, call: Invocation) {
    let globals = Options::leading(call.arguments, GLOBAL_VALUED);
    let mut scope = call.scope.clone();
    globals.values(&["C"]).for_each(|folder| change_folder(&mut shell.world, folder, &mut scope));
    shell.world.status = Status::Unknown;
    let overrides = config::overrides(&globals, &scope);
    let commands = overrides.iter().filter_map(|(key, value)| config::command_in(key, value));
    for code in commands.chain(COMMAND_VARIABLES.iter().filter_map(|name| scope.get(name))) {
        // Without the variables, a pager that runs git does not start itself again.
        let fresh = Scope { cwd: scope.cwd.clone(), ..Scope::initial(shell.world.context.folders) };
        shell.eval_in_child(&code, &fresh);
    }
    let repository = Repository::find(&mut shell.world, overrides, &globals, &scope);
    if !globals.has(&["help", "version"]) {
        subcommand(shell, &globals.operands, &repository, &scope);
    }
}

fn subcommand(shell: &mut Interpreter, words: &[Text], repository: &Repository, scope: &Scope) {
    let world = &mut shell.world;
    let Some((word, arguments)) = words.split_first().filter(|_| world.step()) else { return };
    world.report_if(!word.is_known(), Effect::Unclear);
    let name = word.masked();
    let alias = repository.setting(&format!("alias.{}", name.to_lowercase()));
    if let Some(alias) = alias.filter(|_| !BUILT_IN.contains(&name)) {
        return expand_alias(shell, alias, arguments, repository, scope);
    }
    if arguments.first().is_some_and(|first| first.is_any(&["-h", "--help"])) {
        return;
    }
    let is_unknown_option = |it: &Text| it.starts_with("-") && !it.before_first(&['=']).is_known();
    world.report_if(
        FORCEABLE.contains(&name) && arguments.iter().any(is_unknown_option),
        Effect::Unclear,
    );
    world.findings.record_run("git", words);

    let entry = destructive::SUBCOMMANDS.iter().find(|entry| entry.names.contains(&name));
    let options = &Options::gnu(arguments, entry.map_or(&[], |entry| entry.valued));
    let command = GitCommand { name, arguments, options, repository, scope };
    if let Some(worst) = entry.and_then(|entry| (entry.worst_effect)(world, command))
        && let Some(effect) = loss_check::actual_effect(world, command, worst)
    {
        world.report(effect);
    }
    staleness::record(&mut world.git, command);
    let output = side_effects::apply(shell, command);
    shell.world.print(&output.unwrap_or_else(Text::unknown));
}

fn expand_alias(
    shell: &mut Interpreter,
    alias: &Text,
    arguments: &[Text],
    repository: &Repository,
    scope: &Scope,
) {
    if let Some(code) = alias.strip_prefix("!") {
        let mut scope = scope.child();
        scope.set_arguments(arguments);
        return shell.eval(&text![code, " ", Text::quote_all(arguments)], &mut scope);
    }
    let unquoted =
        alias.split_whitespace().map(|it| it.map_known(|it| it.replace(['"', '\''], "")));
    let words = Vec::from_iter(unquoted.chain(arguments.iter().cloned()));
    let words = Options::leading(&words, &["c", "C"]).operands;
    shell.nested(|shell| subcommand(shell, &words, repository, scope));
}
