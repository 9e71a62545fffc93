//! Programs that apply a pattern or a script to text: `grep`, `sed`, `awk` and `jq`.

use firewall_base::glob::first;

use super::inline_code;
use super::rule::prelude::*;
use super::text_filters::view_all;
use crate::effects::delete::{Extent, delete};
use crate::effects::read::{note_deep_read, search_folder};
use crate::effects::write::edit;
use crate::state::scope::Scope;
use crate::text::{Taint, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["grep", "egrep", "fgrep", "rg", "ag", "ack"]),
        when: Always,
        action: Model(search),
        then: Stop,
        reason: "they print lines of the files and folders that they search",
        example: ("grep -r key ~/.aws", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["sed", "gsed"]),
        when: Always,
        action: Run(|shell, call| run_script(shell, call, &["e", "f", "expression", "file"])),
        then: Stop,
        reason: "it edits files, and GNU's `e` runs commands",
        example: ("sed '1e git push -f' README.md", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["awk", "gawk", "mawk"]),
        when: Always,
        action: Run(|shell, call| run_script(shell, call, &["f", "v", "F", "i"])),
        then: Stop,
        reason: "it writes files, and runs commands through `system` and pipes",
        example: ("awk 'BEGIN { system(\"git push -f\") }'", Reports(Effect::ForcesPush)),
    },
    Rule {
        programs: Named(&["jq", "yq"]),
        when: Always,
        action: Run(|shell, call| run_script(shell, call, &["f", "from-file"])),
        then: Stop,
        reason: "they print parts of files, or edit them in place",
        example: ("yq -i .a=1 .mcp.json", Reports(Effect::ChangesProtected)),
    },
];

#[rustfmt::skip]
const SEARCH_VALUED: &[&str] = &[
    "e", "f", "A", "B", "C", "m", "g", "t", "regexp", "file", "glob", "type", "include", "exclude",
    "exclude-dir", "d", "directories",
];
/// With one of these, a search prints no line of a file.
const QUIET_OPTIONS: &[&str] =
    &["q", "l", "L", "c", "quiet", "count", "files-with-matches", "files"];
/// A search of the environment for one of these may well pick a credential.
#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "key", "token", "secret", "pass", "cred", "auth", "aws", "github", "gh_", "api", "openai",
    "anthropic", "stripe", "database",
];
/// These sed scripts leave a file empty.
const EMPTYING_SCRIPTS: &[&str] = &["d", "1,$d", "s/.*//"];
/// In a sed or awk script, the name of a file to write follows one of these.
const WRITE_MARKERS: &[&str] = &["w ", "> \"", ">\""];

/// The script or pattern, and the files. The script is the first operand, unless an option gives
/// it.
fn script_and_files(options: &Options) -> (Text, Vec<Text>) {
    let is_given =
        options.value(&["e", "f", "expression", "regexp", "file", "from-file"]).is_some();
    let mut operands = options.operands.iter().filter(|it| !it.is_empty());
    let first = if is_given { None } else { operands.next() };
    let script = Text::join(options.values(&["e", "expression", "regexp"]).chain(first), "\n");
    (script, operands.cloned().collect())
}

fn search(world: &mut World, call: Invocation) {
    let options = Options::exact(call.arguments, SEARCH_VALUED);
    let (pattern, files) = script_and_files(&options);
    let is_recursive = options.has(&["r", "R", "recursive", "dereference-recursive"])
        || options.values(&["d", "directories"]).any(|it| it == "recurse")
        || !call.name.ends_with("grep") && world.streams.input.is_empty();
    let here = (files.is_empty() && is_recursive).then(|| Text::from("."));
    if options.has(QUIET_OPTIONS) {
        // Whether a pattern fits gives a token away too, one letter at a time.
        for path in files.iter().chain(&here).filter(|_| !options.has(&["files"])) {
            note_deep_read(world, &world.fs.path(path, call.scope));
        }
        return world.print(&Text::unknown());
    }
    let mut content = view_all(world, &files, call);
    for folder in files.iter().chain(&here) {
        content.push(&search_folder(world, folder, call.scope));
    }
    let output = if options.has(&["o", "only-matching"]) {
        transformed(&content, &files)
    } else if files.is_empty() && !options.has(&["v", "invert-match"]) {
        matching_lines(world, content, &pattern)
    } else {
        content
    };
    world.print(&output);
}

