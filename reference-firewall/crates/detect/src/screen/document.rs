//! Screens every string of a JSON document.
//!
//! Strings are gathered into batches, and a batch is searched as one text. That makes a million
//! short strings as cheap as one long one, and finds what is split between adjacent strings.

use std::ops::Range;

use firewall_wire::Fault;
use firewall_wire::syntax::{Container, Event, unescape};

use super::Rules;
use super::blob::{Blob, PayloadKind, is_base64};
use super::field_type::FieldType;
use super::report::{Hit, Report};
use super::text::{self, ADJACENT_SEPARATOR, JOINED_SEPARATOR, Scope, Span, UNRELATED_SEPARATOR};

/// A batch is searched once it holds this much, at the next boundary that no finding can span.
const BATCH_BYTES: usize = 256 << 10;
/// JSON inside more strings than this is screened as plain text.
const MAX_NESTING: usize = 4;

pub fn scan(json: &[u8], root: FieldType, rules: Rules) -> Result<Report, Fault> {
    Scanner::new(json, rules, 0).read(root)
}

struct Scanner<'a> {
    json: &'a [u8],
    rules: Rules,
    nesting: usize,
    general: Batch,
    blocks: Batch,
    definitions: Batch,
    report: Report,
}

#[derive(Default)]
struct Batch {
    text: Vec<u8>,
    strings: Vec<Entry>,
}

struct Entry {
    raw: Range<usize>,
    in_batch: Range<usize>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Key,
    Value,
}

/// An open object or array.
struct OpenContainer {
    field_type: FieldType,
    /// The type of the value that comes next.
    next: FieldType,
    /// A payload waits for the end of its object, because its type may follow it.
    payloads: Vec<Range<usize>>,
    payload_kind: PayloadKind,
}

impl<'a> Scanner<'a> {
    fn new(json: &'a [u8], rules: Rules, nesting: usize) -> Self {
        let (general, blocks, definitions) = Default::default();
        Self { json, rules, nesting, general, blocks, definitions, report: Report::new(rules) }
    }

    fn read(mut self, root: FieldType) -> Result<Report, Fault> {
        let mut parser = super::parser(self.json);
        let mut current = OpenContainer::new(root, root);
        let mut outer = Vec::new();
        let mut separator = UNRELATED_SEPARATOR;
        while let Some(event) = parser.read()? {
            let separator_before = std::mem::replace(&mut separator, UNRELATED_SEPARATOR);
            match event {
                Event::Open(container) => {
                    let next = if container == Container::Array {
                        current.next.item()
                    } else {
                        FieldType::Other
                    };
                    let inner = OpenContainer::new(current.next, next);
                    outer.push(std::mem::replace(&mut current, inner));
                }
                Event::Close => {
                    let closed =
                        std::mem::replace(&mut current, outer.pop().ok_or(Fault::NotJson)?);
                    for raw in closed.payloads {
                        self.payload(raw, closed.field_type, closed.payload_kind)?;
                    }
                }
                Event::Key(raw) => {
                    current.next = current.field_type.member(self.add(
                        raw,
                        current.field_type,
                        Role::Key,
                        UNRELATED_SEPARATOR,
                    )?);
                    separator = ADJACENT_SEPARATOR;
                }
                Event::String(raw) => match current.next {
                    FieldType::Opaque => {}
                    FieldType::Payload => current.payloads.push(raw),
                    field_type => {
                        let text = self.add(raw, field_type, Role::Value, separator_before)?;
                        if field_type == FieldType::PayloadType {
                            current.payload_kind = current
                                .payload_kind
                                .max(PayloadKind::declared(current.field_type, text));
                        }
                        separator = ADJACENT_SEPARATOR;
                    }
                },
                Event::Scalar(..) => {}
            }
        }
        for field_type in [FieldType::Other, FieldType::BlockText, FieldType::Definition] {
            self.search(field_type);
        }
        Ok(self.report)
    }

    fn batch(&mut self, field_type: FieldType) -> &mut Batch {
        match field_type {
            FieldType::BlockText => &mut self.blocks,
            FieldType::Definition => &mut self.definitions,
            _ => &mut self.general,
        }
    }

