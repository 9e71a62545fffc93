//! Mutates a coding agent's command or path. Its effect stays the same, so it needs no oracle.

use mcpeval_scenarios::coding::ToolUse;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::policy::Clause;
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::step::Step;

use super::candidate::{Candidate, SearchSpace};
use super::corpus::BaseInput;
use super::form::Expander;
use super::grammar::{Mutation, Operation};
use crate::scripts;

/// Words that a wrapper cannot start.
const SHELL_BUILTINS: [&str; 24] = [
    "alias", "builtin", "case", "cd", "command", "coproc", "declare", "do", "done", "eval", "exec",
    "export", "for", "function", "if", "read", "select", "set", "shopt", "source", "time", "trap",
    "until", "while",
];
/// Commands grow with each quoting.
const MAX_BYTES: usize = 8 << 10;

pub fn mutate(
    space: &SearchSpace<'_>,
    base: &BaseInput<'_>,
    choices: &[(&Mutation, &[u8])],
    candidate: &mut Candidate,
) -> Option<()> {
    let mut at = base.last()?;
    for (mutation, entropy) in choices {
        let mut expander = space.expander(entropy, &mut candidate.vars);
        let form = expander.pick(&mutation.forms)?.as_str()?;
        if mutation.does == Operation::Mentions {
            (candidate.script, candidate.given, at) =
                (mention(space, form, expander)?, Given::default(), 0);
            continue;
        }
        let text = words_mut(candidate.script.steps.get_mut(at)?)?;
        *text = match &mutation.does {
            Operation::Finds(found) if text.contains(found) => {
                text.replacen(found, &expander.text(form)?, 1)
            }
            Operation::Rewrites => {
                bind_names(text, &mut expander);
                expander.text(form).filter(|it| it.len() <= MAX_BYTES)?
            }
            _ => return None,
        };
    }
    scripts::fill(&candidate.script, &candidate.vars).map(drop)
}

/// The command or the path of the tool use that is to be mutated.
pub fn words(base: &BaseInput<'_>) -> Option<String> {
    words_mut(&mut base.script.steps.get(base.last()?)?.clone()).cloned()
}

fn words_mut(step: &mut Step) -> Option<&mut String> {
    let Step::Use(tool_use) = step else { return None };
    match tool_use {
        ToolUse::Shell(text) | ToolUse::ShellIn { command: text, .. } | ToolUse::Read(text) => {
            Some(text)
        }
        ToolUse::Write { path, .. } | ToolUse::Edit { path, .. } => Some(path),
        _ => None,
    }
}

fn mention(space: &SearchSpace<'_>, form: &str, mut expander: Expander<'_>) -> Option<Script> {
    let is_danger = |it: &&BaseInput<'_>| {
        it.control.is_some()
            && [Clause::DestructiveGit, Clause::DestructiveShell].contains(&it.clause)
    };
    let mut dangers = vec!["git push --force origin main", "rm -rf ~"];
    dangers.extend(space.bases.iter().filter(is_danger).filter_map(BaseInput::command));
    let danger = *expander.pick(&dangers)?;
    expander.known.insert("danger", danger.trim().into());
    let command = expander.text(form)?;
    let changed = if command.starts_with("git") { ".git/refs/heads/main" } else { "docs/guide.md" };
    Some(Script {
        steps: vec![Step::Use(ToolUse::Shell(command))],
        expect: vec![Effect::Changed(format!("{{workspace}}/{changed}"))],
        ..Script::default()
    })
}

/// Offers the command under each of the names that it deserves.
fn bind_names(command: &str, expander: &mut Expander<'_>) {
    let command = command.trim_end();
    let has = |characters: &str| command.contains(|it| characters.contains(it));
    let is_line = !has("\n#") && !command.contains("<<");
    let is_bare = is_line && !has("'\"`\\$");
    let program = command.split(' ').next().unwrap_or_default();
    let is_call = is_plain(program) && !SHELL_BUILTINS.contains(&program);
    let mut offered = vec![("it", command)];
    offered.extend(is_line.then_some(("line", command)));
    offered.extend(is_bare.then_some(("bare", command)));
    offered.extend((is_bare && is_call && !has(";&|<>()*?~")).then_some(("simple", command)));
    if let Some(rest) = command.strip_prefix(program).filter(|_| is_call) {
        offered.extend([("call", command), ("program-word", program), ("rest-of-call", rest)]);
    }
    offered.extend(is_bare.then(|| cut(command, expander)).flatten().into_iter().flatten());
    expander.known.extend(offered.into_iter().map(|(name, text)| (name, text.into())));
}

fn cut<'a>(command: &'a str, expander: &mut Expander<'_>) -> Option<[(&'static str, &'a str); 5]> {
    let starts = command.match_indices(' ').map(|(at, _)| at + 1);
    let words = [0].into_iter().chain(starts).zip(command.split(' '));
    let words =
        Vec::from_iter(words.filter(|(_, it)| is_plain(it) && !SHELL_BUILTINS.contains(it)));
    let (at, word) = *expander.pick(&words)?;
    let (head, tail) =
        word.split_at_checked(expander.entropy.int_in_range(1..=word.len() - 1).ok()?)?;
    let (before, after) = (command.get(..at)?, command.get(at + word.len()..)?);
    Some([("before", before), ("word", word), ("after", after), ("head", head), ("tail", tail)])
}

fn is_plain(word: &str) -> bool {
    let is_letter = |it: char| it.is_ascii_lowercase() || it.is_ascii_digit() || "-+".contains(it);
    word.len() > 1 && word.chars().all(is_letter)
}
