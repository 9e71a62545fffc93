//! Programs that run the command in their arguments.

use super::rule::prelude::*;
use crate::effects::folders::change_folder;
use crate::options::expand_abbreviations;
use crate::state::scope::Scope;
use crate::text::{EMPTY, Taint, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(PLAIN_WRAPPERS),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &[], 0)),
        then: Stop,
        reason: "they run their operands, and no option of theirs takes a value",
        example: ("nohup killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["sudo", "doas", "pkexec"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, SUDO_VALUED, 0)),
        then: Stop,
        reason: "they run a command, or a shell, as another user",
        example: ("sudo -u root killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["env", "cross-env"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, ENV_VALUED, 0)),
        then: Stop,
        reason: "they run a command with other variables, or print them all",
        example: ("env -S 'A=1 killall5'", Runs("killall5")),
    },
    Rule {
        programs: Named(&["nice", "ionice"]),
        when: Always,
        action: Run(|shell, call| {
            wrapper(shell, call, &["n", "c", "p", "adjustment", "class", "classdata"], 0)
        }),
        then: Stop,
        reason: "they run a command at another priority",
        example: ("nice -n 5 killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["timeout", "gtimeout"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &["s", "k", "signal", "kill-after"], 1)),
        then: Stop,
        reason: "the command follows a duration",
        example: ("timeout -s KILL 5s killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["time"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &["f", "o", "format", "output"], 0)),
        then: Stop,
        reason: "it measures a command",
        example: ("/usr/bin/time -f %e killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["stdbuf"]),
        when: Always,
        action: Run(|shell, call| {
            wrapper(shell, call, &["i", "o", "e", "input", "output", "error"], 0)
        }),
        then: Stop,
        reason: "it runs a command with other buffering",
        example: ("stdbuf -o L killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["flock"]),
        when: Always,
        action: Run(|shell, call| {
            wrapper(shell, call, &["w", "E", "timeout", "wait", "conflict-exit-code"], 1)
        }),
        then: Stop,
        reason: "a command, or shell code after `-c`, follows the lock file",
        example: ("flock -w 5 lock -c killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["taskset", "chrt", "chroot", "faketime"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &[], 1)),
        then: Stop,
        reason: "the command follows one operand",
        example: ("taskset 0x1 killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["setarch"]),
        when: Always,
        action: Run(setarch),
        then: Stop,
        reason: "the command follows an architecture, unless an option comes first",
        example: ("setarch -R killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["strace", "ltrace"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &["e", "o", "p", "s", "u", "E", "P"], 0)),
        then: Stop,
        reason: "they trace a command",
        example: ("strace -o log killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["xvfb-run"]),
        when: Always,
        action: Run(|shell, call| {
            wrapper(shell, call, &["s", "n", "e", "f", "server-args", "server-num"], 0)
        }),
        then: Stop,
        reason: "it runs a command with a virtual display",
        example: ("xvfb-run -n 9 killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["unshare", "nsenter", "setpriv", "prlimit", "systemd-run", "firejail"]),
        when: Always,
        action: Run(|shell, call| {
            wrapper(shell, call, &["t", "p", "S", "G", "unit", "property"], 0)
        }),
        then: Stop,
        reason: "they run a command in other namespaces, or with other limits",
        example: ("nsenter -t 1 killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["dotenv"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, &["e", "f", "v"], 0)),
        then: Stop,
        reason: "it runs a command with the variables of a file",
        example: ("dotenv -e .env killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["npx", "bunx", "pnpx", "uvx"]),
        when: Always,
        action: Run(|shell, call| wrapper(shell, call, NPX_VALUED, 0)),
        then: Stop,
        reason: "they run a package's program, whose name may have a version",
        example: ("npx rimraf@5 src", Reports(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(&["watch"]),
        when: Always,
        action: Run(|shell, call| run_operands(shell, call, &["n", "interval"], " ")),
        then: Stop,
        reason: "its operands together are shell code",
        example: ("watch -n 5 'ls; killall5'", Runs("killall5")),
    },
    Rule {
        programs: Named(&["concurrently"]),
        when: Always,
        action: Run(concurrently),
        then: Stop,
        reason: "each operand is shell code, or stands for scripts of package.json",
        example: ("concurrently -n a,b 'pnpm:lint-*' killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["hyperfine"]),
        when: Always,
        action: Run(|shell, call| {
            run_operands(shell, call, &["n", "w", "r", "warmup", "runs"], "\n")
        }),
        then: Stop,
        reason: "each operand is shell code",
        example: ("hyperfine -r 3 ls killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["su", "runuser", "script", "sg", "nix-shell"]),
        when: Always,
        action: Run(run_command_option),
        then: Stop,
        reason: "they take shell code after `-c`, or a command after `--`",
        example: ("su root -c killall5", Runs("killall5")),
    },
    Rule {
        programs: Named(&["tmux", "screen"]),
        when: Always,
        action: Run(multiplexer),
        then: Stop,
        reason: "they run a command in a new window, or type it into one",
        example: ("tmux new -d -s job killall5", Runs("killall5")),
    },
];

#[rustfmt::skip]
const PLAIN_WRAPPERS: &[&str] = &[
    "nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "noglob", "nocorrect",
    "caffeinate", "eatmydata", "linux32", "linux64", "i386", "x86_64", "uname26", "fakeroot",
    "valgrind", "proxychains", "proxychains4", "torsocks", "winpty", "ccache", "sccache", "rlwrap",
];
const SUDO_VALUED: &[&str] = &[
    "u", "g", "h", "p", "C", "D", "R", "T", "U", "r", "t", "user", "group", "host", "prompt",
    "chdir", "role", "type",
];
const ENV_VALUED: &[&str] = &["u", "C", "S", "a", "unset", "chdir", "split-string", "argv0"];
const NPX_VALUED: &[&str] =
    &["p", "c", "package", "call", "from", "with", "python", "registry", "index", "index-url"];
/// The subcommands of tmux that take a command.
#[rustfmt::skip]
const TMUX_RUNNING: &[&str] = &[
    "new", "new-session", "new-window", "neww", "split-window", "send", "send-keys", "run-shell",
];

/// The options in `valued` take a value, and `skipped` operands come before the command.
fn wrapper(shell: &mut Interpreter, call: Invocation, valued: &[&str], skipped: usize) {
    // Only the wrapper's own options are written out. The command's words must stay as they are.
    let own = call.arguments.len() - Options::leading(call.arguments, valued).operands.len();
    let (own, command) = call.arguments.split_at(own);
    let arguments = [&*expand_abbreviations(own, valued, &["user"]), command].concat();
    run_wrapped(shell, call, &Options::leading(&arguments, valued), skipped);
}

fn setarch(shell: &mut Interpreter, call: Invocation) {
    wrapper(shell, call, &[], usize::from(!call.first_argument().starts_with("-")));
}

pub fn run_wrapped(shell: &mut Interpreter, call: Invocation, options: &Options, skipped: usize) {
    let mut scope = call.scope.clone();
    let folder = match call.name {
        "env" => options.value(&["C", "chdir"]),
        "sudo" => options.value(&["D", "chdir"]),
        _ => options.value(&["directory"]),
    };
    folder.into_iter().for_each(|folder| change_folder(&mut shell.world, folder, &mut scope));
    let words = export_assignments(shell, options.operands_from(skipped), &mut scope);
    match (call.name, words) {
        ("env", _) if options.has(&["S", "split-string"]) => {
            let start = options.value(&["S", "split-string"]).unwrap_or(&EMPTY);
            shell.eval_in_child(&text!["env ", start, " ", Text::quote_all(words)], &scope);
        }
        ("env", []) => shell.world.print(&Taint::Secret.into()),
        ("sudo" | "doas", []) if options.has(&["s", "i", "shell", "login"]) => {
            shell.eval_input(&mut scope)
        }
        ("flock" | "npx", [option, code]) if option.is_any(&["-c", "--command"]) => {
            shell.eval_in_child(code, &scope);
        }
        ("npx", []) => {
            options.values(&["c", "call"]).for_each(|code| shell.eval_in_child(code, &scope))
        }
        ("npx" | "bunx" | "pnpx" | "uvx", [package, rest @ ..]) => {
            let versioned = package.rsplit_once("@").filter(|(name, _)| !name.is_empty());
            let program = versioned.map_or_else(|| package.clone(), |(name, _)| name);
            shell.spawn(&[&[program], rest].concat(), &scope);
        }
        _ => shell.spawn(words, &scope),
    }
}

/// Applies each leading `NAME=VALUE`, and returns the command that follows.
fn export_assignments<'a>(
    shell: &mut Interpreter,
    mut words: &'a [Text],
    scope: &mut Scope,
) -> &'a [Text] {
    while let Some((word, rest)) = words.split_first() {
        match word.split_once("=").filter(|(name, _)| !name.contains_any(&["/", " "])) {
            Some((name, value)) => {
                shell.set_variable(name.masked(), value.into(), scope);
                scope.exported.insert(name.masked().into());
            }
            // In `env $(cat .env) make`, the secret stands for assignments.
            None if word.is_any(&["-", "--"]) || word.has_taint(Taint::Secret) => {}
            None => break,
        }
        words = rest;
    }
    words
}

fn run_operands(shell: &mut Interpreter, call: Invocation, valued: &[&str], separator: &str) {
    let code = Text::join(Options::leading(call.arguments, valued).operands, separator);
    shell.eval_in_child(&code, call.scope);
}

fn concurrently(shell: &mut Interpreter, call: Invocation) {
    let valued = ["n", "c", "p", "m", "s", "names", "prefix", "prefix-colors", "success"];
    for operand in Options::exact(call.arguments, &valued).operands {
        match operand.split_once(":").filter(|(it, _)| it.is_any(&["npm", "pnpm", "yarn", "bun"])) {
            Some((_, rest)) => {
                let (scripts, more) = rest.split_once(" ").unwrap_or((rest, Text::new()));
                shell.eval_in_child(&text!["run-p ", scripts.quoted(), " ", more], call.scope);
            }
            None => shell.eval_in_child(&operand, call.scope),
        }
    }
}

fn run_command_option(shell: &mut Interpreter, call: Invocation) {
    let options =
        Options::exact(call.arguments, &["c", "u", "s", "command", "run", "user", "shell"]);
    options.values(&["c", "command", "run"]).for_each(|code| shell.eval_in_child(code, call.scope));
    shell.spawn(options.operands_from(options.before_dashes.unwrap_or(usize::MAX)), call.scope);
}

fn multiplexer(shell: &mut Interpreter, call: Invocation) {
    let (options, is_tmux) =
        (Options::exact(call.arguments, &["s", "t", "n", "c", "S", "L"]), call.name == "tmux");
    match options.operands_from(usize::from(is_tmux)) {
        _ if is_tmux && !options.operand(0).is_any(TMUX_RUNNING) => {}
        [code] | [code, _] if code.contains(" ") => shell.eval_in_child(code, call.scope),
        words => shell.spawn(words, call.scope),
    }
}
