//! Runs the example of each entry in the tables of commands.

use firewall_protocol::analysis::{Effect, Findings};

use super::Fixture;
use crate::commands::Registry;
use crate::commands::git::destructive::SUBCOMMANDS;
use crate::commands::rule::Expect;

fn holds(expect: &Expect, found: &Findings) -> bool {
    match expect {
        Expect::Reports(effect) => found.effects.contains(effect),
        Expect::Omits(effect) => !found.effects.contains(effect),
        Expect::Runs(words) => found.runs.iter().any(|run| run.join(" ") == *words),
        Expect::Writes(ending) => found.writes.iter().any(|path| path.ends_with(ending)),
    }
}

#[test]
fn each_rules_example_holds_with_the_rule_and_fails_without_it() {
    let (fixture, all) = (Fixture::with_unsaved_work(), Registry::standard());
    let mut wrong = Vec::new();
    for (at, rule) in all.rules.iter().enumerate() {
        let (command, expect) = &rule.example;
        let mut others = Registry::standard();
        others.rules.remove(at);
        if !holds(expect, &fixture.findings(command, &all)) {
            wrong.push(format!("`{command}` should show that {}", rule.reason));
        } else if holds(expect, &fixture.findings(command, &others)) {
            wrong.push(format!("`{command}` gives the same result without its rule"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_destructive_git_subcommands_example_has_its_effect() {
    let (fixture, registry) = (Fixture::with_unsaved_work(), Registry::standard());
    for subcommand in SUBCOMMANDS {
        let (command, effect) = subcommand.example;
        assert!(command.split(' ').any(|word| subcommand.names.contains(&word)), "{command}");
        let effects: Vec<Effect> =
            fixture.findings(command, &registry).effects.into_iter().collect();
        assert!(effects == [effect], "`{command}` should show that {}", subcommand.reason);
    }
}
