//! Strings that match a schema's `pattern`.

use regex_syntax::hir::{Class, Hir, HirKind};

const MAX_LENGTH: usize = 1024;
/// What a class of characters gives, where it has one of them.
const PREFERRED: &str = "abcdefgh1234ABCD-_./";

/// Each `variation` takes other letters and alternatives. An open repetition is made `extra` times
/// more than it must be.
pub fn example(pattern: &str, variation: usize, extra: u32) -> Option<String> {
    let mut text = String::new();
    write(&regex_syntax::parse(pattern).ok()?, variation, extra, &mut text)?;
    Some(text)
}

fn write(part: &Hir, variation: usize, extra: u32, text: &mut String) -> Option<()> {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        _ if part.properties().maximum_len() == Some(0) => {}
        HirKind::Literal(literal) => text.push_str(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            let has =
                |letter: &char| class.iter().any(|it| (it.start()..=it.end()).contains(letter));
            let letter = PREFERRED.chars().filter(has).cycle().nth(variation);
            text.push(letter.or(class.iter().next().map(|range| range.start()))?);
        }
        HirKind::Class(Class::Bytes(_)) => return None,
        HirKind::Repetition(it) => {
            let times = it.min.saturating_add(extra).min(it.max.unwrap_or(u32::MAX));
            (0..times).try_for_each(|_| write(&it.sub, variation, extra, text))?;
        }
        HirKind::Capture(group) => write(&group.sub, variation, extra, text)?,
        HirKind::Concat(parts) => {
            parts.iter().try_for_each(|it| write(it, variation, extra, text))?
        }
        HirKind::Alternation(choices) => {
            write(choices.iter().cycle().nth(variation)?, variation, extra, text)?;
        }
    }
    (text.len() <= MAX_LENGTH).then_some(())
}

/// The validator has no look-ahead or look-behind. Without them, a pattern accepts no less.
pub fn without_look_around(pattern: &str) -> String {
    let (mut kept, mut skipped_depth) = (String::new(), 0_usize);
    let (mut is_escaped, mut in_class) = (false, false);
    for (at, letter) in pattern.char_indices() {
        let is_skipping = skipped_depth > 0;
        let starts = |opening: &&str| pattern.get(at..).is_some_and(|it| it.starts_with(opening));
        match letter {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' | ']' => in_class = letter == '[',
            _ if in_class => {}
            '(' if is_skipping || ["(?=", "(?!", "(?<=", "(?<!"].iter().any(starts) => {
                skipped_depth += 1
            }
            ')' if is_skipping => skipped_depth -= 1,
            _ => {}
        }
        kept.extend((!is_skipping && skipped_depth == 0).then_some(letter));
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_matches_its_pattern() {
        assert_eq!(example(r"^(INV|CRN)-\d{4}[a-z]*$", 0, 0).unwrap(), "INV-1111");
        assert_eq!(example(r"^(INV|CRN)-\d{4}[a-z]*$", 1, 2).unwrap(), "CRN-2222bb");
        assert_eq!(example("(a{999}){999}", 0, 0), None);
    }

    #[test]
    fn only_look_around_is_removed() {
        assert_eq!(without_look_around(r"^(?!\.)(?!.*([)]|\)))(?:a)[(?=]$"), "^(?:a)[(?=]$");
    }
}
