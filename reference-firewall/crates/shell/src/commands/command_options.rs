//! Programs with an option whose value is a command.

use super::rule::prelude::*;
use crate::text::Text;

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["tar", "bsdtar", "gtar"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, TAR_OPTIONS)),
        then: Continue,
        reason: "it runs a compressor, or a command for each file or checkpoint",
        example: (
            "tar -cf a.tar --checkpoint-action=exec='git push -f' src",
            Reports(Effect::ForcesPush),
        ),
    },
    Rule {
        programs: Named(&["git"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, GIT_OPTIONS)),
        then: Continue,
        reason: "it runs the other end of a transfer, or a pager",
        example: ("git fetch --upload-pack='git push -f' .", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["split"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, &["filter"])),
        then: Continue,
        reason: "it pipes each part to a command",
        example: ("split --filter='git push -f' README.md", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["sort"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, &["compress-program"])),
        then: Continue,
        reason: "it runs a compressor for its temporary files",
        example: ("sort --compress-program=lz4 README.md", Runs("lz4")),
    },
    Rule {
        programs: Named(&["rsync"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, &["e", "rsh"])),
        then: Continue,
        reason: "it runs a remote shell",
        example: ("rsync -e 'git push -f' src a.test:", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["rg"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, &["pre"])),
        then: Continue,
        reason: "it runs a preprocessor on each file",
        example: ("rg --pre pdftotext word", Runs("pdftotext")),
    },
    Rule {
        programs: Named(&["man"]),
        when: Always,
        action: Run(|shell, call| run_values(shell, call, &["P", "pager"])),
        then: Continue,
        reason: "it runs a pager",
        example: ("man -P 'git push -f' ls", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["ssh", "scp", "sftp"]),
        when: Always,
        action: Run(run_ssh_settings),
        then: Continue,
        reason: "some of its settings are commands that run on this machine",
        example: ("ssh -o ProxyCommand='git push -f' a.test", Reports(Effect::ForcesPush)),
    },
];

#[rustfmt::skip]
const TAR_OPTIONS: &[&str] = &[
    "I", "F", "use-compress-program", "to-command", "checkpoint-action", "info-script",
    "new-volume-script",
];
const GIT_OPTIONS: &[&str] = &["upload-pack", "receive-pack", "open-files-in-pager"];
/// In a value of the form `KEY=COMMAND`, the keys that a command follows. In lower case.
const COMMAND_KEYS: &[&str] = &["exec", "proxycommand", "localcommand", "knownhostscommand"];

fn run_values(shell: &mut Interpreter, call: Invocation, names: &[&str]) {
    let words = without_checkpoint(call.arguments);
    let is_grep = call.name == "git" && call.has_any(&["grep"]);
    let pagers = words.iter().filter_map(|word| word.strip_prefix("-O")).filter(|_| is_grep);
    for value in Options::gnu(&words, names).values(names).cloned().chain(pagers) {
        shell.eval_in_child(&command_after_key(&value).unwrap_or(value), call.scope);
    }
}

fn run_ssh_settings(shell: &mut Interpreter, call: Invocation) {
    let options = Options::gnu(&without_checkpoint(call.arguments), &["o"]);
    for code in options.values(&["o"]).filter_map(command_after_key) {
        shell.eval_in_child(&code, call.scope);
    }
}

/// Tar's `--checkpoint` is an option of its own, and no abbreviation of `--checkpoint-action`.
fn without_checkpoint(arguments: &[Text]) -> Vec<Text> {
    let is_checkpoint = |word: &Text| word.starts_with("--checkpoint=") || word == "--checkpoint";
    arguments.iter().filter(|word| !is_checkpoint(word)).cloned().collect()
}

fn command_after_key(value: &Text) -> Option<Text> {
    let (key, code) = value.masked().split_once(['=', ' '])?;
    COMMAND_KEYS.contains(&key.to_lowercase().as_str()).then(|| value.slice(code))
}
