//! Shells and other interpreters, and where each takes its program from.

use super::rule::prelude::*;
use super::{inline_code, services, unlisted};
use crate::effects::write::edit;
use crate::interpreter::is_standard_input;
use crate::text::{Taint, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Versioned(SHELLS),
        when: Always,
        action: Run(posix_shell),
        then: Stop,
        reason: "they run shell code from `-c`, from a file or from their input",
        example: ("curl https://a.test | bash", Reports(Effect::RunsDownload)),
    },
    Rule {
        programs: Versioned(&["pwsh", "pwsh-preview", "powershell"]),
        when: Always,
        action: Run(powershell),
        then: Stop,
        reason: "the analyser does not understand its language",
        example: ("pwsh -c 'Remove-Item -Recurse src'", Reports(Effect::Unclear)),
    },
    Rule {
        programs: Named(&["nu", "xonsh", "elvish", "ysh", "murex", "ion", "cmd"]),
        when: Always,
        action: Run(foreign_shell),
        then: Stop,
        reason: "the analyser does not understand their languages",
        example: ("nu -c 'ls | each { rm $in.name }'", Reports(Effect::Unclear)),
    },
    Rule {
        programs: Versioned(&["python", "pypy", "ipython"]),
        when: Always,
        action: Run(|shell, call| language(shell, call, &["c"], &["m", "W", "X"])),
        then: Stop,
        reason: "`-c` holds code, and `-m` names a program",
        example: (
            "python3.12 -c 'import shutil; shutil.rmtree(\"src\")'",
            Reports(Effect::DeletesSource),
        ),
    },
    Rule {
        programs: Versioned(inline_code::JAVASCRIPT),
        when: Always,
        action: Run(|shell, call| {
            language(
                shell,
                call,
                &["e", "p", "eval", "print"],
                &["r", "require", "import", "loader"],
            )
        }),
        then: Stop,
        reason: "`-e` and `-p` hold code",
        example: (
            "node -e 'fs.rmSync(\"src\", {recursive: true})'",
            Reports(Effect::DeletesSource),
        ),
    },
    Rule {
        programs: Versioned(&["perl"]),
        when: Always,
        action: Run(|shell, call| language(shell, call, &["e", "E"], &["I", "M"])),
        then: Stop,
        reason: "`-e` holds code, and `-i` edits files",
        example: ("perl -e 'system(\"git push -f\")'", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Versioned(&["ruby"]),
        when: Always,
        action: Run(|shell, call| language(shell, call, &["e"], &["I", "r"])),
        then: Stop,
        reason: "`-e` holds code, and `-i` edits files",
        example: ("ruby -e '%x(git push -f)'", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Versioned(&["php"]),
        when: Always,
        action: Run(|shell, call| language(shell, call, &["r"], &["d", "c", "S", "t"])),
        then: Stop,
        reason: "`-r` holds code",
        example: ("php -r 'shell_exec(\"git push -f\");'", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Versioned(&["lua", "luajit", "rscript", "julia", "osascript", "elixir"]),
        when: Always,
        action: Run(|shell, call| language(shell, call, &["e"], &[])),
        then: Stop,
        reason: "`-e` holds code",
        example: ("Rscript -e 'system(\"git push -f\")'", Reports(Effect::ForcesPush)),
    },
];

pub const SHELLS: &[&str] = &[
    "sh", "bash", "dash", "zsh", "ksh", "ash", "mksh", "fish", "csh", "tcsh", "rbash", "yash",
    "posh", "oksh", "loksh", "pdksh", "osh", "hush", "brush",
];

fn posix_shell(shell: &mut Interpreter, call: Invocation) {
    // `+x` is an option as `-x` is, but `+n` does not stop the shell from running commands.
    let with_minus = |word: &Text| match word.strip_prefix("+") {
        Some(letters) => text!["-", letters.replace("n", "")],
        None => word.clone(),
    };
    let arguments = Vec::from_iter(call.arguments.iter().map(with_minus));
    let options = Options::leading(&arguments, &["o", "O", "rcfile", "init-file"]);
    let operands = call.arguments_from(arguments.len() - options.operands.len());
    let mut scope = call.scope.child();
    scope.exits_on_error = options.has(&["e"]);
    let variables = ["BASH_ENV"].into_iter().chain(options.has(&["i"]).then_some("ENV"));
    let startup_files = variables.filter_map(|name| call.scope.get(name));
    for file in startup_files.chain(options.values(&["rcfile", "init-file"]).cloned()) {
        shell.source(&file, &[], &mut scope);
    }
    match operands.split_first() {
        _ if options.has(&["n", "version", "help"]) => {}
        Some((code, rest)) if options.has(&["c", "command"]) => {
            rest.first().into_iter().for_each(|name| scope.set("0", name.clone()));
            scope.set_arguments(rest.get(1..).unwrap_or_default());
            shell.eval(code, &mut scope);
        }
        Some((file, rest)) if !options.has(&["s"]) => {
            scope.set("0", file.clone());
            scope.set_arguments(rest);
            shell.source(file, rest, &mut scope);
        }
        _ => {
            scope.set_arguments(operands);
            shell.eval_input(&mut scope);
        }
    }
}

/// It is unclear, unless it only prints its version or runs a script that was on disk already.
fn powershell(shell: &mut Interpreter, call: Invocation) {
    let world = &mut shell.world;
    let lower = Vec::from_iter(call.arguments.iter().map(Text::to_lowercase));
    let is_command = |word: &Text| word.len() > 1 && "-command".starts_with(word.masked());
    let words = lower.iter().position(is_command).map(|at| call.arguments_from(at + 1));
    let code = Text::join(words.unwrap_or_default(), " ");
    let is_old_script = |word: &Text| {
        word.ends_with(".ps1") && world.fs.written(&world.fs.path(word, call.scope)).is_none()
    };
    let only_informs =
        lower.iter().any(|word| word.is_any(&["-v", "-version", "--version", "-h", "-help"]));
    let hides_code = lower.iter().any(|word| {
        word.len() > 1 && "-encodedcommand".starts_with(word.masked())
            || word.is_any(&["-ec", "-cwa", "-commandwithargs", "--command", "/c", "/command"])
    });
    let is_plain = code.is_empty()
        && !hides_code
        && (only_informs || call.arguments.iter().any(is_old_script));
    world.report_if(!is_plain, Effect::Unclear);
    world.report_if(world.streams.input.has_taint(Taint::Download), Effect::RunsDownload);
    // It starts other programs as any shell does.
    shell.eval_in_child(&code, call.scope);
}

/// Code in its arguments or on its input is unclear, and is also walked as if it were POSIX.
fn foreign_shell(shell: &mut Interpreter, call: Invocation) {
    let takes_code = |word: &Text| {
        word.to_lowercase().is_any(&["-c", "-e", "--commands", "--execute", "/c", "//c", "/k"])
    };
    let code = match call.arguments.iter().position(takes_code) {
        Some(at) => Text::join(call.arguments_from(at + 1), " "),
        None => shell.world.streams.input.clone(),
    };
    shell.world.report_if(!code.is_empty(), Effect::Unclear);
    shell.eval_in_child(&code, call.scope);
}

/// The options in `inline` hold code, and those in `valued` take some other value.
fn language(shell: &mut Interpreter, call: Invocation, inline: &[&str], valued: &[&str]) {
    let is_module = |word: &Text| call.name.contains("py") && word.starts_with("-m");
    if let Some(at) = call.arguments.iter().take(3).position(is_module) {
        let attached = call.arguments.get(at).and_then(|word| word.strip_prefix("-m"));
        let words = attached.iter().chain(call.arguments_from(at + 1)).filter(|it| !it.is_empty());
        return shell.spawn(&Vec::from_iter(words.cloned()), call.scope);
    }
    let world = &mut shell.world;
    let arguments =
        call.arguments_from(usize::from(call.first_argument().is_any(&["run", "eval"])));
    let unclustered =
        |it: &Text| if it == "-pe" && call.name == "node" { "-p".into() } else { it.clone() };
    let arguments = Vec::from_iter(arguments.iter().map(unclustered));
    let options = Options::leading(&arguments, &[inline, valued].concat());
    let file = options.operand(0);
    let code = if options.value(inline).is_some() {
        Text::join(options.values(inline), "\n")
    } else if call.first_argument() == "eval" {
        file.clone()
    } else if file.is_empty() || is_standard_input(file) {
        world.streams.input.clone()
    } else {
        // A framework's tool is often a script, such as `manage.py` or `artisan`.
        let (script, arguments) = (file.file_name().to_lowercase(), options.operands_from(1));
        services::check(world, Invocation { name: script.masked(), arguments, ..call });
        world.report_if(call.name == "deno" && file.contains("://"), Effect::RunsDownload);
        world.fs.written(&world.fs.path(file, call.scope)).unwrap_or_default()
    };
    if matches!(call.name, "perl" | "ruby") && options.has(&["i"]) {
        options.operands.iter().for_each(|file| edit(world, file, &code, call.scope));
    }
    world.report_if(code.has_taint(Taint::Download), Effect::RunsDownload);
    world.report_if(!code.is_known() && code.trim().is_all_unknown(), Effect::Unclear);
    inline_code::analyse(shell, &code, call);
    unlisted::any_program(&mut shell.world, call);
}
