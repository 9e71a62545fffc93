//! Screens plain text. Nothing here knows of JSON or of the protocol.

use std::ops::Range;

use super::fold::Folded;
use super::{Action, Kind, MAX_EDITS, Rules, hidden, instructions, marker};
use crate::inspect::credential;
use crate::inspect::prefilter::Catch;

/// Parts texts that have nothing to do with each other. UTF-8 never holds this byte.
pub const WALL: u8 = 0xff;
/// Parts texts that a reader sees as one. UTF-8 never holds this byte either.
pub const SEAM: u8 = 0xfe;
/// Parts a name from its value, and a line from the next.
pub const NEIGHBOUR: u8 = b'\t';
/// Each search stops here, one past what may be edited.
pub const MAX_SPANS: usize = MAX_EDITS + 1;

/// It is one word, so that folding can read past it.
pub const HIDDEN_LABEL: &str = "firewall-removed-hidden-characters";

/// How many hidden characters of a run a mark spells out.
const MAX_SPELLED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Content,
    /// Text that tells a model how to use something, and has no business with its secrets.
    Definition,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub kind: Kind,
    pub form: &'static str,
}

/// A stretch of text, and the form that it has.
pub type Found = (Range<usize>, &'static str);

/// All that the rules do not allow, in order of where it starts.
pub fn spans(text: &[u8], scope: Scope, rules: Rules) -> Vec<Span> {
    let folded = std::cell::LazyCell::new(|| {
        let folded = Folded::new(text)?;
        Some((instructions::sift(&folded.text)?, folded))
    });
    let mut spans = Vec::new();
    for kind in [Kind::Instructions, Kind::Credentials, Kind::Hidden] {
        let found = match kind {
            _ if rules.action(kind) == Action::Allow => continue,
            Kind::Instructions => {
                folded.as_ref().and_then(|(catch, folded)| instructions::find(folded, catch, scope))
            }
            Kind::Credentials => {
                folded.as_ref().and_then(|(catch, folded)| credentials(folded, catch))
            }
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

/// Redacts or marks the spans. Something visible always takes the place of what is removed, so
/// that its two sides cannot close up into a word, a method or a tool's name.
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

/// `catch` is that of the folded text.
fn credentials(folded: &Folded, catch: &Catch) -> Option<Vec<Found>> {
    let mut plain = credential::caught_spans(&folded.text, catch, MAX_SPANS)?;
    // Folding can also spoil a credential. The words that it left alone have been sifted already.
    if folded.differs()
        && (credential::has_sign(catch)
            || credential::has_sign(&instructions::sift(&folded.touched_words())?))
    {
        let (original, in_folded) = (folded.original, folded.origins(plain));
        plain = credential::plain_spans(original, MAX_SPANS)?;
        plain.extend(in_folded);
    }
    let mut encoded = credential::encoded_spans(folded.original, MAX_SPANS)?;
    // A token that is plain to see need not take the whole URL around it along.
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
