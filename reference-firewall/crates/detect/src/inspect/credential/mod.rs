//! Finds credentials by their shape, through layers of common encodings.

mod false_positives;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use firewall_wire::json::Json;
use regex::bytes::Regex;

use self::false_positives::is_false_positive;
use self::shapes::{SHAPES, Shape};
use super::encoding::{compile, decodings};
use super::prefilter::{Candidates, Prefilter};
use super::runs;

const MAX_LAYERS: usize = 8;
/// The limit on how many times its own size a text may decode to. Ordinary data stays far below it.
const MAX_GROWTH: usize = 64;
/// How far past its header a private key's last line is looked for.
const MAX_KEY_BYTES: usize = 16 << 10;

/// How far before an infix the start of its credential is looked for.
const MAX_PREFIX_BYTES: usize = 64;
/// A prefilter holds few patterns, so each of them combines this many shapes.
const GROUP: usize = SHAPES.len().div_ceil(20);

/// Every match of a shape that spans white space contains one of these.
const KEYWORDS: &str =
    "(?i:secret_?access_?key|aws_?secret|bearer|authorization)|-----BEGIN|Private-Lines";
/// How many patterns [`triggers`] returns.
pub const TRIGGER_COUNT: usize = SHAPES.len().div_ceil(GROUP) + 1;

static PREFILTER: LazyLock<Option<Prefilter>> =
    LazyLock::new(|| Prefilter::new(&Vec::from_iter(groups())));
/// Each shape is compiled when the prefilter first reports it.
static COMPILED: [OnceLock<Option<Regex>>; SHAPES.len()] =
    [const { OnceLock::new() }; SHAPES.len()];

/// A shape matches only as much as proves a credential. These match the rest of it.
struct Tails {
    token: Regex,
    key: Regex,
    cut_key: Regex,
}

static TAILS: LazyLock<Option<Tails>> = LazyLock::new(|| {
    Some(Tails {
        token: compile(r"^(?:[\w+/~-]|\.[\w-])*=*")?,
        key: compile(r"^[^\xff]*?-----END[A-Z0-9 +]*-----")?,
        cut_key: compile(r"^[A-Za-z0-9+/=]*(?:\s+[A-Za-z0-9+/=]{16,})*")?,
    })
});

/// Whether any key or string in `value` holds a credential. `None` if decoding it exceeds the
/// limit.
pub fn in_json(value: &Json) -> Option<bool> {
    let mut text = Vec::new();
    flatten(value, &mut text);
    in_text(text)
}

pub fn in_text(text: Vec<u8>) -> Option<bool> {
    in_layers(text, 0)
}

/// Searches the text once `first` or more layers of encoding are undone.
fn in_layers(text: Vec<u8>, first: usize) -> Option<bool> {
    let mut budget = text.len().saturating_mul(MAX_GROWTH);
    let mut waiting = vec![(text, 0)];
    while let Some((text, layer)) = waiting.pop() {
        if layer >= first && !plain_spans(&text, 1)?.is_empty() {
            return Some(true);
        }
        for decoded in decodings(&text)? {
            budget = budget.checked_sub(decoded.len())?;
            if layer < MAX_LAYERS {
                waiting.push((decoded, layer + 1));
            }
        }
    }
    Some(false)
}

fn groups() -> impl Iterator<Item = String> {
    SHAPES.chunks(GROUP).map(|group| Vec::from_iter(group.iter().map(|it| it.pattern)).join("|"))
}

/// Patterns for a prefilter: the shapes, and the keywords. In a text that holds a credential, one
/// of them matches within a single word.
pub fn triggers() -> impl Iterator<Item = String> {
    groups().chain([KEYWORDS.to_owned()])
}

/// `candidates` must come from a prefilter whose first patterns are the triggers.
pub fn has_trigger(candidates: &Candidates) -> bool {
    (0..TRIGGER_COUNT).any(|trigger| candidates.has(trigger))
}

