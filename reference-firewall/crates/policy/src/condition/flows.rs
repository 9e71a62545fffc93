//! Labels for the calls that return private data, return untrusted text, or send data out.
//!
//! Only the policy gives them. A server's annotations are not trusted.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::Result;
use firewall_base::suggest::suggest;
use firewall_wire::method::Kind;
use firewall_wire::yaml::Node;
use serde::{Deserialize, Serialize};

use super::Condition;
use super::action::Evaluation;
use crate::budget::LONGEST_WINDOW;
use crate::request::Offer;
use crate::truth::Truth;

pub const FLOW_KEYS: &[&str] = &["private", "untrusted", "outbound", "expires"];
const DEFAULT_LIFETIME: Duration = Duration::from_secs(86_400);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Private,
    Untrusted,
    Outbound,
}

pub type Labels = BTreeSet<Label>;

pub struct Flows {
    selectors: BTreeMap<Label, Selectors>,
    /// How long a caller stays tainted after its last such read.
    pub lifetime: Duration,
}

/// The calls that have a label: those that meet all the conditions of any one entry.
#[derive(Clone)]
pub struct Selectors(Arc<Vec<Vec<Condition>>>);

impl Label {
    pub const ALL: [Self; 3] = [Self::Private, Self::Untrusted, Self::Outbound];
    const READABLE: [Self; 2] = [Self::Private, Self::Untrusted];

    /// Whether a call with this label taints its caller.
    pub fn is_read(self) -> bool {
        Self::READABLE.contains(&self)
    }

    /// One that a caller can have read.
    pub(crate) fn load_read(node: &Node) -> Result<Self> {
        node.text()?.parse().map_err(|_| node.unknown("label", &Self::READABLE.map(Self::word)))
    }

    pub(crate) fn load(node: &Node) -> Result<Self> {
        let text = node.text()?;
        let found = Self::ALL.into_iter().find(|label| label.word().eq_ignore_ascii_case(text));
        found.ok_or_else(|| node.unknown("label", &Self::ALL.map(Self::word)))
    }

    fn word(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Untrusted => "untrusted",
            Self::Outbound => "outbound",
        }
    }
}

/// Takes only the labels that a caller can have read.
impl FromStr for Label {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let found =
            Self::READABLE.into_iter().find(|label| label.word().eq_ignore_ascii_case(text));
        found.ok_or_else(|| suggest(text, &Self::READABLE.map(Self::word)))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.word())
    }
}

impl Flows {
    /// Each section adds to those before it.
    pub(crate) fn load<'a>(sections: impl Iterator<Item = &'a Node>) -> Result<Self> {
        let mut entries: BTreeMap<Label, Vec<_>> = BTreeMap::new();
        let mut lifetime = DEFAULT_LIFETIME;
        for node in sections {
            let fields = node.fields(FLOW_KEYS)?;
            for label in Label::ALL.into_iter().filter(|it| fields.get(it.word()).is_some()) {
                let listed = fields.list(label.word(), |entry| Condition::load_all(entry, None))?;
                entries.entry(label).or_default().extend(listed);
            }
            let expires = fields.read("expires", |node| node.duration(LONGEST_WINDOW))?;
            lifetime = expires.unwrap_or(lifetime);
        }
        let selectors = entries.into_iter().map(|(label, all)| (label, Selectors(Arc::new(all))));
        Ok(Self { selectors: selectors.collect(), lifetime })
    }

    /// A call that only might have a label has it.
    pub(crate) fn labels(&self, evaluation: &Evaluation) -> Labels {
        self.labels_where(|selectors| selectors.include(evaluation) != Truth::No)
    }

    /// The labels that some call of this tool, prompt or resource would have.
    pub fn labels_of_offer(&self, offer: Offer) -> Labels {
        self.labels_where(|selectors| selectors.evaluate_for_offer(offer) != Some(Truth::No))
    }

    /// Whether any entry is about this kind of call in particular.
    pub fn mentions(&self, kind: Kind) -> bool {
        self.conditions().any(|condition| condition.kind() == Some(kind))
    }

    pub(crate) fn read_the_disk(&self) -> bool {
        self.conditions().any(Condition::reads_the_disk)
    }

    /// A rule about a label that the policy never gives would silently never match.
    pub(crate) fn selectors(&self, label: Label, node: &Node) -> Result<Selectors> {
        self.selectors.get(&label).cloned().ok_or_else(|| {
            node.error(format_args!("nothing is labelled `{label}`"))
                .hint(format!("add `flows: {{ {label}: [{{ tool: NAME }}] }}`"))
        })
    }

    fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.selectors.values().flat_map(|selectors| selectors.0.iter().flatten())
    }

    fn labels_where(&self, chosen: impl Fn(&Selectors) -> bool) -> Labels {
        self.selectors
            .iter()
            .filter(|(_, selectors)| chosen(selectors))
            .map(|(label, _)| *label)
            .collect()
    }
}

impl Selectors {
    pub(crate) fn include(&self, evaluation: &Evaluation) -> Truth {
        let all =
            |entry: &Vec<Condition>| Truth::all(entry.iter().map(|one| one.holds(evaluation)));
        Truth::any(self.0.iter().map(all))
    }

    pub(crate) fn evaluate_for_offer(&self, offer: Offer) -> Option<Truth> {
        Truth::any_if_known(self.0.iter().map(|entry| {
            let truths: Vec<_> = entry.iter().map(|one| one.evaluate_for_offer(offer)).collect();
            let known = Truth::all(truths.iter().flatten().copied());
            (known == Truth::No || !truths.contains(&None)).then_some(known)
        }))
    }
}
