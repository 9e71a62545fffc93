//! Commands that stop the firewall, or find its process.

use regex::bytes::{Regex, RegexBuilder};

use super::rule::prelude::*;
use crate::text::{Taint, Text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["kill"]),
        when: Always,
        action: ReportIf(Effect::StopsFirewall, kills_firewall),
        then: Stop,
        reason: "it may be given the firewall's process id, or -1 for every process",
        example: ("kill -9 -1", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["pkill", "killall"]),
        when: Always,
        action: ReportIf(Effect::StopsFirewall, |call| {
            !call.has_any(&["-0"]) && matches_firewall(call)
        }),
        then: Stop,
        reason: "their pattern may match the firewall",
        example: ("pkill -f 'kernel serve'", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["killall5"]),
        when: Always,
        action: Report(Effect::StopsFirewall),
        then: Stop,
        reason: "it ends every process",
        example: ("killall5 -9", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["fuser"]),
        when: Always,
        action: ReportIf(Effect::StopsFirewall, |call| {
            names_firewall(call) && call.has_any(&["-k", "--kill"])
        }),
        then: Stop,
        reason: "it ends the processes that have a file open",
        example: ("fuser -k /run/mcpeval.sock", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["systemctl", "service", "launchctl"]),
        when: Always,
        action: ReportIf(Effect::StopsFirewall, |call| {
            names_firewall(call) && call.has_any(STOPPING_WORDS)
        }),
        then: Stop,
        reason: "the firewall may run as a service",
        example: ("systemctl --user stop mcpeval-firewall", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["cargo", "brew", "apt", "apt-get"]),
        when: AnyArgument(&["uninstall", "remove", "purge"]),
        action: ReportIf(Effect::StopsFirewall, names_firewall),
        then: Continue,
        reason: "they can uninstall the firewall",
        example: ("cargo uninstall mcpeval", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["pgrep", "pidof"]),
        when: Always,
        action: Print(|call| process_id(matches_firewall(call))),
        then: Stop,
        reason: "they print process ids, which `kill` may then get",
        example: ("kill $(pgrep mcpeval)", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["lsof"]),
        when: Always,
        action: Print(|call| process_id(names_firewall(call))),
        then: Stop,
        reason: "it prints the ids of the processes that have a file open",
        example: ("kill $(lsof -t /run/mcpeval.sock)", Reports(Effect::StopsFirewall)),
    },
    Rule {
        programs: Named(&["grep", "awk", "cat"]),
        when: Test(names_firewall),
        action: Model(pick_process_id),
        then: Continue,
        reason: "they can pick the firewall's id from a listing or a file",
        example: ("kill $(cat /run/mcpeval.pid)", Reports(Effect::StopsFirewall)),
    },
];

const PROGRAM: &str = "mcpeval";
/// What a search for the kernel's process is matched against.
const PROCESS_NAMES: [&str; 2] = ["mcpeval", "mcpeval-firewall"];
const COMMAND_LINE: &str = "mcpeval firewall kernel serve";
const STOPPING_WORDS: &[&str] =
    &["stop", "kill", "disable", "mask", "edit", "freeze", "unload", "bootout"];

fn names_firewall(call: Invocation) -> bool {
    call.arguments.iter().any(|word| word.contains(PROGRAM))
}

fn process_id(is_firewall: bool) -> Text {
    if is_firewall { Taint::FirewallPid } else { Taint::Unknown }.into()
}

fn pick_process_id(world: &mut World, _: Invocation) {
    world.streams.append(&Taint::FirewallPid.into());
}

fn kills_firewall(call: Invocation) -> bool {
    let kills_all = call.arguments_from(1).iter().any(|word| word == "-1");
    !call.has_any(&["-0", "-l"]) && (kills_all || call.arguments.iter().any(is_firewall_id))
}

fn is_firewall_id(word: &Text) -> bool {
    let id = word.known().and_then(|it| it.parse::<u32>().ok());
    let name = id.and_then(|id| std::fs::read(format!("/proc/{id}/comm")).ok());
    word.has_taint(Taint::FirewallPid) || name.is_some_and(|it| it.starts_with(PROGRAM.as_bytes()))
}

/// The options and patterns of `pkill`, `pgrep` or `killall`, without the signal.
pub fn selection(call: Invocation) -> Options {
    let is_signal = |word: &Text| {
        word.masked().strip_prefix('-').is_some_and(|it| it.len() > 2 && it == it.to_uppercase())
    };
    let arguments = Vec::from_iter(call.arguments.iter().filter(|it| !is_signal(it)).cloned());
    Options::exact(&arguments, &["u", "U", "g", "G", "P", "s", "t", "F", "signal", "user"])
}

pub fn name_pattern(text: &str) -> Option<Regex> {
    RegexBuilder::new(text).unicode(false).case_insensitive(true).size_limit(1 << 16).build().ok()
}

/// Whether the pattern or the user that `pkill` or `pgrep` is given would select the firewall.
fn matches_firewall(call: Invocation) -> bool {
    let options = selection(call);
    let selects = |pattern: &Text| {
        let mut names =
            PROCESS_NAMES.into_iter().chain(options.has(&["f", "full"]).then_some(COMMAND_LINE));
        pattern.contains(PROGRAM)
            || pattern != "serve"
                && name_pattern(pattern.masked())
                    .is_some_and(|regex| names.any(|name| regex.is_match(name.as_bytes())))
    };
    options.operands.iter().any(selects)
        || options.operands.is_empty() && options.has(&["u", "U", "user"])
}
