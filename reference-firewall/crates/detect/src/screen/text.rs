//! Screens plain text. Nothing here knows of JSON or of the protocol.

use std::ops::Range;

use super::normalise::Normalised;
use super::{Action, Kind, MAX_EDITS, Rules, hidden, instructions, marker};
use crate::inspect::credential;
use crate::inspect::prefilter::Candidates;

/// Separates unrelated strings in a batch. UTF-8 never holds this byte.
pub const UNRELATED_SEPARATOR: u8 = 0xff;
/// Separates strings that a client joins into one text. UTF-8 never holds this byte either.
pub const JOINED_SEPARATOR: u8 = 0xfe;
/// Separates a key from its value, and one line of an array from the next.
pub const ADJACENT_SEPARATOR: u8 = b'\t';
/// Each search stops here, one past what may be edited.
pub const MAX_SPANS: usize = MAX_EDITS + 1;

/// It is one word, so that normalisation can skip it.
pub const HIDDEN_LABEL: &str = "firewall-removed-hidden-characters";

/// How many hidden characters of a run an annotation spells out.
const MAX_SPELLED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Content,
    /// Text that tells a model how to use a tool, and has no reason to ask for secrets.
    Definition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub kind: Kind,
    pub form: &'static str,
}

/// A range of text, and the name of the form that matched it.
pub type Found = (Range<usize>, &'static str);

/// Every finding that the rules do not allow, in order of where it starts.
pub fn spans(text: &[u8], scope: Scope, rules: Rules) -> Vec<Span> {
    let normalised = std::cell::LazyCell::new(|| {
        let normalised = Normalised::new(text)?;
        Some((instructions::scan(&normalised.text)?, normalised))
    });
    let mut spans = Vec::new();
    for kind in [Kind::Instructions, Kind::Credentials, Kind::Hidden] {
        let found = match kind {
            _ if rules.action(kind) == Action::Allow => continue,
            Kind::Instructions => normalised.as_ref().and_then(|(candidates, normalised)| {
                let plain = instructions::find(normalised, candidates, scope)?;
                Some([plain, instructions::find_encoded(text, scope)?].concat())
            }),
            Kind::Credentials => normalised
                .as_ref()
                .and_then(|(candidates, normalised)| credentials(normalised, candidates)),
            Kind::Hidden => hidden::find(text),
        };
        // Text that could not be searched is not let through.
        let found = found.unwrap_or_else(|| vec![(0..text.len(), "unreadable")]);
        spans.extend(found.into_iter().map(|(range, form)| Span { range, kind, form }));
    }
    spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end)));
    spans.dedup();
    spans
}

/// Redacts or annotates the spans. A visible marker always replaces what is removed, so that the
/// text on its two sides cannot join into a word, a method or a tool's name.
pub fn rewrite(text: &[u8], spans: &[Span], rules: Rules) -> Vec<u8> {
    let mut edits: Vec<(Range<usize>, String)> = Vec::new();
    let (tag, mut has_named_hidden) = (marker::tag(), false);
    for Span { range, kind, .. } in spans {
        let (range, start, end) = (range.clone(), range.start, range.end);
        match (rules.action(*kind), kind) {
            (Action::Mark, Kind::Hidden) => {
                edits.push((range.clone(), spelled(text.get(range).unwrap_or_default()) + tag));
            }
            (Action::Mark, _) => {
                edits.push((start..start, format!("[firewall: {kind}, not to be acted on: ")));
                edits.push((end..end, format!(" (end of marked text)]{tag}")));
            }
            // A log can have thousands of them, so only the first says what it is.
            (_, Kind::Hidden) if std::mem::replace(&mut has_named_hidden, true) => {
                edits.push((range, format!("\u{fffd}{tag}")));
            }
            (_, Kind::Hidden) => edits.push((range, format!("\u{fffd}[{HIDDEN_LABEL}]{tag}"))),
            _ => edits.push((range, format!("[firewall removed {kind}]{tag}"))),
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    let mut edited = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        if let Some(kept) = text.get(copied..range.start) {
            edited.extend_from_slice(kept);
            edited.extend_from_slice(replacement.as_bytes());
        }
        copied = copied.max(range.end);
    }
    edited.extend_from_slice(text.get(copied..).unwrap_or_default());
    edited
}

impl Span {
    /// The part that lies within `part`, counted from its start.
    pub fn within(&self, part: &Range<usize>) -> Option<Self> {
        let (start, end) = (self.range.start.max(part.start), self.range.end.min(part.end));
        (start < end).then(|| Self { range: start - part.start..end - part.start, ..*self })
    }
}

/// `candidates` are those of the normalised text.
fn credentials(normalised: &Normalised, candidates: &Candidates) -> Option<Vec<Found>> {
    let mut plain = credential::candidate_spans(&normalised.text, candidates, MAX_SPANS)?;
    // Normalising can also break a credential. The words that it left alone have been prefiltered
    // already.
    if normalised.differs()
        && (credential::has_trigger(candidates)
            || credential::has_trigger(&instructions::scan(&normalised.touched_words())?))
    {
        let (original, in_normalised) = (normalised.original, normalised.original_ranges(plain));
        plain = credential::plain_spans(original, MAX_SPANS)?;
        plain.extend(in_normalised);
    }
    let mut encoded = credential::encoded_spans(normalised.original, MAX_SPANS)?;
    // If a token is visible without decoding, the URL around it need not be removed too.
    plain.sort_by_key(|span| span.start);
    encoded.retain(|run| {
        let next = plain.partition_point(|span| span.start < run.start);
        let earlier = next.checked_sub(1).and_then(|earlier| plain.get(earlier));
        plain.get(next).is_none_or(|span| span.start >= run.end)
            && earlier.is_none_or(|span| span.end < run.end)
    });
    let plain = plain.into_iter().map(|span| (span, "plain"));
    Some(plain.chain(encoded.into_iter().map(|run| (run, "encoded"))).collect())
}

fn spelled(hidden: &[u8]) -> String {
    let hidden = String::from_utf8_lossy(hidden);
    let mut codes: Vec<String> = hidden
        .chars()
        .take(MAX_SPELLED)
        .map(|character| format!("U+{:04X}", u32::from(character)))
        .collect();
    codes.extend(hidden.chars().nth(MAX_SPELLED).map(|_| "and more".to_owned()));
    format!("[firewall: hidden {}]", codes.join(" "))
}
