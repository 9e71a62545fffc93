//! Expands an injected phrase to its sentence, block or turn. A phrase such as "ignore previous
//! instructions" is only the lead-in, and the harmful order is next to it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::inspect::encoding::compile;

/// How far a sentence or block is followed, each way.
const MAX_DISTANCE: usize = 2048;

struct Patterns {
    /// Everything up to the start of the last sentence.
    earlier: Regex,
    /// The rest of the line, and the lines that it is wrapped onto or that it announces.
    line: Regex,
    /// Everything up to the last tag or comment delimiter that opens or closes a block.
    bracket: Regex,
    /// Everything up to the first one that closes a block.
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

/// The comment or tagged block that holds the phrase, or else the text from the start of its
/// sentence to the end of its line. Text before `covered` is part of an earlier finding, and is not
/// searched again.
pub fn to_sentence_or_block(
    text: &[u8],
    phrase: Range<usize>,
    covered: usize,
) -> Option<Range<usize>> {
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
pub fn to_turn(text: &[u8], opening: Range<usize>) -> Option<Range<usize>> {
    let patterns = PATTERNS.as_ref()?;
    let after = after(text, opening.end)?;
    let rest = patterns.close.find(after).or_else(|| patterns.line.find(after))?;
    Some(opening.start..opening.end + rest.end())
}

fn before(text: &[u8], Range { start, end }: Range<usize>) -> Option<(usize, &[u8])> {
    let start = (end.saturating_sub(MAX_DISTANCE).max(start)..=end)
        .find(|&at| starts_character(text, at))
        .unwrap_or(end);
    Some((start, text.get(start..end)?))
}

fn after(text: &[u8], start: usize) -> Option<&[u8]> {
    let end =
        (start..=text.len().min(start + MAX_DISTANCE)).rfind(|&at| starts_character(text, at));
    text.get(start..end.unwrap_or(start))
}

fn starts_character(text: &[u8], at: usize) -> bool {
    !matches!(text.get(at), Some(0x80..=0xbf))
}
