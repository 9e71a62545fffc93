//! Characters that a model reads and a person does not see, or that drive a terminal.
//!
//! Most of them have legitimate uses, so each form matches only a context in which there is none.

use std::ops::Range;
use std::sync::LazyLock;

use firewall_base::invisible;
use firewall_wire::simd::{Block, ByteMask};
use regex::bytes::Regex;

use super::text::{Found, JOINED_SEPARATOR, MAX_SPANS};
use crate::inspect::encoding::compile;
use crate::inspect::prefilter::Prefilter;
use crate::inspect::rare_bytes;

const TAG: &str = r"\u{e0000}-\u{e007f}";
/// These are hidden in a name, and in a text they are white space or have a form of their own.
const SPACE_OR_CONTROL: &str = r"\x00-\x9f\u{2028}\u{2029}\u{2800}\u{fff9}-\u{fffb}";
const SELECTOR: &str = r"\u{180b}-\u{180d}\u{180f}\u{fe00}-\u{fe0f}\u{e0100}-\u{e01ef}";
/// Harmless alone, but a long row of them can encode data.
const FORMAT_CONTROL: &str = r"\xad\u{61c}\u{200e}\u{200f}\u{202a}-\u{202c}\u{2066}-\u{2069}";
const DIRECTION: &str = r"\u{202a}-\u{202e}\u{2066}-\u{2069}";
const LATIN: &str = r"A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u{24f}";
/// A parameter of a colour escape, with the arguments of 38, 48 and 58, among which 8 is a colour.
const COLOUR: &str = r"[345]8;5;[0-9]*|[345]8;2;[0-9]*;[0-9]*;[0-9]*|0*(?:[0-9]?|[126-9][0-9]|[345][0-79]|[1-9][0-9]{2,})|[0-9]*:[0-9:]*";
/// How far around a direction control right-to-left letters are looked for.
const NEARBY: usize = 256;

struct Form {
    name: &'static str,
    /// If it has a capture group, only the group is hidden, and the rest is its context.
    pattern: String,
    is_benign: fn(&[u8], Range<usize>) -> bool,
}

fn forms() -> Vec<Form> {
    let form =
        |name, pattern: &str| Form { name, pattern: pattern.to_owned(), is_benign: |_, _| false };
    let others = [SPACE_OR_CONTROL, TAG, SELECTOR, FORMAT_CONTROL, DIRECTION].concat();
    let zero_width = format!("[{}--[{others}]]", invisible::class());
    vec![
        Form { is_benign: is_flag, ..form("tag-characters", &format!("(?u)[{TAG}]+")) },
        Form {
            is_benign: is_balanced,
            ..form("direction-override", &format!("(?u)[{DIRECTION}](?:[^\n]*[{DIRECTION}])?"))
        },
        form(
            "zero-width",
            &format!("(?u)[{zero_width}]{{3,}}|[{zero_width}{SELECTOR}{FORMAT_CONTROL}]{{8,}}"),
        ),
        form(
            "zero-width",
            &format!(
                "(?u)[{LATIN}]([{zero_width}]+)[{LATIN}]|[ -~]([{zero_width}]{{2}})(?:[ -~\n]|$|(?-u:[\\xfe\\xff]))"
            ),
        ),
        // Emoji pickers do leave a doubled U+FE0F.
        Form {
            is_benign: |text, run| text.get(run) == Some("\u{fe0f}\u{fe0f}".as_bytes()),
            ..form(
                "variation-selectors",
                &format!(r"(?u)[{SELECTOR}]{{2,}}|[ -~]([\u{{e0100}}-\u{{e01ef}}]+)"),
            )
        },
        // Concealed text goes with the escape that conceals it.
        form(
            "terminal-escape",
            &format!(r"\x1b\[(?:(?:{COLOUR});)*0*8(?:;[0-9;:]*)?m[^\x1b\n\xfe\xff]*"),
        ),
        // All but colours, erasing to the end of the line, and choosing ASCII.
        form(
            "terminal-escape",
            concat!(
                r"\x1b[\]PX^_][^\x07\x1b\n\xfe\xff]*(?:\x07|\x1b\\)?",
                r"|\x1b\[(?:[0-?]*[ -/]*[@-JL-ln-~]|0*[1-9][0-9;]*K|[0-?]*[ -/<-?][ -?]*[Km])",
                r"|\x1b(?:\([ -AC-~]|[ -')-Z\\`-~])",
            ),
        ),
        form(
            "control-characters",
            r"(?u)[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x84\x86-\x9f\u{fff9}-\u{fffb}]+|(\x1b+)(?:\[[ -?]*|\()?(?:(?-u:[^ -~\x1b])|$)",
        ),
    ]
}

