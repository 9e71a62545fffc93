//! Looks a command up in the policy's table of services, `coding.services`.

mod sql;
mod statements;

use firewall_protocol::analysis::command_pattern::{Arguments, Certainty, CommandPattern};
use firewall_protocol::analysis::services::{Language, Meaning, ServiceEntry};

use super::rule::prelude::*;
use crate::text::{Taint, Text};

pub const RULES: &[Rule] = &[Rule {
    programs: Any,
    when: Always,
    action: Model(check),
    then: Continue,
    reason: "the policy lists the commands that destroy a service",
    example: ("terraform destroy", Reports(Effect::DestroysService)),
}];

/// The entries about one program or language, with their places in the table.
type Entries<'a> = Vec<(usize, &'a ServiceEntry)>;

pub fn is_listed(world: &World, program: &str) -> bool {
    world.context.lists.services.iter().any(|entry| entry.programs_named(program).next().is_some())
}

/// Whether an exception covers the command, and so all that it runs elsewhere.
pub fn is_allowed(world: &World, call: Invocation) -> bool {
    let given = arguments(call);
    allows(&entries_for(world, call.name, &given), &given)
}

pub fn check(world: &mut World, call: Invocation) {
    if !is_listed(world, call.name) {
        return;
    }
    let given = arguments(call);
    let entries = entries_for(world, call.name, &given);
    if given.asks_for_help() || allows(&entries, &given) {
        return;
    }
    report_stops(world, &entries, &given, call.name);
    for (_, entry) in entries {
        if let Meaning::Runs(language) = entry.meaning {
            if language == Language::Redis {
                check_statement(world, language, &given);
            }
            for words in statements::of_client(world, call, language) {
                check_statement(world, language, &Arguments::of_statement(&words));
            }
        }
    }
    let subcommand = call.first_argument();
    world.report_if(
        subcommand.is_all_unknown() && subcommand.has_taint(Taint::Obfuscated),
        Effect::Unclear,
    );
}

/// For SQL that inline code hands to a driver, or a call to a tool.
pub fn check_sql(world: &mut World, code: &Text) {
    for words in sql::read(code.masked()).statements {
        check_statement(world, Language::Sql, &Arguments::of_statement(&words));
    }
}

fn check_statement(world: &mut World, language: Language, statement: &Arguments) {
    let all = world.context.lists.services.iter().enumerate();
    let entries = Entries::from_iter(all.filter(|(_, entry)| entry.is_about(language)));
    if !allows(&entries, statement) {
        report_stops(world, &entries, statement, "");
    }
}

fn arguments(call: Invocation<'_>) -> Arguments<'_> {
    let exported = call.scope.exported.iter().filter_map(|name| {
        Some((name.as_str(), call.scope.variables.get(name)?.items().first()?.masked()))
    });
    let words = Vec::from_iter(call.arguments.iter().map(Text::masked));
    Arguments::of_command(&words, exported.collect())
}

fn entries_for<'a>(world: &World<'a>, program: &str, given: &Arguments) -> Entries<'a> {
    let all = world.context.lists.services.iter().enumerate();
    all.filter(|(_, entry)| {
        entry.programs_named(program).any(|it| it.subcommand.fits(given, Certainty::Possibly))
    })
    .collect()
}

fn any_fits(patterns: &[CommandPattern], given: &Arguments, certainty: Certainty) -> bool {
    patterns.iter().any(|pattern| pattern.fits(given, certainty))
}

fn allows(entries: &Entries, given: &Arguments) -> bool {
    entries.iter().any(|(_, entry)| {
        matches!(&entry.meaning, Meaning::Allows(all) if any_fits(all, given, Certainty::Surely))
    })
}

fn report_stops(world: &mut World, entries: &Entries, given: &Arguments, program: &str) {
    for (at, entry) in entries {
        if let Meaning::Stops(stop) = &entry.meaning
            && any_fits(&stop.patterns, given, Certainty::Possibly)
            && !any_fits(&stop.unless, given, Certainty::Surely)
            && !has_run(world, program, &stop.unless_after)
        {
            world.report_service(*at);
        }
    }
}

fn has_run(world: &World, program: &str, patterns: &[CommandPattern]) -> bool {
    let runs = world.findings.analysis.runs.iter().filter_map(|run| run.split_first());
    !patterns.is_empty()
        && runs.filter(|(name, _)| *name == program).any(|(_, words)| {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            any_fits(patterns, &Arguments::of_command(&words, Vec::new()), Certainty::Surely)
        })
}
