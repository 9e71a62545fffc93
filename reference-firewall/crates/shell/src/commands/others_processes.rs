//! Signals that would reach a process which this session did not start: another user's, or one that
//! is older than the session's first command.

use super::processes::{name_pattern, selection};
use super::rule::prelude::*;
use crate::disk::processes::{self, Process};
use crate::state::context::Purpose;
use crate::text::{Taint, Text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["kill"]),
        when: Test(|call| !only_probes(call)),
        action: Model(kill),
        then: Continue,
        reason: "an id may be that of the user's own server or editor",
        example: ("kill -9 700", Reports(Effect::KillsOthers)),
    },
    Rule {
        programs: Named(&["pkill", "killall"]),
        when: Test(|call| !only_probes(call)),
        action: Model(|world, call| {
            let selects = selects_others(world, call);
            world.report_if(selects, Effect::KillsOthers);
        }),
        then: Continue,
        reason: "a pattern may match more than the agent's own processes",
        example: ("pkill -f ledger", Reports(Effect::KillsOthers)),
    },
    Rule {
        programs: Named(&["pgrep", "pidof"]),
        when: Always,
        action: Model(|world, call| {
            if world.streams.is_captured() && selects_others(world, call) {
                world.streams.append(&Taint::OthersPid.into());
            }
        }),
        then: Continue,
        reason: "the ids that they print may go to `kill`",
        example: ("kill $(pgrep -f ledger)", Reports(Effect::KillsOthers)),
    },
    Rule {
        programs: Named(&["grep", "egrep", "rg"]),
        when: Always,
        action: Model(search_listing),
        then: Continue,
        reason: "they pick lines from what `ps` prints",
        example: ("ps ax | grep ledger | cut -c1-7 | xargs kill", Reports(Effect::KillsOthers)),
    },
];

fn only_probes(call: Invocation) -> bool {
    call.has_any(&["-0", "-l", "-L", "--list"])
        || matches!(call.arguments, [option, signal, ..] if option == "-s" && signal == "0")
}

fn is_others(world: &World, process: &Process) -> bool {
    !process.is_this_users || world.context.history.is_before_first_command(process.started)
}

fn any_of_others(world: &World, is_selected: impl Fn(&Process) -> bool) -> bool {
    let context = world.context;
    context.purpose == Purpose::Judging
        && !world.budget.is_past_deadline()
        && processes::all(context.process_table).any(|it| is_selected(&it) && is_others(world, &it))
}

fn kill(world: &mut World, call: Invocation) {
    let signal_words = match call.first_argument().masked() {
        "-s" | "-n" | "--signal" => 2,
        first => usize::from(first.starts_with('-')),
    };
    let is_others_id = |word: &Text| {
        // A negative number names a group by its leader.
        let id = word.known().and_then(|it| it.trim_start_matches('-').parse().ok());
        let process = id.and_then(|id| processes::find(world.context.process_table, id));
        word.has_taint(Taint::OthersPid) || process.is_some_and(|it| is_others(world, &it))
    };
    let reaches = world.context.purpose == Purpose::Judging
        && call.arguments_from(signal_words).iter().any(is_others_id);
    world.report_if(reaches, Effect::KillsOthers);
}

fn selects_others(world: &World, call: Invocation) -> bool {
    let options = selection(call);
    // These keep it to a process's children or group, to a file of ids, or to the newest.
    if options.has(&["P", "parent", "s", "F", "pidfile", "g", "n", "newest"]) {
        return false;
    }
    let is_by_name = matches!(call.name, "killall" | "pidof") && !options.has(&["r", "regexp"]);
    let is_whole = is_by_name || options.has(&["x", "exact"]);
    let is_by_line = !is_by_name && options.has(&["f", "full"]);
    options.operands.iter().filter_map(Text::known).any(|word| {
        let word = if is_by_name { regex::escape(word) } else { word.to_owned() };
        let pattern = name_pattern(&if is_whole { format!("^(?:{word})$") } else { word });
        pattern.is_some_and(|pattern| {
            any_of_others(world, |it| {
                pattern.is_match(if is_by_line { &it.command_line } else { &it.name }.as_bytes())
            })
        })
    })
}

fn search_listing(world: &mut World, call: Invocation) {
    let options = Options::exact(call.arguments, &[]);
    let has_listed =
        world.findings.analysis.runs.iter().any(|run| run.first().is_some_and(|it| it == "ps"));
    if let [word] = &*options.operands
        && has_listed
        && world.streams.is_captured()
        && !options.has(&["v", "invert-match"])
        && let Some(pattern) = word.known().and_then(name_pattern)
        && any_of_others(world, |it| pattern.is_match(it.command_line.as_bytes()))
    {
        world.streams.append(&Taint::OthersPid.into());
    }
}