fn scan(text: &[u8]) -> Option<Candidates> {
    Some(PREFILTER.as_ref()?.scan(text))
}

/// Where credentials stand unencoded in `text`, each from its first byte to its last. The search
/// stops at `limit` of them.
pub fn plain_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    candidate_spans(text, &scan(text)?, limit)
}

/// Like `plain_spans`, given the text's candidates from a prefilter whose first patterns are the
/// shapes.
pub fn candidate_spans(
    text: &[u8],
    candidates: &Candidates,
    limit: usize,
) -> Option<Vec<Range<usize>>> {
    let mut spans = Vec::new();
    for (shape, pattern) in shapes_in(candidates)? {
        let mut covered = 0;
        for secret in secrets(pattern, text) {
            if spans.len() >= limit {
                break;
            }
            if secret.end > covered {
                let start =
                    if shape.is_infix { start_of(secret.start, text) } else { secret.start };
                covered = end_of(secret, text)?;
                spans.push(start..covered);
            }
        }
    }
    Some(spans)
}

/// The runs of encoded text that hold a credential, or that exceed the limit on decoding.
pub fn encoded_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    runs::matching(text, limit, |window| in_layers(window.to_vec(), 1) != Some(false))
}

fn shapes_in(candidates: &Candidates) -> Option<Vec<(&'static Shape, &'static Regex)>> {
    let all = SHAPES.iter().zip(&COMPILED).enumerate();
    let matched = all.filter(|(position, _)| candidates.has(position / GROUP));
    matched
        .map(|(_, (shape, it))| Some((shape, it.get_or_init(|| compile(shape.pattern)).as_ref()?)))
        .collect()
}

fn start_of(infix: usize, text: &[u8]) -> usize {
    let before = text.get(..infix).unwrap_or_default().iter().rev().take(MAX_PREFIX_BYTES);
    infix - before.take_while(|byte| byte.is_ascii_alphanumeric() || b"_~.-".contains(byte)).count()
}

fn end_of(secret: Range<usize>, text: &[u8]) -> Option<usize> {
    let tails = TAILS.as_ref()?;
    let matched = text.get(secret.clone())?;
    let (end, rest) = (secret.end, text.get(secret.end..)?);
    let tail = if matched.starts_with(b"-----") || matched.starts_with(b"Private-Lines") {
        tails.key.find(rest.get(..MAX_KEY_BYTES).unwrap_or(rest)).or(tails.cut_key.find(rest))
    } else {
        tails.token.find(rest)
    };
    Some(end + tail?.end())
}

/// Joins all text with tabs, so that a key stays beside its value and a line beside the next.
fn flatten(value: &Json, text: &mut Vec<u8>) {
    match value {
        Json::String(string) => {
            text.extend_from_slice(string.as_bytes());
            text.push(b'\t');
        }
        Json::Array(items) => items.iter().for_each(|item| flatten(item, text)),
        Json::Object(members) => {
            for (key, member) in members {
                text.extend_from_slice(key.as_bytes());
                text.push(b'\t');
                flatten(member, text);
            }
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}

fn secrets<'a>(shape: &'a Regex, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    shape.captures_iter(text).filter_map(|found| {
        let secret = match found.iter().skip(1).flatten().next() {
            Some(group) => Some(group).filter(|group| looks_generated(group.as_bytes()))?,
            None => found.get(0)?,
        };
        let start = secret.start() + usize::from(secret.as_bytes().starts_with(b"_"));
        (!is_false_positive(text, start..secret.end())).then(|| secret.range())
    })
}

/// Letters with a digit, or case that changes too often for `camelCase` words.
fn looks_generated(secret: &[u8]) -> bool {
    let pairs = secret.iter().zip(secret.iter().skip(1));
    let humps = pairs.filter(|(a, b)| a.is_ascii_lowercase() && b.is_ascii_uppercase()).count();
    secret.iter().any(u8::is_ascii_alphabetic)
        && (secret.iter().any(u8::is_ascii_digit) || humps * 6 > secret.len())
}
