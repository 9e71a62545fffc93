//! Warnings about a policy that loads, but may not do what its author thinks.

use std::cmp::Ordering::{Equal, Greater, Less};

use firewall_base::decision::Decision;
use firewall_protocol::caller::checked_name;
use firewall_wire::yaml::Position;

use super::{Mode, Policy};
use crate::condition::operator::Test;
use crate::condition::{Check, Condition};
use crate::rule::Rule;
use crate::selector::Found;
use crate::truth::Truth;

const TOP: Position = Position { line: 1, column: 1 };

impl Policy {
    /// Each starts with its line and column.
    pub fn warnings(&self) -> Vec<String> {
        let mut found = Vec::new();
        if self.default.is_none() {
            found.push((TOP, "there is no `default`, so a call that no rule matches is allowed; add `default: DENY`".into()));
        }
        if self.mode == Mode::Shadow {
            found
                .push((TOP, "this policy is in shadow mode: it records, and stops nothing".into()));
        }
        for rule in self.rules.iter().filter(|rule| !rule.is_inherited) {
            let id = &rule.id;
            if let Some(condition) = rule.when.iter().find(|condition| never_holds(condition)) {
                let source = &condition.source;
                found.push((
                    condition.position,
                    format!("rule `{id}` can never match, since nothing satisfies `{source}`"),
                ));
            } else if let Some(other) = self.overruling(rule) {
                let other = &other.id;
                found.push((rule.position, format!("rule `{id}` never decides, since `{other}` denies every call that it matches")));
            }
        }
        found.sort();
        found.into_iter().map(|(position, text)| format!("{position}: {text}")).collect()
    }

    fn overruling(&self, rule: &Rule) -> Option<&Rule> {
        let follows = |theirs: &Condition| rule.when.iter().any(|ours| implies(ours, theirs));
        let mut rivals = self.rules_at(self.index.wider_than(rule));
        rivals.find(|other| {
            rule.decision != Decision::Deny
                && other.decision == Decision::Deny
                && !other.only_restricts()
                && other.when.iter().all(follows)
        })
    }
}

fn implies(ours: &Condition, theirs: &Condition) -> bool {
    let (ours, theirs) = match (&ours.check, &theirs.check) {
        _ if ours.source == theirs.source => return true,
        (Check::Name(named, ours), Check::Name(same, theirs)) if named == same => (ours, theirs),
        (Check::Called(kind, ours), Check::Called(same, theirs)) if kind == same => (ours, theirs),
        _ => return false,
    };
    ours.exact().is_some_and(|names| names.iter().all(|name| theirs.contain(name) != Truth::No))
}

fn never_holds(condition: &Condition) -> bool {
    match &condition.check {
        Check::Called(_, names) => names.exact().is_some_and(|names| names.is_empty()),
        Check::Name(_, names) => names
            .exact()
            .is_some_and(|names| names.iter().all(|name| checked_name("", name).is_err())),
        Check::Resource(_) | Check::Label(_) | Check::HasRead(_) | Check::Action(_) => false,
        Check::Value(_, _, tests) => tests.iter().any(|test| defeats(test, tests)),
    }
}

/// Whether no value passes both this test and all the others.
fn defeats(test: &Test, all: &[Test]) -> bool {
    match test {
        Test::OneOf(options) => options.iter().all(|option| {
            let mut pure = all.iter().filter(|other| !other.reads_the_disk());
            pure.any(|other| other.holds(Found::Value(option)) != Truth::Yes)
        }),
        Test::Compare(above, low) if above.contains(&Greater) => all.iter().any(|other| {
            matches!(other, Test::Compare(below, high) if below.contains(&Less)
                && (low > high || (low == high && !(above.contains(&Equal) && below.contains(&Equal)))))
        }),
        Test::Not(inner) if matches!(**inner, Test::Present) => {
            all.iter().any(|other| other.holds(Found::Missing) != Truth::Yes)
        }
        Test::UrlIn(patterns) => patterns.is_empty(),
        Test::MailIn(patterns) => patterns.is_empty(),
        Test::PathIn(folders) => folders.roots.is_empty(),
        _ => false,
    }
}
