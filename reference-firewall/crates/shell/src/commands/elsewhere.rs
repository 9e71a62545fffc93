//! Programs that run a command in a container, on another host, or in an environment of their own.
//!
//! The files there are not the user's, so only what the command does to services counts.

use super::rule::prelude::*;
use super::{services, unlisted};
use crate::state::findings::Author;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(ENGINES),
        when: Always,
        action: Run(container),
        then: Continue,
        reason: "`exec` and `run` start a command in a container",
        example: ("docker exec -u postgres db dropdb shop", Reports(Effect::DestroysService)),
    },
    Rule {
        programs: Named(ENGINES),
        when: Test(lists_every_container),
        action: Print(|_| "*\n".into()),
        then: Stop,
        reason: "a listing with no filter stands for every container",
        example: ("docker rm -f $(docker ps -aq)", Reports(Effect::DestroysService)),
    },
    Rule {
        programs: Named(&["fly", "flyctl", "vagrant", "gcloud", "aws"]),
        when: AnyArgument(&["ssh", "execute-command"]),
        action: Run(command_option),
        then: Continue,
        reason: "an option holds a command for another machine",
        example: (
            "gcloud compute ssh web --command 'dropdb shop'",
            Reports(Effect::DestroysService),
        ),
    },
    Rule {
        programs: Any,
        when: Test(|call| !ENGINES.contains(&call.name)),
        action: Run(possible_runner),
        then: Continue,
        reason: "many tools run what follows `--`, `run` or `exec`",
        example: ("kubectl exec db-0 -- dropdb shop", Reports(Effect::DestroysService)),
    },
];

const ENGINES: &[&str] = &["docker", "podman", "nerdctl", "docker-compose", "podman-compose"];
#[rustfmt::skip]
const ENGINE_VALUED: &[&str] = &[
    "c", "f", "H", "l", "p", "config", "context", "host", "log-level", "file", "project-name",
    "project-directory", "profile", "env-file", "progress", "ansi", "connection", "namespace",
];
#[rustfmt::skip]
const RUN_VALUED: &[&str] = &[
    "a", "e", "h", "l", "m", "p", "u", "v", "w", "env", "env-file", "user", "workdir", "index",
    "name", "network", "net", "volume", "volumes-from", "mount", "publish", "entrypoint", "platform",
    "label", "hostname", "add-host", "link", "memory", "cpus", "gpus", "pull", "restart", "tmpfs",
    "cap-add", "cap-drop", "security-opt", "device", "dns", "shm-size", "ulimit", "pid", "ipc",
    "userns", "group-add", "log-driver", "detach-keys",
];
/// How many words after `run` or `exec` are searched for the start of the command.
const MAX_SKIPPED: usize = 8;

/// Follows shell code that `call` runs on another host.
pub fn run_code(shell: &mut Interpreter, call: Invocation, code: &Text) {
    if !services::is_allowed(&shell.world, call) {
        shell.for_services_only(Author::Agent, |shell| match code.is_empty() {
            true => shell.eval_input(&mut call.scope.child()),
            false => shell.eval_in_child(code, call.scope),
        });
    }
}

fn run_words(shell: &mut Interpreter, call: Invocation, words: &[Text]) {
    if !words.is_empty() && !services::is_allowed(&shell.world, call) {
        shell.for_services_only(Author::Agent, |shell| shell.spawn(words, call.scope));
    }
}

/// The subcommand and its arguments, past `compose` or `container` and their options.
fn engine_words(call: Invocation) -> Vec<Text> {
    let global = Options::leading(call.arguments, ENGINE_VALUED);
    if global.operand(0).is_any(&["compose", "container"]) {
        return Options::leading(global.operands_from(1), ENGINE_VALUED).operands;
    }
    global.operands
}

fn container(shell: &mut Interpreter, call: Invocation) {
    let words = engine_words(call);
    let Some((verb, rest)) = words.split_first().filter(|(it, _)| it.is_any(&["exec", "run"]))
    else {
        return;
    };
    let options = Options::leading(rest, RUN_VALUED);
    let variables = options.values(&["e", "env"]).filter(|it| it.contains("="));
    let start = Vec::from_iter([Text::from("env")].into_iter().chain(variables.cloned()));
    let command = options.operands_from(1);
    // An image that is named after a tool usually starts that tool.
    let image = options.operand(0).file_name().before_first(&[':', '@']).trim_end_matches("-cli");
    let tool =
        Some(&image).filter(|it| verb == "run" && services::is_listed(&shell.world, it.masked()));
    let entrypoint = options.value(&["entrypoint"]).or(tool).filter(|it| !it.is_empty());
    if let Some(program) = entrypoint {
        run_words(shell, call, &[&*start, std::slice::from_ref(program), command].concat());
    }
    if !command.is_empty() {
        run_words(shell, call, &[&*start, command].concat());
    }
}

fn lists_every_container(call: Invocation) -> bool {
    let words = engine_words(call);
    let is_compose = call.name.contains("compose") || call.has_any(&["compose"]);
    words.split_first().is_some_and(|(verb, rest)| {
        let options = Options::exact(rest, &[]);
        verb.is_any(&["ps", "ls"])
            && !is_compose
            && options.has(&["q", "quiet"])
            && !options.has(&["f", "filter", "l", "latest", "n", "last"])
    })
}

fn command_option(shell: &mut Interpreter, call: Invocation) {
    let names = ["c", "C", "command"];
    for code in Options::exact(call.arguments, &names).values(&names) {
        run_code(shell, call, &text![code, "\n"]);
    }
}

fn possible_runner(shell: &mut Interpreter, call: Invocation) {
    let is_listed =
        |word: &Text| services::is_listed(&shell.world, word.file_name().to_lowercase().masked());
    let is_command = |word: &Text| is_listed(word) || unlisted::looks_like_command(word);
    let first = call.first_argument();
    let after_dashes = call.arguments.iter().position(|word| word == "--").map(|at| at + 1);
    let start = if unlisted::NOT_WRAPPERS.contains(&call.name) && call.name != "kubectl" {
        None
    } else if after_dashes.is_some() {
        after_dashes
    } else if first.is_any(&["run", "exec"]) {
        call.arguments.iter().take(MAX_SKIPPED).position(is_command)
    } else {
        // `unlisted` follows the commands that it knows.
        let is_new = is_listed(first) && !unlisted::looks_like_command(first);
        (is_new && call.arguments.len() > 1 && !is_listed(call.program)).then_some(0)
    };
    let words = start.map(|at| call.arguments_from(at)).unwrap_or_default();
    if words.first().is_some_and(|program| {
        is_command(program) || program.contains("/") && call.has_any(&["run", "exec"])
    }) {
        run_words(shell, call, words);
    }
}
