//! Finds the rules that could match a call, so that the others cost it nothing.
//!
//! Each rule is filed under one of its conditions on a name: the one that it shares with the fewest
//! other rules. A rule that the index leaves out is one for which that condition is clearly false.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use firewall_wire::method::Kind;

use crate::Rule;
use crate::condition::{Check, Condition, Named};
use crate::names::{Key, fold};
use crate::reach::Offer;

#[derive(Default)]
pub struct Index {
    shelves: BTreeMap<Subject, Shelf>,
    /// The rules with no condition on a name.
    unfiled: Vec<usize>,
}

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Subject {
    Called(Kind),
    Named(Named),
}

/// Positions in the rules.
#[derive(Default)]
struct Shelf {
    by_name: HashMap<String, Vec<usize>>,
    by_stem: HashMap<String, Vec<usize>>,
    by_tail: HashMap<String, Vec<usize>>,
    /// Of the stems and tails.
    lengths: BTreeSet<usize>,
}

impl Index {
    pub fn of(rules: &[Rule]) -> Self {
        let choices: Vec<Vec<_>> =
            rules.iter().map(|rule| rule.when.iter().filter_map(keys).collect()).collect();
        let mut uses: HashMap<_, usize> = HashMap::new();
        for (subject, keys) in choices.iter().flatten() {
            keys.iter().for_each(|key| *uses.entry((*subject, key)).or_default() += 1);
        }
        let crowding = |(subject, keys): &&(Subject, Vec<Key>)| {
            let crowd = |key| (key == &Key::ANY, uses.get(&(*subject, key)));
            (keys.iter().map(crowd).max().map(|(any, uses)| (any, uses.copied())), *subject)
        };
        let mut index = Self::default();
        for (position, choices) in choices.iter().enumerate() {
            match choices.iter().min_by_key(crowding) {
                Some((subject, keys)) => {
                    let shelf = index.shelves.entry(*subject).or_default();
                    keys.iter().for_each(|key| shelf.file(key, position));
                }
                None => index.unfiled.push(position),
            }
        }
        index
    }

    /// The positions, in order, of the rules that could match a call of this.
    pub fn about(&self, Offer { caller, setting, kind, name, .. }: Offer) -> Vec<usize> {
        let named = Named::ALL.map(|named| (Subject::Named(named), named.of(caller, setting)));
        self.look_up(named.into_iter().chain([(Subject::Called(kind), Some(name))]))
    }

    /// Those of the rules that could match whenever this one does.
    pub fn wider_than(&self, rule: &Rule) -> Vec<usize> {
        let keys: Vec<_> = rule.when.iter().filter_map(keys).collect();
        self.look_up(keys.iter().map(|(subject, keys)| (*subject, keys.first().map(Key::text))))
    }

