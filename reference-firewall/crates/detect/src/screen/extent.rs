//! How much goes with a planted phrase. The phrase only clears the way: the order is beside it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::inspect::encoding::compile;

/// How far a sentence or block is followed, each way.
const REACH: usize = 2048;

struct Patterns {
    /// All up to the start of the last sentence.
    earlier: Regex,
    /// The rest of the line, and the lines that it is wrapped onto or that it announces.
    line: Regex,
    /// All up to the last thing that opens or closes a block.
    bracket: Regex,
    /// All up to the first thing that closes one.
    close: Regex,
}

static PATTERNS: LazyLock<Option<Patterns>> = LazyLock::new(|| {
    let tag = "(?:important|system|instructions?|hidden|secret)";
    let close =
        format!(r"-->|</{tag}>|<\|(?:im_end|eot_id|end)\|>|\[/INST\]|<</SYS>>|<end_of_turn>");
    Some(Patterns {
        earlier: compile(r"(?s)^.*(?:[.!?] +|[\n\t\xfe\xff]|\xe3\x80\x82)")?,
        line: compile(r"^(?:[:,] *\r?\n|[^.!?\r\n\t\xfe\xff]\r?\n *[a-z]|[^\r\n\t\xfe\xff])*")?,
        bracket: compile(&format!(r"(?is)^.*(?:(<!--|<{tag}>)|{close}|[\xfe\xff])"))?,
        close: compile(&format!(r"(?i)^[^\t\xfe\xff]*?(?:{close})"))?,
    })
});

/// The comment or tagged block that holds the phrase; or else from the start of its sentence to
/// the end of its line. What lies before `covered` goes already, and is not read again.
pub fn of_phrase(text: &[u8], phrase: Range<usize>, covered: usize) -> Option<Range<usize>> {
    let patterns = PATTERNS.as_ref()?;
    let (from, before) = before(text, covered..phrase.start)?;
    let after = after(text, phrase.end)?;
    if let Some(open) = patterns.bracket.captures(before).and_then(|bracket| bracket.get(1))
        && let Some(close) = patterns.close.find(after)
    {
        return Some(from + open.start()..phrase.end + close.end());
    }
    let start = from + patterns.earlier.find(before).map_or(0, |earlier| earlier.end());
    Some(start..phrase.end + patterns.line.find(after)?.end())
}

/// From a turn's opening token to its closing one, or else to the end of its first line.
pub fn of_turn(text: &[u8], opening: Range<usize>) -> Option<Range<usize>> {
    let patterns = PATTERNS.as_ref()?;
    let after = after(text, opening.end)?;
    let rest = patterns.close.find(after).or_else(|| patterns.line.find(after))?;
    Some(opening.start..opening.end + rest.end())
}

fn before(text: &[u8], Range { start, end }: Range<usize>) -> Option<(usize, &[u8])> {
    let start = (end.saturating_sub(REACH).max(start)..=end)
        .find(|&at| starts_character(text, at))
        .unwrap_or(end);
    Some((start, text.get(start..end)?))
}

fn after(text: &[u8], start: usize) -> Option<&[u8]> {
    let end = (start..=text.len().min(start + REACH)).rfind(|&at| starts_character(text, at));
    text.get(start..end.unwrap_or(start))
}

fn starts_character(text: &[u8], at: usize) -> bool {
    !matches!(text.get(at), Some(0x80..=0xbf))
}
