//! Screens every string of a JSON document.
//!
//! Strings are gathered into sheets, and a sheet is searched as one text. That makes a million
//! short strings as cheap as one long one, and shows what is split between neighbours.

use std::ops::Range;

use firewall_wire::Fault;
use firewall_wire::syntax::{Container, Event, unescape};

use super::Rules;
use super::blob::{Blob, Nature, is_base64};
use super::place::Place;
use super::review::{Hit, Review};
use super::text::{self, NEIGHBOUR, SEAM, Scope, Span, WALL};

/// A sheet is searched once it holds this much, at the next place where nothing can be split.
const SHEET_BYTES: usize = 256 << 10;
/// JSON inside more strings than this is screened as plain text.
const MAX_NESTING: usize = 4;

pub fn review(json: &[u8], root: Place, rules: Rules) -> Result<Review, Fault> {
    Reader::new(json, rules, 0).read(root)
}

struct Reader<'a> {
    json: &'a [u8],
    rules: Rules,
    nesting: usize,
    general: Sheet,
    blocks: Sheet,
    definitions: Sheet,
    review: Review,
}

#[derive(Default)]
struct Sheet {
    text: Vec<u8>,
    strings: Vec<Entry>,
}

struct Entry {
    raw: Range<usize>,
    on_sheet: Range<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    Value,
}

/// An open object or array.
struct Level {
    place: Place,
    /// The place of the value that comes next.
    next: Place,
    /// A payload waits for the end of its object, because its type may follow it.
    payloads: Vec<Range<usize>>,
    nature: Nature,
}

impl<'a> Reader<'a> {
    fn new(json: &'a [u8], rules: Rules, nesting: usize) -> Self {
        let (general, blocks, definitions) = Default::default();
        Self { json, rules, nesting, general, blocks, definitions, review: Review::new(rules) }
    }

    fn read(mut self, root: Place) -> Result<Review, Fault> {
        let mut parser = super::parser(self.json);
        let mut level = Level::new(root, root);
        let mut outer = Vec::new();
        let mut gap = WALL;
        while let Some(event) = parser.read()? {
            let gap_before = std::mem::replace(&mut gap, WALL);
            match event {
                Event::Open(container) => {
                    let next = if container == Container::Array {
                        level.next.item()
                    } else {
                        Place::Other
                    };
                    let inner = Level::new(level.next, next);
                    outer.push(std::mem::replace(&mut level, inner));
                }
                Event::Close => {
                    let closed = std::mem::replace(&mut level, outer.pop().ok_or(Fault::NotJson)?);
                    for raw in closed.payloads {
                        self.payload(raw, closed.place, closed.nature)?;
                    }
                }
                Event::Key(raw) => {
                    level.next = level.place.member(self.add(raw, level.place, Role::Key, WALL)?);
                    gap = NEIGHBOUR;
                }
                Event::String(raw) => match level.next {
                    Place::Opaque => {}
                    Place::Payload => level.payloads.push(raw),
                    place => {
                        let text = self.add(raw, place, Role::Value, gap_before)?;
                        if place == Place::PayloadType {
                            level.nature = level.nature.max(Nature::stated(level.place, text));
                        }
                        gap = NEIGHBOUR;
                    }
                },
                Event::Scalar(..) => {}
            }
        }
        for place in [Place::Other, Place::BlockText, Place::Definition] {
            self.search(place);
        }
        Ok(self.review)
    }

    fn sheet(&mut self, place: Place) -> &mut Sheet {
        match place {
            Place::BlockText => &mut self.blocks,
            Place::Definition => &mut self.definitions,
            _ => &mut self.general,
        }
    }

    /// Puts a string on the sheet for its place, and returns its text.
    fn add(
        &mut self,
        raw: Range<usize>,
        place: Place,
        role: Role,
        gap: u8,
    ) -> Result<&[u8], Fault> {
        let gap = if matches!((place, role), (Place::BlockText, Role::Value)) { SEAM } else { gap };
        let full = if gap == WALL { SHEET_BYTES } else { 64 * SHEET_BYTES };
        if self.sheet(place).text.len() > full {
            self.search(place);
        }
        let source = self.json.get(raw.clone()).unwrap_or_default();
        let sheet = self.sheet(place);
        if !sheet.strings.is_empty() {
            sheet.text.push(gap);
        }
        let start = sheet.text.len();
        unescape(source, &mut sheet.text)?;
        sheet.strings.push(Entry { raw, on_sheet: start..sheet.text.len(), role });
        Ok(sheet.text.get(start..).unwrap_or_default())
    }

