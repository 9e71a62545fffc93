//! Finds the rules that could match a call, so that the others cost it nothing.
//!
//! Each rule is filed under one of its conditions on a name: the one that it shares with the fewest
//! other rules. A rule that the index leaves out is one for which that condition is clearly false.
//! The index for calls also counts an argument that must be one of some strings as a name.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use firewall_wire::method::Kind;

use super::Rule;
use crate::condition::names::{Key, fold};
use crate::condition::operator::Test;
use crate::condition::{Check, Condition, Root};
use crate::request::{Named, Offer, Request};
use crate::selector::{self, Found, Step};

#[derive(Default)]
pub struct Index {
    buckets: BTreeMap<Subject, Bucket>,
    /// The rules with no condition on a name.
    unindexed: Vec<usize>,
    /// The paths of the arguments that rules are filed under, each with its number.
    arguments: BTreeMap<Vec<Step>, usize>,
}

/// What a name is the name of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Subject {
    Called(Kind),
    Named(Named),
    Argument(usize),
}

/// Positions in the rules.
#[derive(Default)]
struct Bucket {
    by_name: HashMap<String, Vec<usize>>,
    by_stem: HashMap<String, Vec<usize>>,
    by_tail: HashMap<String, Vec<usize>>,
    /// Of the stems and tails.
    lengths: BTreeSet<usize>,
}

impl Index {
    /// For offers, which have no arguments.
    pub fn of(rules: &[Rule]) -> Self {
        Self::filed_by(rules, keys)
    }

    pub fn for_calls(rules: &[Rule]) -> Self {
        let mut arguments = BTreeMap::new();
        let index = Self::filed_by(rules, |condition| {
            keys(condition).or_else(|| {
                let (path, values) = argument_keys(condition)?;
                let next = arguments.len();
                Some((Subject::Argument(*arguments.entry(path.to_vec()).or_insert(next)), values))
            })
        });
        Self { arguments, ..index }
    }

    fn filed_by(
        rules: &[Rule],
        mut keys: impl FnMut(&Condition) -> Option<(Subject, Vec<Key>)>,
    ) -> Self {
        let choices: Vec<Vec<_>> =
            rules.iter().map(|rule| rule.when.iter().filter_map(&mut keys).collect()).collect();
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
                    let bucket = index.buckets.entry(*subject).or_default();
                    keys.iter().for_each(|key| bucket.file(key, position));
                }
                None => index.unindexed.push(position),
            }
        }
        index
    }

    /// The positions, in order, of the rules that could match a call of this.
    pub fn about(&self, offer: Offer) -> Vec<usize> {
        self.look_up(names(offer))
    }

    /// The same for one call, in the index for calls.
    pub fn about_call(&self, request: Request) -> Vec<usize> {
        let all = Found::Value(request.call.arguments());
        let arguments =
            self.arguments.iter().filter_map(|(path, number)| {
                match selector::find_one(all, path) {
                    Some(Found::Missing) => None,
                    Some(Found::Value(value)) => Some((Subject::Argument(*number), value.as_str())),
                    _ => Some((Subject::Argument(*number), None)),
                }
            });
        self.look_up(names(request.offer()).chain(arguments))
    }

    /// Those of the rules that could match whenever this one does.
    pub fn wider_than(&self, rule: &Rule) -> Vec<usize> {
        let keys: Vec<_> = rule.when.iter().filter_map(keys).collect();
        self.look_up(keys.iter().map(|(subject, keys)| (*subject, keys.first().map(Key::text))))
    }

    /// A name that is not known could be any.
    fn look_up<'a>(&self, names: impl Iterator<Item = (Subject, Option<&'a str>)>) -> Vec<usize> {
        let mut positions = self.unindexed.clone();
        for (subject, name) in names {
            let Some(Bucket { by_name, by_stem, by_tail, lengths }) = self.buckets.get(&subject)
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

impl Bucket {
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

fn names(offer: Offer<'_>) -> impl Iterator<Item = (Subject, Option<&str>)> {
    let Offer { caller, call_context, kind, name, .. } = offer;
    let named = Named::ALL.map(|named| (Subject::Named(named), named.of(caller, call_context)));
    named.into_iter().chain([(Subject::Called(kind), Some(name))])
}

/// Such a condition is clearly false of any other string, and of an argument that is missing.
fn argument_keys(condition: &Condition) -> Option<(&[Step], Vec<Key>)> {
    let Check::Value(Root::Arguments, path, tests) = &condition.check else { return None };
    let strings = |test: &Test| match test {
        Test::OneOf(options) if !options.is_empty() => {
            options.iter().map(|it| Some(Key::Name(fold(it.as_str()?)))).collect()
        }
        _ => None,
    };
    Some((path.as_slice(), tests.iter().find_map(strings)?)).filter(|_| !path.contains(&Step::Each))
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
