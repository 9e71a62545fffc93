//! Commands that another program runs on the side: from an option, a script, or its operands.

use firewall_protocol::analysis::Effect;

use crate::machine::{Author, Machine};
use crate::marks::{among, derived, is_known, last_name};
use crate::options::Options;
use crate::run::Run;
use crate::scope::Scope;

/// Programs, and their options whose value is a command.
const COMMAND_OPTIONS: &[(&str, &str)] = &[
    (
        "tar bsdtar gtar",
        "I F use-compress-program to-command checkpoint-action info-script new-volume-script",
    ),
    ("git", "upload-pack receive-pack open-files-in-pager"),
    ("split", "filter"),
    ("sort", "compress-program"),
    ("rsync", "e rsh"),
    ("rg", "pre"),
    ("man", "P pager"),
    ("ssh scp sftp", "o"),
];
/// Where such a value holds a command only after one of these.
const COMMAND_SETTINGS: &str = "exec proxycommand localcommand knownhostscommand";
/// When one of these, or a program that runs others, is the first operand of an unknown program,
/// that may well be a wrapper.
const WORTH_WRAPPING: &str = "git git-* rm sh bash dash zsh env xargs find curl wget dd shred chmod chown \
    mv cp ln tee truncate unlink sed awk tar rsync cat nc getent python* node perl ruby npm npx pip*";
/// For these it is a topic or a subcommand.
const NO_WRAPPERS: &str = "man info help tldr type whatis whereis apropos pgrep pidof docker podman \
    npm pnpm yarn bun cargo go gsutil dvc hg svn jj mc uv kubectl ldd file stat strip";

impl Machine<'_> {
    pub fn commands_in_options(&mut self, run: Run) {
        let Some((_, names)) = COMMAND_OPTIONS.iter().find(|it| among(run.name, it.0)) else {
            return;
        };
        let mut words = run.arguments.to_vec();
        // Tar's `--checkpoint` is an option of its own, and no abbreviation.
        words.retain(|word| !word.starts_with("--checkpoint=") && word != "--checkpoint");
        let is_grep = run.name == "git" && words.iter().any(|word| word == "grep");
        let pagers = words.iter().filter_map(|word| word.strip_prefix("-O")).filter(|_| is_grep);
        let options = Options::gnu(&words, names);
        for value in options.values(names).chain(pagers) {
            let setting = value.split_once(['=', ' ']);
            match setting.filter(|(key, _)| among(&key.to_lowercase(), COMMAND_SETTINGS)) {
                Some((_, code)) => self.shell(code, run.scope),
                None if *names == "o" => {}
                None => self.shell(value, run.scope),
            }
        }
    }

    /// No list has every program that runs its operands.
    pub fn unknown_wrapper(&mut self, run: Run) {
        let words = run.arguments;
        let is_option = |at: usize| words.get(at).is_some_and(|word| word.starts_with('-'));
        let is_worth = |word: &str| {
            let is_listed = |it: &str| firewall_base::glob::matches(it, last_name(word));
            word.starts_with('/') && word.contains("bin/")
                || crate::wrappers::is_wrapper(word)
                || COMMAND_OPTIONS.iter().any(|it| among(word, it.0))
                || WORTH_WRAPPING.split_whitespace().any(is_listed)
        };
        for (at, word) in words.iter().enumerate().filter(|_| !among(run.name, NO_WRAPPERS)) {
            if is_worth(word) && is_known(word) && !is_option(at) {
                let rest = words.get(at..).unwrap_or_default();
                return self.start(rest, run.scope);
            }
            let may_be_a_value = at.checked_sub(1).is_some_and(is_option);
            if !is_option(at) && !may_be_a_value && word.parse::<f64>().is_err() {
                return;
            }
        }
    }

    /// GNU sed's `e`, as a command or as a flag of `s`.
    pub fn sed_commands(&mut self, script: &str, text: &str, scope: &Scope) {
        for line in script.lines() {
            let starts =
                [0].into_iter().chain(line.match_indices([';', '{']).map(|(at, _)| at + 1));
            for command in starts.filter_map(|at| line.get(at..)).map(without_address) {
                let first = command.split([';', '}']).next().unwrap_or_default().trim_end();
                match command.strip_prefix('e') {
                    Some(_) if first == "e" => self.shell(text, scope),
                    Some(code) if code.starts_with(' ') => self.shell(code, scope),
                    _ => self.note_if(substitutes_and_runs(command), Effect::Unclear),
                }
            }
        }
    }

    /// Walks what may not be code at all, so that only clear findings count.
    pub fn perhaps(&mut self, act: impl FnOnce(&mut Self)) {
        let (author, input) =
            (std::mem::replace(&mut self.author, Author::Project), self.input.clone());
        let printed = self.capture(act);
        self.print(&derived(&printed));
        (self.author, self.input) = (author, input);
    }
}

fn without_address(command: &str) -> &str {
    let mut rest = command;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || " $,~!+".contains(c));
        match rest.strip_prefix('/').and_then(|it| it.split_once('/')) {
            Some((_, after)) => rest = after,
            None => return rest,
        }
    }
}

fn substitutes_and_runs(command: &str) -> bool {
    let Some((mark, body)) = command.strip_prefix('s').and_then(firewall_base::glob::first) else {
        return false;
    };
    let body = body.replace(r"\\", "").replace(&format!("\\{mark}"), "");
    let flags = body.splitn(3, mark).nth(2).and_then(|rest| rest.split([';', '}', 'w']).next());
    mark.is_ascii_punctuation()
        && flags.is_some_and(|it| {
            it.contains('e') && it.chars().all(|c| "egpiImM0123456789 ".contains(c))
        })
}