    /// A name that is not known could be any.
    fn look_up<'a>(&self, names: impl Iterator<Item = (Subject, Option<&'a str>)>) -> Vec<usize> {
        let mut positions = self.unfiled.clone();
        for (subject, name) in names {
            let Some(Shelf { by_name, by_stem, by_tail, lengths }) = self.shelves.get(&subject)
            else {
                continue;
            };
            let Some(name) = name.map(fold) else {
                positions.extend(
                    [by_name, by_stem, by_tail].into_iter().flat_map(HashMap::values).flatten(),
                );
                continue;
            };
            positions.extend(by_name.get(&name).into_iter().flatten());
            for &length in lengths.range(..=name.len()) {
                let stem = name.get(..length).and_then(|stem| by_stem.get(stem));
                let tail = name.get(name.len() - length..).and_then(|tail| by_tail.get(tail));
                positions.extend(stem.into_iter().chain(tail).flatten());
            }
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

impl Shelf {
    fn file(&mut self, key: &Key, position: usize) {
        let filed = match key {
            Key::Name(_) => &mut self.by_name,
            Key::Stem(_) => &mut self.by_stem,
            Key::Tail(_) => &mut self.by_tail,
        };
        if !matches!(key, Key::Name(_)) {
            self.lengths.insert(key.text().len());
        }
        filed.entry(key.text().to_owned()).or_default().push(position);
    }
}

fn keys(condition: &Condition) -> Option<(Subject, Vec<Key>)> {
    match &condition.check {
        Check::Called(kind, names) => Some((Subject::Called(*kind), names.keys())),
        Check::Name(named, names) => Some((Subject::Named(*named), names.keys())),
        // A URI has many readings, which need not start alike.
        Check::Resource(_) => Some((Subject::Called(Kind::Resource), vec![Key::ANY])),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use firewall_protocol::call_context::CallContext;
    use firewall_protocol::caller::Caller;
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;
    use crate::Policy;
    use crate::condition::Truth;

    const PATTERNS: &[&str] = &[
        "ks",
        "KS",
        "k*",
        "K*",
        "ks*",
        "k?",
        "*s",
        "*KS",
        "*Σx",
        "*ß",
        "*",
        "k[a-z]",
        "{ks,x}",
        "k\\s*",
        "k/**",
        "ß*",
        "kΣ*",
        "\u{212a}s*",
        "x",
    ];
    const NAMES: &[&str] = &["ks", "Ks", "k", "ksx", "x", "ss", "\u{212a}ſ", "kΣx", "k/a", "ßx"];
    const PLAIN_NAMES: &[&str] = &["ks", "Ks", "k", "ksx", "x"];

    fn conditions() -> impl Strategy<Value = String> {
        let list = || subsequence(PATTERNS, 1..3).prop_map(|names| names.join("', '"));
        let called = (select(&["tool", "tool", "prompt", "resource", "agent"][..]), list());
        let named = (select(&["server", "tenant", "environment"][..]), list());
        (prop::option::of(called), prop::option::of(named)).prop_map(|(called, named)| {
            let both = called.into_iter().chain(named);
            both.map(|(key, names)| format!("{key}: ['{names}']")).collect::<Vec<_>>().join(", ")
        })
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(200))]

        #[test]
        fn a_rule_that_is_left_out_clearly_does_not_match(
            rules in prop::collection::vec(conditions(), 1..8),
            [agent, tenant, environment] in [select(PLAIN_NAMES), select(PLAIN_NAMES), select(PLAIN_NAMES)],
            server in prop::option::of(select(PLAIN_NAMES)),
        ) {
            let line = |(id, when)| format!("- {{id: r{id}, when: {{{when}}}, decision: DENY}}\n");
            let rules: String = rules.into_iter().enumerate().map(line).collect();
            let policy = Policy::parse(&format!("rules:\n{rules}")).unwrap();
            let caller = &Caller::new(agent, tenant, environment).unwrap();
            let setting = &CallContext::new(server, &Default::default()).unwrap();
            for (name, kind) in NAMES.iter().flat_map(|name| Kind::ALL.map(|kind| (name, kind))) {
                let offer = Offer { caller, setting, kind, name, is_template: false };
                let found = policy.index.about(offer);
                for (position, rule) in policy.rules.iter().enumerate() {
                    let fails = rule.when.iter().any(|one| one.foresee(offer) == Some(Truth::No));
                    prop_assert!(fails || found.contains(&position), "{} in {}", name, rules);
                }
            }
        }
    }

    #[test]
    fn rules_about_other_names_are_left_out() {
        let when = |n: usize| match n % 3 {
            0 => format!("tool: t{n}, environment: production"),
            1 => format!("tool: ['t{n}.*', '*.t{n}']"),
            _ => format!("tool: pay, tenant: t{n}"),
        };
        let line = |n| format!("- {{id: r{n:02}, when: {{{}}}, decision: DENY}}\n", when(n));
        let rules: String = (0..30).map(line).collect();
        let index = Policy::parse(&format!("rules:\n{rules}")).unwrap().index;
        let caller = &Caller::new("bot", "t8", "production").unwrap();
        let setting = &CallContext::new(None, &Default::default()).unwrap();
        let about = |name| {
            index.about(Offer { caller, setting, kind: Kind::Tool, name, is_template: false })
        };
        assert_eq!([about("t6"), about("T4.get"), about("get.t7")], [[6, 8], [4, 8], [7, 8]]);
    }
}