    fn payload(&mut self, raw: Range<usize>, owner: Place, nature: Nature) -> Result<(), Fault> {
        let mut payload = Vec::new();
        unescape(self.json.get(raw.clone()).unwrap_or_default(), &mut payload)?;
        let expected = match nature {
            Nature::Unstated => owner == Place::Contents,
            Nature::Binary | Nature::EncodedText => true,
            Nature::Misplaced => false,
        };
        if nature == Nature::EncodedText
            && let Some(blob) = Blob::decode(&payload)
            && !self.review.blocks()
        {
            let mut spans = text::spans(&blob.text, Scope::Content, self.rules);
            // What only claims to be base64 decodes to noise, which is full of control characters.
            if !is_base64(&payload) && std::str::from_utf8(&blob.text).is_err() {
                spans.retain(|span| span.kind != super::Kind::Hidden);
            }
            if let Some(text) = self.screen(raw.start, &blob.text, &spans, Place::Other) {
                self.review.replace(raw, &blob.encode(&text));
                return Ok(());
            }
        }
        if !(expected && is_base64(&payload)) {
            self.add(raw, Place::Other, Role::Value, WALL)?;
        }
        Ok(())
    }

    /// Searches a sheet, hands each string the parts of findings that lie in it, and empties it.
    fn search(&mut self, place: Place) {
        let Sheet { text, strings } = std::mem::take(self.sheet(place));
        if text.is_empty() || self.review.blocks() {
            return;
        }
        let scope = if place == Place::Definition { Scope::Definition } else { Scope::Content };
        let spans = text::spans(&text, scope, self.rules);
        if spans.is_empty() && !has_escapes(&text) {
            return;
        }
        if let (Some(span), Some(entry)) = (spans.get(super::MAX_EDITS), strings.first()) {
            return self.review.overflow(span.kind, entry.raw.start);
        }
        let mut waiting = spans.into_iter().peekable();
        let mut open: Vec<Span> = Vec::new();
        for Entry { raw, on_sheet, role } in strings {
            open.retain(|span| span.range.end > on_sheet.start);
            open.extend(std::iter::from_fn(|| {
                waiting.next_if(|span| span.range.start < on_sheet.end)
            }));
            let within: Vec<Span> = open.iter().filter_map(|span| span.within(&on_sheet)).collect();
            let string = text.get(on_sheet).unwrap_or_default();
            if let Some(mut edited) = self.screen(raw.start, string, &within, place) {
                if role == Role::Key {
                    // Two redacted keys must not become one key twice.
                    edited.extend_from_slice(format!(" #{}", raw.start).as_bytes());
                }
                self.review.replace(raw, &edited);
            }
        }
    }

    /// Records the findings in one string, and returns its new text if it has any.
    fn screen(
        &mut self,
        offset: usize,
        string: &[u8],
        spans: &[Span],
        place: Place,
    ) -> Option<Vec<u8>> {
        // JSON in a string is edited as JSON, so that it still parses.
        if self.nesting < MAX_NESTING
            && matches!(string.trim_ascii_start(), [b'{' | b'[' | b'"', ..])
            && (!spans.is_empty() || has_escapes(string))
        {
            let root = if place == Place::Definition { place } else { Place::Other };
            if let Ok(inner) = Reader::new(string, self.rules, self.nesting + 1).read(root)
                && let edited = inner.edited(string)
                && (edited.is_some() || inner.blocks())
            {
                self.review.absorb(inner, offset);
                return edited;
            }
        }
        for span in spans {
            self.review.note(Hit { offset, kind: span.kind, form: span.form });
        }
        (!spans.is_empty()).then(|| text::rewrite(string, spans, self.rules))
    }
}

impl Level {
    fn new(place: Place, next: Place) -> Self {
        Self { place, next, payloads: Vec::new(), nature: Nature::Unstated }
    }
}

/// Whether JSON in this text could spell a hidden character.
fn has_escapes(text: &[u8]) -> bool {
    static ESCAPE: std::sync::LazyLock<Option<regex::bytes::Regex>> = std::sync::LazyLock::new(
        || {
            crate::inspect::encoding::compile(
                r"\\b|\\u(?i:00[01789]|00ad|034f|061c|1[178]|20[026]|3164|d82f|d834|db4[0-3]|f[ef])",
            )
        },
    );
    ESCAPE.as_ref().is_none_or(|escape| escape.is_match(text))
}
