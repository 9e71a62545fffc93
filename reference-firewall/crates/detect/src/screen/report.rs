//! The findings of one pass over a document, and the edits for them.

use std::ops::Range;

use firewall_wire::syntax::{Container, Event};
use firewall_wire::{Fault, edit};

use super::text::{self, Scope};
use super::{Action, Finding, Kind, MAX_EDITS, MAX_FINDINGS, Rules};

/// A longer key is not shown in a path.
const MAX_KEY_BYTES: usize = 64;

pub struct Report {
    rules: Rules,
    hits: Vec<Hit>,
    count: usize,
    blocked: bool,
    /// The inside of a string, and what goes there instead.
    edits: Vec<(Range<usize>, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// Where the string begins.
    pub offset: usize,
    pub kind: Kind,
    pub form: &'static str,
}

enum Step {
    Key(Range<usize>),
    /// How many items have begun.
    Items(usize),
}

impl Report {
    pub fn new(rules: Rules) -> Self {
        Self { rules, hits: Vec::new(), count: 0, blocked: false, edits: Vec::new() }
    }

    pub fn blocks(&self) -> bool {
        self.blocked
    }

    pub fn record(&mut self, hit: Hit) {
        self.count += 1;
        if self.count > MAX_EDITS {
            self.overflow(hit.kind, hit.offset);
        } else if self.rules.action(hit.kind) == Action::Block {
            self.block(hit);
        } else {
            self.keep(hit);
        }
    }

    pub fn overflow(&mut self, kind: Kind, offset: usize) {
        if !self.blocked {
            self.block(Hit { offset, kind, form: "too-many" });
        }
    }

    /// Takes over the findings of a document that was inside the string at `offset`.
    pub fn merge_nested(&mut self, inner: Self, offset: usize) {
        self.count += inner.count.saturating_sub(inner.hits.len());
        inner.hits.into_iter().for_each(|hit| self.record(Hit { offset, ..hit }));
        self.blocked |= inner.blocked;
    }

    pub fn replace(&mut self, raw: Range<usize>, text: &[u8]) {
        if !self.blocked {
            self.edits.push((raw, edit::quoted(&String::from_utf8_lossy(text))));
        }
    }

    /// The document with its edits made, if it has any.
    pub fn edited(&self, json: &[u8]) -> Option<Vec<u8>> {
        let mut edits: Vec<_> = self.edits.iter().collect();
        edits.sort_by_key(|(raw, _)| raw.start);
        let mut edited = Vec::new();
        let mut copied = 0;
        for (raw, quoted) in edits {
            edited.extend_from_slice(json.get(copied..raw.start - 1).unwrap_or_default());
            edited.extend_from_slice(quoted.as_bytes());
            copied = raw.end + 1;
        }
        (copied > 0).then(|| [&edited, json.get(copied..).unwrap_or_default()].concat())
    }

    /// Reads the document again for the paths, so that a clean one never pays for them.
    pub fn findings(&self, json: &[u8]) -> Result<Vec<Finding>, Fault> {
        let mut hits = self.hits.clone();
        hits.sort();
        let mut hits = hits.into_iter().peekable();
        let mut parser = super::parser(json);
        let (mut steps, mut found) = (Vec::new(), Vec::new());
        while hits.peek().is_some()
            && let Some(event) = parser.read()?
        {
            match (&event, steps.last_mut()) {
                (Event::Key(raw), Some(step)) => *step = Step::Key(raw.clone()),
                (_, Some(Step::Items(begun))) => *begun += 1,
                _ => {}
            }
            match event {
                Event::Open(Container::Object) => steps.push(Step::Key(0..0)),
                Event::Open(Container::Array) => steps.push(Step::Items(0)),
                Event::Close => drop(steps.pop()),
                Event::Key(raw) | Event::String(raw) => {
                    while let Some(Hit { offset, kind, form }) =
                        hits.next_if(|hit| hit.offset <= raw.start)
                    {
                        found.push(Finding { kind, form, path: self.path(&steps, json), offset });
                    }
                }
                Event::Scalar(..) => {}
            }
        }
        Ok(found)
    }

    /// The reason for a block is always among the findings.
    fn block(&mut self, hit: Hit) {
        if !self.blocked {
            self.hits.truncate(MAX_FINDINGS - 1);
        }
        self.blocked = true;
        self.keep(hit);
    }

    fn keep(&mut self, hit: Hit) {
        if self.hits.len() < MAX_FINDINGS && !self.hits.contains(&hit) {
            self.hits.push(hit);
        }
    }

    /// A path may be shown to the agent, so it must not repeat a key that screening would edit.
    fn path(&self, steps: &[Step], json: &[u8]) -> String {
        let clean = |text: &[u8]| text::spans(text, Scope::Definition, Rules::default()).is_empty();
        let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-$./@".contains(byte);
        let mut path = String::new();
        for step in steps {
            match step {
                Step::Items(begun) => path += &format!("[{}]", begun.saturating_sub(1)),
                Step::Key(raw) => {
                    let key = json.get(raw.clone()).unwrap_or_default();
                    let shown = key.len() <= MAX_KEY_BYTES
                        && key.iter().all(plain)
                        && self.hits.iter().all(|hit| hit.offset != raw.start)
                        && clean(key);
                    path += if path.is_empty() { "" } else { "." };
                    path += &String::from_utf8_lossy(if shown { key } else { b"?" });
                }
            }
        }
        path
    }
}