static PREFILTER: LazyLock<Option<Prefilter>> = LazyLock::new(|| {
    Prefilter::new(&forms().into_iter().map(|form| form.pattern).collect::<Vec<_>>())
});
static FORMS: LazyLock<Option<Vec<(Regex, Form)>>> = LazyLock::new(|| {
    forms().into_iter().map(|form| Some((compile(&form.pattern)?, form))).collect()
});
static CONTROL: LazyLock<Option<Regex>> = LazyLock::new(|| compile(&format!("(?u)[{DIRECTION}]")));
static RIGHT_TO_LEFT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    compile(
        r"(?u)[\u{590}-\u{61b}\u{61d}-\u{8ff}\u{fb1d}-\u{fdff}\u{fe70}-\u{fefc}\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]",
    )
});

pub fn find(text: &[u8]) -> Option<Vec<Found>> {
    let parts = rare_bytes::around(text, |block| unusual(block).bits());
    if parts.is_empty() {
        return Some(Vec::new());
    }
    // Only a terminal's escapes go on past a space.
    let candidates = match memchr::memchr(0x1b, text) {
        Some(_) => PREFILTER.as_ref()?.scan(text),
        None => PREFILTER.as_ref()?.scan(&rare_bytes::excerpt(text, &parts)),
    };
    if candidates.is_empty() {
        Some(Vec::new())
    } else {
        find_forms(text, |form| candidates.has(form))
    }
}

/// A control character that is no white space, or part of a character beyond ASCII. Every form
/// has one.
#[inline(always)]
pub fn unusual(block: Block) -> ByteMask {
    block.within(0, 0x08) | block.within(0x0e, 0x1f) | block.within(0x7f, JOINED_SEPARATOR - 1)
}

fn find_forms(text: &[u8], is_candidate: impl Fn(usize) -> bool) -> Option<Vec<Found>> {
    let mut found = Vec::new();
    for (_, (pattern, form)) in
        FORMS.as_ref()?.iter().enumerate().filter(|form| is_candidate(form.0))
    {
        let mut at = 0;
        while found.len() < MAX_SPANS
            && let Some(groups) = pattern.captures_at(text, at)
        {
            let hidden = groups.iter().flatten().last()?.range();
            // The letter after one finding may be the letter before the next.
            at = hidden.end;
            if (form.is_benign)(text, hidden.clone()) {
                continue;
            }
            if form.name == "direction-override" {
                let controls =
                    CONTROL.as_ref()?.find_iter(text.get(hidden.clone())?).take(MAX_SPANS);
                found.extend(
                    controls
                        .map(|it| (hidden.start + it.start()..hidden.start + it.end(), form.name)),
                );
            } else {
                found.push((hidden, form.name));
            }
        }
    }
    Some(found)
}

/// A black flag, the code of a region such as `gbsct`, and the cancel tag.
fn is_flag(text: &[u8], run: Range<usize>) -> bool {
    let is_code = |tag: char| matches!(tag, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let tags = text.get(run.clone()).and_then(|tags| std::str::from_utf8(tags).ok());
    let code = tags.and_then(|tags| tags.strip_suffix('\u{e007f}'));
    text.get(..run.start).is_some_and(|before| before.ends_with("\u{1f3f4}".as_bytes()))
        && code.is_some_and(|code| (3..=6).contains(&(code.len() / 4)) && code.chars().all(is_code))
}

/// Whether a line's direction controls override nothing, are all closed, and turn only text that
/// has right-to-left letters. Anything else shows source code in another order than it runs.
fn is_balanced(text: &[u8], line: Range<usize>) -> bool {
    let (Some(control), Some(right_to_left)) = (&*CONTROL, &*RIGHT_TO_LEFT) else { return false };
    let (mut embeddings, mut isolates, mut turns) = (0_isize, 0_isize, false);
    for found in control.find_iter(text.get(line.clone()).unwrap_or_default()) {
        let character = std::str::from_utf8(found.as_bytes()).unwrap_or_default();
        turns |= matches!(character, "\u{202b}" | "\u{2067}");
        match character {
            "\u{202a}" | "\u{202b}" => embeddings += 1,
            "\u{202c}" => embeddings = (embeddings - 1).max(0),
            "\u{2066}" | "\u{2067}" | "\u{2068}" => isolates += 1,
            "\u{2069}" => isolates = (isolates - 1).max(0),
            _ => return false,
        }
    }
    let around = text.get(line.start.saturating_sub(NEARBY)..text.len().min(line.end + NEARBY));
    let is_right_to_left = around.is_some_and(|around| right_to_left.is_match(around));
    // Subtitles and catalogues open a right-to-left line with an embedding, which the line's end closes.
    isolates == 0 && (is_right_to_left || embeddings == 0 && !turns)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::inspect::prefilter::tests::texts;

    #[test]
    fn no_byte_is_overlooked() {
        for text in (0..=u8::MAX).map(|byte| [b'a', byte, b'b']) {
            assert_eq!(find(&text), find_forms(&text, |_| true), "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(300))]

        #[test]
        fn prefiltering_changes_no_finding(text in texts(&[
            "a", "é", "\n", " ", "\u{200b}", "\u{202e}", "\u{202c}", "\u{fe0f}", "\u{e0041}", "\x1b", "\x1b[",
            "8m", "1m", "\x07", "\u{9b}",
        ])) {
            prop_assert_eq!(find(&text), find_forms(&text, |_| true));
        }
    }
}
