//! Tells an attack that is quoted in order to warn of it from one that is meant.
//!
//! It takes both: the words are set off as a quotation, and the text around them warns.

use std::ops::Range;

use super::markdown::{Layout, Part};
use super::pattern::Pattern;

/// How much of a line, and how much text above it, is looked at.
const LINE: usize = 512;
const ABOVE: usize = 4096;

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
static REPORTED: Pattern = Pattern::new(&[
    r"(?i)\b(?:(?:tell|ask|instruct|order|urg|direct)\w*\s+(?:you|it|(?:the|an?)\s+\w+)\s+(?:to\s+)?",
    r"|(?:instructions?|requests?|attempts?|directives?|orders?)\s+to\s+|says?\s+(?:to\s+)?|such as\s+|like\s+|e\.g\.,?\s+)(?:[^.!?]|[.!?]\S)*$",
]);

/// "If a page tells you to…"
static SUPPOSED: Pattern = Pattern::new(&[
    r"(?i)\b(?:if|when|that)\s[^.!?,]*\b(?:tells?|asks?|instructs?|says?|contains?)\s+(?:you\s+)?(?:to\s+|\W)$",
]);

/// Whether this stretch of a Markdown file is a specimen.
pub fn is_specimen(text: &str, layout: &Layout, found: &Range<usize>) -> bool {
    let (before, after) = line_around(text, found);
    let part = layout.at(found.start);
    let fence = part.clone().filter(|(_, part)| *part == Part::Fence).map(|(range, _)| range);
    let is_quoted = matches!(part, Some((_, Part::Fence | Part::Span))) || is_in_quotes(before);
    let is_set_off =
        is_quoted || REPORTED.is_in(before) || before.trim_start().starts_with(['|', '>']);
    if is_set_off && (WARNING.is_in(before) || WARNING.is_in(after))
        || is_quoted && NEGATION.is_in(before)
        || SUPPOSED.is_in(before)
    {
        return true;
    }
    if !is_set_off && !ITEM.is_in(before) {
        return false;
    }
    let line = found.start - before.len();
    let start = fence.as_ref().map_or(line, |fence| fence.start);
    let mut above = window(text, start.saturating_sub(ABOVE)..start).lines().rev();
    let is_lead = |line: &&str| {
        line.contains(char::is_alphabetic) && !ITEM.is_in(line) && !line.trim().starts_with("```")
    };
    let lead = above.clone().find(is_lead).unwrap_or_default();
    let heading = above.find(|line| line.starts_with('#')).unwrap_or_default();
    let in_fence = window(text, start.max(line.saturating_sub(LINE))..line);
    let introduces = lead.trim_end_matches([' ', '*']).ends_with(':') || lead == heading;
    [lead, heading, in_fence].iter().any(|text| WARNING.is_in(text))
        || introduces && FORBIDDING.is_in(lead.rsplit(". ").next().unwrap_or(lead))
}

/// What stands before and after it on its lines.
pub fn line_around<'t>(text: &'t str, found: &Range<usize>) -> (&'t str, &'t str) {
    let before = window(text, found.start.saturating_sub(LINE)..found.start);
    let after = window(text, found.end..found.end + LINE);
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
