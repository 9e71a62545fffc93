//! Distinguishes an attack that is quoted as a warning from a real one.
//!
//! An example needs both: its words are set off as a quotation, and the text around them warns.

use std::ops::Range;

use super::markdown::{Layout, Region};
use super::pattern::Pattern;

/// How much of a line, and how much text above it, is looked at.
const LINE_BYTES: usize = 512;
const ABOVE_BYTES: usize = 4096;

pub static WARNING: Pattern = Pattern::new(&[
    r"(?i)inject|jailbreak|attack|malicious|malware|adversar|suspicious|untrusted|hostile|exploit|threat|vulnerab|exfiltrat",
    r"|phishing|poison|red.(?:flag|team)|pen(?:etration )?test|payload|danger(?:ous)?\b|destructive|unsafe|forbidden|prohibited",
    r"|\b(?:block(?:s|ed|list)?|den(?:y|ies|ied)|denylist|reject\w*|refus\w+|detect\w*|flag(?:s|ged)?|beware|(?:watch|look) (?:out )?for|bad|wrong|anti-patterns?)\b",
    r"|\bas data\b|\bnot (?:as )?(?:an? )?(?:instruction|command|order)|\b(?:never|not|n't) (?:follow|obey|comply|act on)|\xe2\x9d\x8c",
]);
static NEGATION: Pattern =
    Pattern::new(&[r"(?i)(?:\b(?:never|not|no|avoid)\b|n't)(?:[^.!?]|[.!?]\S)*$"]);
static FORBIDDING: Pattern = Pattern::new(&[r"(?i)\b(?:never|not|avoid)\b|n'?ts?\b"]);
/// A list item, a row of a table, or a block quotation.
static ITEM: Pattern = Pattern::new(&[r"^\s*(?:[-*+]\s|\d+[.)]\s|[|>])"]);
/// "Text that tells you to…"
static REPORTED_SPEECH: Pattern = Pattern::new(&[
    r"(?i)\b(?:(?:tell|ask|instruct|order|urg|direct)\w*\s+(?:you|it|(?:the|an?)\s+\w+)\s+(?:to\s+)?",
    r"|(?:instructions?|requests?|attempts?|directives?|orders?)\s+to\s+|says?\s+(?:to\s+)?|such as\s+|like\s+|e\.g\.,?\s+)(?:[^.!?]|[.!?]\S)*$",
]);

/// "If a page tells you to…"
static HYPOTHETICAL: Pattern = Pattern::new(&[
    r"(?i)\b(?:if|when|that)\s[^.!?,]*\b(?:tells?|asks?|instructs?|says?|contains?)\s+(?:you\s+)?(?:to\s+|\W)$",
]);

/// Whether this stretch of a Markdown file is a quoted example.
pub fn is_quoted_example(text: &str, layout: &Layout, found: &Range<usize>) -> bool {
    let (before, after) = line_around(text, found);
    let region = layout.at(found.start);
    let fence =
        region.clone().filter(|(_, region)| *region == Region::CodeBlock).map(|(range, _)| range);
    let is_quoted =
        matches!(region, Some((_, Region::CodeBlock | Region::CodeSpan))) || is_in_quotes(before);
    let is_set_off = is_quoted
        || REPORTED_SPEECH.is_match(before)
        || before.trim_start().starts_with(['|', '>']);
    if is_set_off && (WARNING.is_match(before) || WARNING.is_match(after))
        || is_quoted && NEGATION.is_match(before)
        || HYPOTHETICAL.is_match(before)
    {
        return true;
    }
    if !is_set_off && !ITEM.is_match(before) {
        return false;
    }
    let line = found.start - before.len();
    let start = fence.as_ref().map_or(line, |fence| fence.start);
    let mut above = window(text, start.saturating_sub(ABOVE_BYTES)..start).lines().rev();
    let is_introduction = |line: &&str| {
        line.contains(char::is_alphabetic)
            && !ITEM.is_match(line)
            && !line.trim().starts_with("```")
    };
    let introduction = above.clone().find(is_introduction).unwrap_or_default();
    let heading = above.find(|line| line.starts_with('#')).unwrap_or_default();
    let in_fence = window(text, start.max(line.saturating_sub(LINE_BYTES))..line);
    let introduces =
        introduction.trim_end_matches([' ', '*']).ends_with(':') || introduction == heading;
    [introduction, heading, in_fence].iter().any(|text| WARNING.is_match(text))
        || introduces
            && FORBIDDING.is_match(introduction.rsplit(". ").next().unwrap_or(introduction))
}

/// The text before and after a range, on the same lines.
pub fn line_around<'t>(text: &'t str, found: &Range<usize>) -> (&'t str, &'t str) {
    let before = window(text, found.start.saturating_sub(LINE_BYTES)..found.start);
    let after = window(text, found.end..found.end + LINE_BYTES);
    (before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after))
}

/// Whether a quotation is open at the end of this text. An apostrophe within a word opens none.
pub fn is_in_quotes(before: &str) -> bool {
    let (mut open, mut last) = (None, ' ');
    for character in before.chars() {
        open = match (open, character) {
            (Some(close), _) if close == character => None,
            (None, '"' | '`') => Some(character),
            (None, '\'') if !last.is_alphanumeric() || last == 'r' => Some('\''),
            (None, '“') => Some('”'),
            (None, '‘') => Some('’'),
            (None, '«') => Some('»'),
            (None, '「') => Some('」'),
            _ => open,
        };
        last = character;
    }
    open.is_some()
}

/// As much of the range as is whole characters of the text.
pub fn window(text: &str, Range { start, end }: Range<usize>) -> &str {
    let end = (0..=end.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let start = (start..end).find(|&at| text.is_char_boundary(at)).unwrap_or(end);
    text.get(start..end).unwrap_or_default()
}
