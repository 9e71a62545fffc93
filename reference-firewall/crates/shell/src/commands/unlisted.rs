//! What is assumed of a program that no other table knows.

use firewall_base::glob::matches;

use super::rule::prelude::*;
use super::{command_options, wrappers, xargs};
use crate::effects::paths::is_credential;
use crate::effects::send::send;
use crate::effects::write::{Change, change_file};
use crate::text::address::{has_secret_in_host, host};
use crate::text::{EMPTY, Taint, Text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Any,
        when: Test(|call| !NOT_WRAPPERS.contains(&call.name)),
        action: Run(possible_wrapper),
        then: Continue,
        reason: "no table has every program that runs its operands",
        example: ("some-wrapper --level 3 git push -f", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Any,
        when: Always,
        action: Model(any_program),
        then: Stop,
        reason: "its output may hold whatever it was given, and `-o` usually names a file to write",
        example: ("some-tool -o .mcp.json", Reports(Effect::ChangesProtected)),
    },
];

/// When one of these, or a program that runs others, is the first operand of an unknown program,
/// that program may well be a wrapper.
const OFTEN_WRAPPED: &[&str] = &[
    "git", "git-*", "rm", "sh", "bash", "dash", "zsh", "env", "xargs", "find", "curl", "wget",
    "dd", "shred", "chmod", "chown", "mv", "cp", "ln", "tee", "truncate", "unlink", "sed", "awk",
    "tar", "rsync", "cat", "nc", "getent", "python*", "node", "perl", "ruby", "npm", "npx", "pip*",
];
/// For these, such an operand is a topic or a subcommand.
pub const NOT_WRAPPERS: &[&str] = &[
    "man", "info", "help", "tldr", "type", "whatis", "whereis", "apropos", "pgrep", "pidof",
    "docker", "podman", "npm", "pnpm", "yarn", "bun", "cargo", "go", "gsutil", "dvc", "hg", "svn",
    "jj", "mc", "uv", "kubectl", "ldd", "file", "stat", "strip",
];
/// They take the name of a credential file without printing what is in it.
#[rustfmt::skip]
const KEEP_CONTENT_PRIVATE: &[&str] = &[
    "stat", "file", "wc", "du", "sha256sum", "sha1sum", "shasum", "md5sum", "ssh-keygen", "ssh-add",
    "docker", "podman", "kubectl", "helm", "node", "git",
];
/// The usual options with which a formatter or a linter edits its operands.
const IN_PLACE_OPTIONS: &[&str] = &["write", "in-place", "inplace", "fix", "I"];
const OUTPUT_OPTIONS: &[&str] = &["o", "output", "outfile"];
/// How many arguments are taken for files whose content may be printed.
const MAX_FILE_ARGUMENTS: usize = 32;

fn possible_wrapper(shell: &mut Interpreter, call: Invocation) {
    let is_option = |at: usize| call.arguments.get(at).is_some_and(|word| word.starts_with("-"));
    for (at, word) in call.arguments.iter().enumerate().filter(|(at, _)| !is_option(*at)) {
        if looks_like_command(word) {
            return shell.spawn(call.arguments_from(at), call.scope);
        }
        let may_be_value = at.checked_sub(1).is_some_and(is_option);
        if !may_be_value && word.masked().parse::<f64>().is_err() {
            return;
        }
    }
}

pub fn looks_like_command(word: &Text) -> bool {
    let Some(name) = word.known() else { return false };
    let mut run_others =
        [wrappers::RULES, xargs::RULES, command_options::RULES].into_iter().flatten();
    let file_name = word.file_name();
    name.starts_with('/') && name.contains("bin/")
        || run_others.any(|rule| rule.programs.find(name).is_some())
        || OFTEN_WRAPPED.iter().any(|pattern| matches(pattern, file_name.masked()))
}

pub fn any_program(world: &mut World, call: Invocation) {
    for word in call.arguments.iter().filter(|word| has_secret_in_host(word)) {
        send(world, &host(word), word);
    }
    // Giving a program a secret does not show it to the agent.
    let output =
        if world.streams.is_captured() { possible_output(world, call) } else { Text::unknown() };
    let options = Options::exact(call.arguments, OUTPUT_OPTIONS);
    for file in options.operands.iter().filter(|_| options.has(IN_PLACE_OPTIONS)) {
        change_file(world, file, Change::Content(&EMPTY), call.scope);
    }
    for file in options.values(OUTPUT_OPTIONS) {
        change_file(world, file, Change::Content(&Text::unknown()), call.scope);
    }
    world.print(&output);
}

/// Unknown text with the taint of the arguments, the input, and the files that the arguments name.
fn possible_output(world: &World, call: Invocation) -> Text {
    let mut given: Text = call.arguments.iter().chain([&world.streams.input]).collect();
    if !KEEP_CONTENT_PRIVATE.contains(&call.name) {
        for word in call.arguments.iter().take(MAX_FILE_ARGUMENTS) {
            let path = world.fs.path(word, call.scope);
            given.push(&world.fs.written(&path).unwrap_or_default().derived());
            if is_credential(world, &path) {
                given.push(&Taint::Secret);
            }
        }
    }
    given.derived()
}
