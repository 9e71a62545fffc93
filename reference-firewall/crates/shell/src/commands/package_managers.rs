//! Package managers, and where their arguments tell them to get packages from.

use super::rule::prelude::*;
use crate::effects::package_sources::{
    check_setting, check_source, check_urls, check_variable, is_allowed_source,
};
use crate::options::expand_abbreviations;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Versioned(&["npm", "yarn", "pnpm", "bun", "npx", "pnpx", "bunx", "corepack"]),
        when: Always,
        action: Model(|world, call| package_manager(world, call, &NODE)),
        then: Continue,
        reason: "they take a registry, a URL or a repository on GitHub",
        example: ("npm install someone/tool", Reports(Effect::UsesOtherRegistry)),
    },
    Rule {
        programs: Versioned(&[
            "pip",
            "uv",
            "uvx",
            "pipx",
            "pipenv",
            "pip-compile",
            "pip-sync",
            "easy_install",
        ]),
        when: Always,
        action: Model(|world, call| package_manager(world, call, &PYTHON)),
        then: Continue,
        reason: "`-i` names an index, and `-f` a page of links",
        example: ("pip3 install -f https://a.test flask", Reports(Effect::UsesOtherRegistry)),
    },
    Rule {
        programs: Versioned(&["poetry", "pdm", "hatch", "rye"]),
        when: Always,
        action: Model(|world, call| {
            package_manager(world, call, &Dialect { sources: &["i"], ..PYTHON })
        }),
        then: Continue,
        reason: "as for pip, but `-f` names a format or forces",
        example: ("pdm add -i https://a.test flask", Reports(Effect::UsesOtherRegistry)),
    },
    Rule {
        programs: Versioned(&["gem", "dotnet", "nuget"]),
        when: Always,
        action: Model(|world, call| {
            package_manager(world, call, &Dialect { sources: &["s"], ..PLAIN })
        }),
        then: Continue,
        reason: "`-s` names a source",
        example: ("gem install -s https://a.test rails", Reports(Effect::UsesOtherRegistry)),
    },
    Rule {
        programs: Versioned(&["conda", "mamba", "micromamba"]),
        when: Always,
        action: Model(|world, call| {
            package_manager(world, call, &Dialect { sources: &["c"], ..PLAIN })
        }),
        then: Continue,
        reason: "`-c` names a channel",
        example: ("conda install -c someone numpy", Reports(Effect::UsesOtherRegistry)),
    },
    Rule {
        programs: Versioned(&["cargo", "go", "bundle", "bundler", "composer", "mvn", "deno"]),
        when: Always,
        action: Model(|world, call| package_manager(world, call, &PLAIN)),
        then: Continue,
        reason: "a long option or a setting names a source",
        example: ("cargo install --git https://a.test/tool", Reports(Effect::UsesOtherRegistry)),
    },
];

/// How one family of package managers reads its options.
struct Dialect {
    /// The short options that name a source.
    sources: &'static [&'static str],
    /// The other options that take a value.
    valued: &'static [&'static str],
    /// It takes abbreviated options, and `user/repo` for a repository on GitHub.
    is_node: bool,
}

const PLAIN: Dialect = Dialect { sources: &[], valued: &[], is_node: false };
const NODE: Dialect = Dialect {
    sources: &[],
    valued: &["p", "package", "prefix", "filter", "w", "workspace", "C", "dir", "cwd", "F"],
    is_node: true,
};
const PYTHON: Dialect = Dialect { sources: &["i", "f"], valued: PYTHON_VALUED, is_node: false };
#[rustfmt::skip]
const PYTHON_VALUED: &[&str] = &[
    "i", "f", "r", "c", "e", "t", "requirement", "constraint", "editable", "target", "from", "with",
    "spec", "pip-args", "proxy",
];

/// The long options that name a source.
#[rustfmt::skip]
const SOURCE_OPTIONS: &[&str] = &[
    "registry", "index-url", "pypi-url", "extra-index-url", "index", "default-index", "find-links",
    "git", "trusted-host", "source", "pypi-mirror", "npm-registry-server", "add-source", "channel",
];
/// Those that pip takes abbreviated.
const PIP_SOURCE_OPTIONS: &[&str] = &["index-url", "extra-index-url", "find-links"];
/// The subcommands whose operands are packages to fetch.
const INSTALLING: &[&str] = &[
    "install", "i", "in", "add", "a", "update", "up", "upgrade", "download", "wheel", "dlx",
    "exec", "x", "create", "require", "inject", "sync", "get", "restore", "binstall",
];
/// The subcommands that fetch nothing, even if they name a registry.
#[rustfmt::skip]
const NOT_INSTALLING: &[&str] = &[
    "publish", "login", "logout", "adduser", "whoami", "push", "uninstall", "remove", "unset",
    "delete",
];
/// The names by which the default sources are known.
const DEFAULT_SOURCES: &[&str] =
    &["crates-io", "pypi", "PyPI", "nuget.org", "defaults", "conda-forge"];
/// For these, a bare name stands for a registry.
const NAME_REGISTRIES: &[&str] = &["cargo", "conda", "mamba", "micromamba", "poetry"];