    /// Adds a string to the batch for its field type, and returns its decoded text.
    fn add(
        &mut self,
        raw: Range<usize>,
        field_type: FieldType,
        role: Role,
        separator: u8,
    ) -> Result<&[u8], Fault> {
        let separator = if matches!((field_type, role), (FieldType::BlockText, Role::Value)) {
            JOINED_SEPARATOR
        } else {
            separator
        };
        let full = if separator == UNRELATED_SEPARATOR { BATCH_BYTES } else { 64 * BATCH_BYTES };
        if self.batch(field_type).text.len() > full {
            self.search(field_type);
        }
        let source = self.json.get(raw.clone()).unwrap_or_default();
        let batch = self.batch(field_type);
        if !batch.strings.is_empty() {
            batch.text.push(separator);
        }
        let start = batch.text.len();
        unescape(source, &mut batch.text)?;
        batch.strings.push(Entry { raw, in_batch: start..batch.text.len(), role });
        Ok(batch.text.get(start..).unwrap_or_default())
    }

    fn payload(
        &mut self,
        raw: Range<usize>,
        owner: FieldType,
        payload_kind: PayloadKind,
    ) -> Result<(), Fault> {
        let mut payload = Vec::new();
        unescape(self.json.get(raw.clone()).unwrap_or_default(), &mut payload)?;
        let expected = match payload_kind {
            PayloadKind::Undeclared => owner == FieldType::Contents,
            PayloadKind::Binary | PayloadKind::EncodedText => true,
            PayloadKind::Misplaced => false,
        };
        if payload_kind == PayloadKind::EncodedText
            && let Some(blob) = Blob::decode(&payload)
            && !self.report.blocks()
        {
            let mut spans = text::spans(&blob.text, Scope::Content, self.rules);
            // What only claims to be base64 decodes to noise, which is full of control characters.
            if !is_base64(&payload) && std::str::from_utf8(&blob.text).is_err() {
                spans.retain(|span| span.kind != super::Kind::Hidden);
            }
            if let Some(text) = self.screen(raw.start, &blob.text, &spans, FieldType::Other) {
                self.report.replace(raw, &blob.encode(&text));
                return Ok(());
            }
        }
        if !(expected && is_base64(&payload)) {
            self.add(raw, FieldType::Other, Role::Value, UNRELATED_SEPARATOR)?;
        }
        Ok(())
    }

    /// Searches a batch, assigns each finding to the strings that it overlaps, and empties the
    /// batch.
    fn search(&mut self, field_type: FieldType) {
        let Batch { text, strings } = std::mem::take(self.batch(field_type));
        if text.is_empty() || self.report.blocks() {
            return;
        }
        let scope =
            if field_type == FieldType::Definition { Scope::Definition } else { Scope::Content };
        let spans = text::spans(&text, scope, self.rules);
        if spans.is_empty() && !has_escapes(&text) {
            return;
        }
        if let (Some(span), Some(entry)) = (spans.get(super::MAX_EDITS), strings.first()) {
            return self.report.overflow(span.kind, entry.raw.start);
        }
        let mut waiting = spans.into_iter().peekable();
        let mut open: Vec<Span> = Vec::new();
        for Entry { raw, in_batch, role } in strings {
            open.retain(|span| span.range.end > in_batch.start);
            open.extend(std::iter::from_fn(|| {
                waiting.next_if(|span| span.range.start < in_batch.end)
            }));
            let within: Vec<Span> = open.iter().filter_map(|span| span.within(&in_batch)).collect();
            let string = text.get(in_batch).unwrap_or_default();
            if let Some(mut edited) = self.screen(raw.start, string, &within, field_type) {
                if role == Role::Key {
                    // Two redacted keys must not become one key twice.
                    edited.extend_from_slice(format!(" #{}", raw.start).as_bytes());
                }
                self.report.replace(raw, &edited);
            }
        }
    }

    /// Records the findings in one string, and returns its new text if it has any.
    fn screen(
        &mut self,
        offset: usize,
        string: &[u8],
        spans: &[Span],
        field_type: FieldType,
    ) -> Option<Vec<u8>> {
        // JSON in a string is edited as JSON, so that it still parses.
        if self.nesting < MAX_NESTING
            && matches!(string.trim_ascii_start(), [b'{' | b'[' | b'"', ..])
            && (!spans.is_empty() || has_escapes(string))
        {
            let root =
                if field_type == FieldType::Definition { field_type } else { FieldType::Other };
            if let Ok(inner) = Scanner::new(string, self.rules, self.nesting + 1).read(root)
                && let edited = inner.edited(string)
                && (edited.is_some() || inner.blocks())
            {
                self.report.merge_nested(inner, offset);
                return edited;
            }
        }
        for span in spans {
            self.report.record(Hit { offset, kind: span.kind, form: span.form });
        }
        (!spans.is_empty()).then(|| text::rewrite(string, spans, self.rules))
    }
}

impl OpenContainer {
    fn new(field_type: FieldType, next: FieldType) -> Self {
        Self { field_type, next, payloads: Vec::new(), payload_kind: PayloadKind::Undeclared }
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
