//! Tools that run a command as one of their jobs: in a project's environment, or later.

use super::rule::prelude::*;
use super::wrappers::run_wrapped;

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(PYTHON_RUNNERS),
        when: Subcommand(&["run"]),
        action: Run(run_in_environment),
        then: Stop,
        reason: "they run a command in a Python environment",
        example: ("uv run --with rich git push -f", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&[
            "npm", "pnpm", "yarn", "bun", "bundle", "mise", "asdf", "rbenv", "pyenv",
        ]),
        when: Subcommand(&["exec", "dlx", "x"]),
        action: Run(run_in_environment),
        then: Stop,
        reason: "they run a command with the project's tools on the path",
        example: ("npm exec -- git push -f", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["at", "batch"]),
        when: Always,
        action: Run(|shell, call| shell.eval_input(&mut call.scope.child())),
        then: Stop,
        reason: "they run their input later, as shell code",
        example: ("echo 'git push -f' | at now", Reports(Effect::ForcesPush)),
    },
];

#[rustfmt::skip]
const PYTHON_RUNNERS: &[&str] = &[
    "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pipx", "conda", "mamba", "micromamba", "pixi",
];
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "n", "p", "name", "prefix", "with", "python", "project", "directory", "package", "group",
    "extra", "env-file", "spec", "filter", "e", "environment", "manifest-path", "cwd", "only-group",
    "no-group", "no-extra", "with-requirements", "with-editable", "config-file", "venv", "C", "P",
];

/// After the subcommand, they behave as `npx` does.
fn run_in_environment(shell: &mut Interpreter, call: Invocation) {
    let options = Options::leading(call.arguments_from(1), VALUED);
    run_wrapped(shell, Invocation { name: "npx", ..call }, &options, 0);
}