fn package_manager(world: &mut World, call: Invocation, dialect: &Dialect) {
    let name = call.name;
    let sources = [SOURCE_OPTIONS, dialect.sources].concat();
    let valued = [&sources, dialect.valued].concat();
    let own = &own_arguments(call, dialect);
    let run_at =
        own.iter().position(|word| word.is_any(&["run", "exec", "dlx", "x"])).filter(|&at| at < 2);
    let runs_package = matches!(name, "npx" | "pnpx" | "bunx" | "uvx") || run_at.is_some();
    let mut options = Options::exact(own, &valued);
    if runs_package {
        // What follows the program is the program's own.
        let after = own.get(run_at.map_or(0, |at| at + 1)..).unwrap_or_default();
        options = Options::leading(after, &valued);
        options.operands.truncate(1);
    }
    let has = |words: &[&str]| options.operands.iter().take(3).any(|word| word.is_any(words));
    if has(NOT_INSTALLING) {
        return;
    }
    options.values(&sources).for_each(|value| check_source_option(world, value, name));
    if name == "pip" {
        let abbreviated = Options::gnu(own, PIP_SOURCE_OPTIONS);
        abbreviated.values(PIP_SOURCE_OPTIONS).for_each(|it| check_source_option(world, it, name));
    }
    check_inline_settings(world, own, name);
    options.values(&["pip-args"]).for_each(|value| check_urls(world, value));
    if has(&["config", "set", "source", "sources", "env"])
        && !has(&["get", "list"])
        && !options.has(&["r", "remove", "u"])
    {
        check_config_command(world, &options, name);
    }
    if runs_package || has(INSTALLING) {
        let is_script = run_at.and_then(|at| own.get(at)).is_some_and(|word| word == "run");
        for package in options
            .operands
            .iter()
            .chain(options.values(&["e", "p", "editable", "from", "with", "spec", "package"]))
        {
            if dialect.is_node && !is_script && is_git_shorthand(package) {
                let repository = package.slice(package.masked().trim_start_matches("github:"));
                let is_allowed =
                    is_allowed_source(world, &text!["https://github.com/", repository]);
                world.report_if(!is_allowed, Effect::UsesOtherRegistry);
            }
            check_urls(world, package);
        }
    }
    for file in options.values(&["r", "c", "requirement", "constraint", "userconfig"]) {
        check_urls(world, file);
        let text = world.fs.content(&world.fs.path(file, call.scope)).unwrap_or_default();
        text.lines()
            .filter(|line| line.trim().starts_with("-"))
            .for_each(|it| check_urls(world, &it));
    }
}

/// The arguments before `--`. npm takes a long option after one dash too, and by its first letters.
fn own_arguments(call: Invocation, dialect: &Dialect) -> Vec<Text> {
    let own = call.arguments.split(|word| word == "--").next().unwrap_or_default();
    if !dialect.is_node {
        return own.to_vec();
    }
    let doubled = |word: &Text| text![if word.starts_with("-reg") { "-" } else { "" }, word];
    expand_abbreviations(
        &Vec::from_iter(own.iter().map(doubled)),
        &["registry", "userconfig"],
        &["user"],
    )
}

/// The value is a URL, a folder, a host, or a name that some file defines.
fn check_source_option(world: &mut World, value: &Text, program: &str) {
    let is_folder =
        value.masked().starts_with(['.', '/']) || !value.contains("://") && value.contains("/");
    let is_name = value.known().is_some_and(|it| !it.contains(['.', ':']));
    if !is_folder
        && !value.is_any(DEFAULT_SOURCES)
        && (!is_name || NAME_REGISTRIES.contains(&program))
    {
        let named_url = value.split_once("=http").map(|(_, rest)| text!["http", rest]);
        check_source(world, named_url.as_ref().unwrap_or(value));
    }
}

/// Settings in options, such as `--config source.a.registry=URL`.
fn check_inline_settings(world: &mut World, arguments: &[Text], program: &str) {
    let takes_any_key = matches!(program, "cargo" | "mvn" | "pipx");
    for word in arguments.iter().filter(|word| word.starts_with("-") || program == "cargo") {
        let setting =
            word.masked().trim_start_matches("--config=").trim_start_matches("--pip-args=");
        if setting.contains("registry=")
            || takes_any_key && setting.contains('=') && !word.starts_with("-Ds")
        {
            check_setting(world, &word.slice(setting));
        }
    }
}

fn check_config_command(world: &mut World, options: &Options, program: &str) {
    if program == "go" {
        let pairs = options.operands.iter().filter_map(|pair| pair.split_once("="));
        return pairs.for_each(|(name, value)| check_variable(world, name.masked(), &value));
    }
    let line = Text::join(&options.operands, " ");
    check_setting(world, &line);
    if options.operand(0).is_any(&["source", "sources"]) {
        check_urls(world, &line);
    }
}

/// npm's names for a git remote: `github:user/repo`, or just `user/repo`.
fn is_git_shorthand(package: &Text) -> bool {
    let name = package.masked();
    let is_pair = name.matches('/').count() == 1
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.contains([':', '@'])
        && ![".tgz", ".gz", "/", ".js", ".ts"].iter().any(|ending| name.ends_with(ending));
    is_pair || package.contains_any(&["github:", "gitlab:", "bitbucket:", "gist:"])
}