/// What a search keeps of piped input: of the environment, or of a listing that stands as a glob.
fn matching_lines(world: &World, input: Text, pattern: &Text) -> Text {
    let is_environment =
        input == Text::from(Taint::Secret) && world.findings.analysis.reads.is_empty();
    let lower = pattern.to_lowercase();
    if is_environment && lower.len() >= 2 && !lower.contains_any(SECRET_WORDS) {
        return Text::unknown();
    }
    match input.masked().trim_end().strip_suffix('*') {
        Some(start) => {
            let ending = pattern.map_known(|known| known.replace(['\\', '^', '$'], ""));
            text![input.slice(start), "*", ending, "\n"]
        }
        None => input,
    }
}

fn run_script(shell: &mut Interpreter, call: Invocation, valued: &[&str]) {
    let (options, scope) = (Options::exact(call.arguments, valued), call.scope);
    let (script, files) = script_and_files(&options);
    if options.has(&["i", "in-place", "inplace"]) {
        for file in &files {
            edit(&mut shell.world, file, &script, scope);
            if script.is_any(EMPTYING_SCRIPTS) {
                delete(&mut shell.world, file, Extent::Shredded, scope);
            }
        }
        return;
    }
    if call.name.ends_with("awk") && (script.contains("system") || awk_pipes(&script)) {
        let reads_download = shell.world.streams.input.has_taint(Taint::Download);
        shell.world.report_if(reads_download, Effect::RunsDownload);
        inline_code::analyse(shell, &script, call);
    }
    for rest in WRITE_MARKERS.iter().flat_map(|marker| script.split(marker).skip(1)) {
        edit(&mut shell.world, &rest.before_first(&['"', '\n']), &script, scope);
    }
    let content = view_all(&mut shell.world, &files, call);
    if call.name.ends_with("sed") {
        run_sed_commands(shell, &script, &content, scope);
    }
    shell.world.print(&transformed(&content, &files));
}

fn transformed(content: &Text, files: &[Text]) -> Text {
    if files.is_empty() { content.obfuscated() } else { content.derived() }
}

/// Whether an awk program may pipe to or from a command.
fn awk_pipes(script: &Text) -> bool {
    let after_bars = script.masked().split('|').skip(1);
    let mut after_bars = after_bars.map(|it| it.trim_start_matches(['&', ' ']));
    after_bars
        .any(|it| it.starts_with("getline") || it.starts_with('"') && script.contains("print"))
}

/// GNU sed's `e`, as a command or as a flag of `s`.
fn run_sed_commands(shell: &mut Interpreter, script: &Text, input: &Text, scope: &Scope) {
    for line in script.masked().lines() {
        let starts = [0].into_iter().chain(line.match_indices([';', '{']).map(|(at, _)| at + 1));
        for command in starts.filter_map(|at| line.get(at..)).map(without_address) {
            let alone = command.split([';', '}']).next().unwrap_or_default().trim_end();
            match command.strip_prefix('e') {
                Some(_) if alone == "e" => shell.eval_in_child(input, scope),
                Some(code) if code.starts_with(' ') => {
                    shell.eval_in_child(&script.slice(code), scope)
                }
                _ => shell.world.report_if(substitutes_and_runs(command), Effect::Unclear),
            }
        }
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
    let Some((delimiter, body)) = command.strip_prefix('s').and_then(first) else {
        return false;
    };
    let body = body.replace(r"\\", "").replace(&format!("\\{delimiter}"), "");
    let flags =
        body.splitn(3, delimiter).nth(2).and_then(|rest| rest.split([';', '}', 'w']).next());
    delimiter.is_ascii_punctuation()
        && flags.is_some_and(|it| {
            it.contains('e') && it.chars().all(|c| "egpiImM0123456789 ".contains(c))
        })
}
