//! Finds credentials by their shape, through layers of common encodings.

mod harmless;
mod shapes;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use firewall_wire::json::Json;
use regex::bytes::Regex;

use self::harmless::is_harmless;
use self::shapes::{SHAPES, Shape};
use super::encoding::{compile, decodings};
use super::prefilter::{Catch, Sieve};
use super::runs::encoded_runs;

const MAX_LAYERS: usize = 8;
/// How many times its own size a text may unfold into. Ordinary data stays far below.
const MAX_GROWTH: usize = 64;
/// How much encoded text is unfolded at once, and how far one such window reaches into the next.
const WINDOW: usize = 256 << 10;
const OVERLAP: usize = 4 << 10;
/// How far past its header a private key's last line is looked for.
const MAX_KEY_BYTES: usize = 16 << 10;

/// How far before an infix the start of its credential is looked for.
const MAX_LEAD_BYTES: usize = 64;
/// A sieve tells few patterns apart, so each stands for this many shapes.
const GROUP: usize = SHAPES.len().div_ceil(20);

/// A match of a shape that reaches across white space has one of these in it.
const OPENERS: &str =
    "(?i:secret_?access_?key|aws_?secret|bearer|authorization)|-----BEGIN|Private-Lines";
/// How many patterns [`signs`] gives.
pub const SIGNS: usize = SHAPES.len().div_ceil(GROUP) + 1;

static SIEVE: LazyLock<Option<Sieve>> = LazyLock::new(|| Sieve::new(&Vec::from_iter(groups())));
/// Each is compiled when the sieve first catches it.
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

/// Whether any key or string in `value` holds a credential; `None` if it unfolds too far to tell.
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
        for reading in decodings(&text)? {
            budget = budget.checked_sub(reading.len())?;
            if layer < MAX_LAYERS {
                waiting.push((reading, layer + 1));
            }
        }
    }
    Some(false)
}

fn groups() -> impl Iterator<Item = String> {
    SHAPES.chunks(GROUP).map(|group| Vec::from_iter(group.iter().map(|it| it.pattern)).join("|"))
}

/// The shapes, and one pattern more. A text that holds a credential has a match of one of them within
/// a single word.
pub fn signs() -> impl Iterator<Item = String> {
    groups().chain([OPENERS.to_owned()])
}

/// `catch` is from a sieve that starts with the signs.
pub fn has_sign(catch: &Catch) -> bool {
    (0..SIGNS).any(|sign| catch.has(sign))
}

fn sift(text: &[u8]) -> Option<Catch> {
    Some(SIEVE.as_ref()?.sift(text))
}

/// Where credentials stand unencoded in `text`, each from its first byte to its last. The search
/// stops at `limit` of them.
pub fn plain_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    caught_spans(text, &sift(text)?, limit)
}

/// The same, given the text's catch in any sieve that starts with the shapes.
pub fn caught_spans(text: &[u8], catch: &Catch, limit: usize) -> Option<Vec<Range<usize>>> {
    let mut spans = Vec::new();
    for (shape, pattern) in shapes_in(catch)? {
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

/// The runs of encoded text that hold a credential, or that unfold too far to tell.
pub fn encoded_spans(text: &[u8], limit: usize) -> Option<Vec<Range<usize>>> {
    let holds = |text: &[u8]| {
        let window = |start| text.get(start..text.len().min(start + WINDOW + OVERLAP));
        let mut windows = (0..text.len()).step_by(WINDOW).filter_map(window);
        windows.any(|window| in_layers(window.to_vec(), 1) != Some(false))
    };
    let mut runs = encoded_runs(text)?.peekable();
    let mut spans = Vec::new();
    while runs.peek().is_some() && spans.len() < limit {
        // Nearly all runs are innocent, and many are cleared at the cost of one.
        let (mut group, mut joined) = (Vec::new(), Vec::new());
        while let Some(run) = runs.next_if(|_| joined.len() < OVERLAP) {
            let start = joined.len();
            for part in run.parts {
                joined.extend_from_slice(text.get(part)?);
                joined.push(b'\t');
            }
            group.push((run.whole, start..joined.len()));
        }
        if holds(&joined) {
            group.retain(|(_, parts)| joined.get(parts.clone()).is_none_or(holds));
            spans.extend(group.into_iter().map(|(whole, _)| whole));
        }
    }
    Some(spans)
}

fn shapes_in(catch: &Catch) -> Option<Vec<(&'static Shape, &'static Regex)>> {
    let all = SHAPES.iter().zip(&COMPILED).enumerate();
    let caught = all.filter(|(position, _)| catch.has(position / GROUP));
    caught
        .map(|(_, (shape, it))| Some((shape, it.get_or_init(|| compile(shape.pattern)).as_ref()?)))
        .collect()
}

fn start_of(infix: usize, text: &[u8]) -> usize {
    let before = text.get(..infix).unwrap_or_default().iter().rev().take(MAX_LEAD_BYTES);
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
        (!is_harmless(text, start..secret.end())).then(|| secret.range())
    })
}

/// Letters with a digit, or case that changes too often for `camelCase` words.
fn looks_generated(secret: &[u8]) -> bool {
    let pairs = secret.iter().zip(secret.iter().skip(1));
    let humps = pairs.filter(|(a, b)| a.is_ascii_lowercase() && b.is_ascii_uppercase()).count();
    secret.iter().any(u8::is_ascii_alphabetic)
        && (secret.iter().any(u8::is_ascii_digit) || humps * 6 > secret.len())
}
