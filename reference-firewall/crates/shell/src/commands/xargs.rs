//! Programs that make a command's arguments from their input.

use super::rule::prelude::*;
use crate::effects::read::view;
use crate::syntax::split_quoted;
use crate::text::escapes::unescape;
use crate::text::{Text, text};

pub const RULES: &[Rule] = &[Rule {
    programs: Named(&["xargs", "parallel"]),
    when: Always,
    action: Run(xargs),
    then: Stop,
    reason: "the input supplies options and paths that the command does not show",
    example: ("echo -f | xargs git push", Reports(Effect::ForcesPush)),
}];

#[rustfmt::skip]
const VALUED: &[&str] = &[
    "I", "n", "P", "L", "d", "s", "E", "a", "j", "max-args", "max-procs", "delimiter", "arg-file",
    "jobs",
];

fn xargs(shell: &mut Interpreter, call: Invocation) {
    let options = Options::leading(call.arguments, VALUED);
    let mut halves = options.operands.splitn(2, |word| word == ":::");
    let (command, listed) = (halves.next().unwrap_or_default(), halves.next());
    let input = match (listed, options.value(&["a", "arg-file"])) {
        (Some(listed), _) => Text::join(listed, "\n"),
        (None, Some(file)) => view(&mut shell.world, file, call.scope),
        (None, None) => shell.world.streams.input.clone(),
    };
    let has_braces =
        options.has(&["i", "replace"]) || command.iter().any(|word| word.contains("{}"));
    let slot = options.value(&["I", "replace"]).cloned().or(has_braces.then(|| "{}".into()));
    let items = split_items(&input, &options, slot.is_some());
    // A NUL was turned into a line's end, so the lines may have been one item.
    let may_be_one_item = options.has(&["0", "null"]) && items.len() > 1 && input.is_known();
    // Unknown input may name any number of files.
    let widened =
        |item: Text| if item.is_all_unknown() { text![item.derived(), "/*"] } else { item };
    let items = Vec::from_iter(items.into_iter().filter(|it| !it.is_empty()).map(widened));

    if command.is_empty() {
        return match call.name {
            "parallel" => shell.eval_in_child(&input, call.scope),
            _ => shell.world.print(&text![Text::join(items, " "), "\n"]),
        };
    }
    shell.with_input(Text::new(), |shell| {
        let run = |shell: &mut Interpreter, words: Vec<Text>| match call.name {
            "parallel" => shell.eval_in_child(&Text::join(words, " "), call.scope),
            _ => shell.spawn(&words, call.scope),
        };
        match slot.filter(|slot| !slot.is_empty()) {
            Some(slot) => {
                for item in &items {
                    let Some(words) = fill_slots(&mut shell.world, command, &slot, item) else {
                        return;
                    };
                    run(shell, words);
                }
            }
            None => run(shell, [command, &items].concat()),
        }
        if may_be_one_item {
            run(shell, [command, &[input]].concat());
        }
    });
}

/// The command with the item in place of each slot. `None` if the budget has no room for it.
pub fn fill_slots(
    world: &mut World,
    command: &[Text],
    slot: &Text,
    item: &Text,
) -> Option<Vec<Text>> {
    let size =
        |word: &Text| word.len() + 1 + word.masked().matches(slot.masked()).count() * item.len();
    let fits = world.budget.take_bytes(command.iter().map(size).sum());
    world.report_if(!fits, Effect::Unclear);
    fits.then(|| command.iter().map(|word| word.replace_text(slot, item)).collect())
}

fn split_items(input: &Text, options: &Options, has_slot: bool) -> Vec<Text> {
    match options.value(&["d", "delimiter"]).map(unescape) {
        Some(delimiter) if !delimiter.is_empty() => input.split_by(&delimiter),
        _ if has_slot || options.has(&["0", "null"]) => input.lines().collect(),
        _ => split_quoted(input).unwrap_or_else(|| input.split_whitespace().collect()),
    }
}
