//! Programs whose output can be worked out, so that a command which uses it can be followed.

use super::rule::prelude::*;
use crate::interpreter::path_of_program;
use crate::text::escapes::unescape;
use crate::text::printf::printf;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["echo"]),
        when: Always,
        action: Print(echo),
        then: Stop,
        reason: "it can spell a command with escapes",
        example: ("echo -e 'git push -\\x66' | sh", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["printf"]),
        when: Always,
        action: Print(|call| printf(call.arguments)),
        then: Stop,
        reason: "it can put a command together",
        example: ("printf 'git %s -f' push | sh", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["pwd"]),
        when: Always,
        action: Print(|call| text![call.scope.cwd, "\n"]),
        then: Stop,
        reason: "it prints the working folder",
        example: ("rm -rf \"$(pwd)\"", Reports(Effect::Wipes)),
    },
    Rule {
        programs: Named(&["date", "seq", "nproc", "uuidgen", "id"]),
        when: Always,
        action: Print(|_| "0\n".into()),
        then: Stop,
        reason: "they print a harmless word, and any such word will do",
        example: ("make -j$(nproc)", Runs("make -j0")),
    },
    Rule {
        programs: Named(&["whoami"]),
        when: Always,
        action: Print(|call| call.scope.text("USER")),
        then: Stop,
        reason: "the user's name is often part of a path",
        example: ("USER=jo; ls /home/$(whoami)", Runs("ls /home/jo")),
    },
    Rule {
        programs: Named(&["which"]),
        when: Always,
        action: Print(|call| path_of_program(call.last_argument())),
        then: Stop,
        reason: "its output is often run",
        example: ("$(which git) push -f", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["basename"]),
        when: Always,
        action: Print(|call| text![call.first_argument().file_name(), "\n"]),
        then: Stop,
        reason: "scripts compute paths with it",
        example: ("ls $(basename a/b)", Runs("ls b")),
    },
    Rule {
        programs: Named(&["dirname"]),
        when: Always,
        action: Print(dirname),
        then: Stop,
        reason: "scripts compute paths with it",
        example: ("ls $(dirname a/b)", Runs("ls a")),
    },
    Rule {
        programs: Named(&["realpath", "readlink"]),
        when: Test(|call| call.last_argument().is_known()),
        action: Model(realpath),
        then: Stop,
        reason: "scripts compute paths with them",
        example: ("rm -rf \"$(realpath src/..)\"", Reports(Effect::Wipes)),
    },
    Rule {
        programs: Named(&["mktemp"]),
        when: Always,
        action: Model(mktemp),
        then: Stop,
        reason: "it prints a new path, which is safe to delete",
        example: ("rm -rf \"$(mktemp -d)\"", Omits(Effect::DeletesSource)),
    },
    Rule {
        programs: Named(SHELL_SETUP_TOOLS),
        when: Always,
        action: Ignore,
        then: Stop,
        reason: "they print code that only sets a shell up for a tool",
        example: ("eval \"$(ssh-agent -s)\"", Omits(Effect::Unclear)),
    },
    Rule {
        programs: Any,
        when: AnyArgument(&["completion", "completions"]),
        action: Ignore,
        then: Stop,
        reason: "it prints code that only sets up tab completion",
        example: ("source <(kubectl completion bash)", Omits(Effect::Unclear)),
    },
];

#[rustfmt::skip]
const SHELL_SETUP_TOOLS: &[&str] = &[
    "ssh-agent", "dircolors", "direnv", "pyenv", "rbenv", "nodenv", "goenv", "fnm", "mise", "rtx",
    "brew", "conda", "mamba", "micromamba", "opam", "starship", "zoxide", "minikube",
    "docker-machine", "luarocks", "keychain", "dbus-launch", "register-python-argcomplete",
    "poetry", "pdm", "pixi", "devbox", "flox",
];

fn echo(call: Invocation) -> Text {
    let count = call
        .arguments
        .iter()
        .take_while(|word| word.is_any(&["-n", "-e", "-E", "-ne", "-en"]))
        .count();
    let (flags, words) = call.arguments.split_at(count);
    let (flags, line) = (Text::from_iter(flags), Text::join(words, " "));
    let line = if flags.contains("e") { unescape(&line) } else { line };
    if flags.contains("n") { line } else { text![line, "\n"] }
}

fn dirname(call: Invocation) -> Text {
    let path = call.last_argument();
    match path.trim_end_matches("/").rsplit_once("/") {
        Some((folder, _)) if folder.is_empty() => "/\n".into(),
        Some((folder, _)) => text![folder, "\n"],
        None if path.is_known() => ".\n".into(),
        None => path.derived(),
    }
}

fn realpath(world: &mut World, call: Invocation) {
    let path = world.fs.real_path(call.last_argument(), call.scope);
    world.print(&text![Text::from_path(&path), "\n"]);
}

fn mktemp(world: &mut World, _: Invocation) {
    let path = format!("/tmp/tmp.{}", world.fs.new_folders.len());
    world.print(&text![path.as_str(), "\n"]);
    world.fs.new_folders.insert(path.into());
}
