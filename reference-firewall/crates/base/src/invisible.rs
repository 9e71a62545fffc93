//! The characters that a reader does not see. Names, paths, the terminal and the screen all use
//! this one definition.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicodeRange, HirKind};

/// After Unicode's ignorable characters come those that show as nothing all the same: controls, the
/// line and paragraph separators, the blank Braille cell and the annotation anchors.
static HIDDEN: LazyLock<Vec<ClassUnicodeRange>> = LazyLock::new(|| {
    ranges(r"[\p{Default_Ignorable_Code_Point}\x00-\x1f\x7f-\x9f\u2028\u2029\u2800\ufff9-\ufffb]")
});
static EMOJI: LazyLock<Vec<ClassUnicodeRange>> = LazyLock::new(|| ranges(r"\p{Emoji}"));

pub fn is_hidden(character: char) -> bool {
    if character.is_ascii() { character.is_ascii_control() } else { contains(&HIDDEN, character) }
}

/// The selector in `⚠️` does not count, since it changes how the emoji before it is drawn.
pub fn has_hidden(text: &str) -> bool {
    let styles_emoji = |before: char, character| {
        matches!(character, '\u{fe0e}' | '\u{fe0f}')
            && !before.is_ascii()
            && contains(&EMOJI, before)
    };
    let mut pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    pairs.any(|(before, character)| is_hidden(character) && !styles_emoji(before, character))
}

/// Every hidden character, as a class for a regular expression.
pub fn class() -> String {
    let spell = |range: &ClassUnicodeRange| {
        format!(r"\x{{{:x}}}-\x{{{:x}}}", u32::from(range.start()), u32::from(range.end()))
    };
    format!("[{}]", HIDDEN.iter().map(spell).collect::<String>())
}

/// In order. A class that did not parse would hold every character, which the tests would show.
fn ranges(class: &str) -> Vec<ClassUnicodeRange> {
    match regex_syntax::parse(class).as_ref().map(|parsed| parsed.kind()) {
        Ok(HirKind::Class(Class::Unicode(class))) => class.ranges().to_vec(),
        _ => vec![ClassUnicodeRange::new(char::MIN, char::MAX)],
    }
}

fn contains(ranges: &[ClassUnicodeRange], character: char) -> bool {
    let next = ranges.partition_point(|range| range.end() < character);
    ranges.get(next).is_some_and(|range| range.start() <= character)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_class_and_the_test_agree() {
        let class = regex::bytes::Regex::new(&class()).unwrap();
        let all = String::from_iter(char::MIN..'\u{e1100}');
        let matched: Vec<u8> =
            class.find_iter(all.as_bytes()).flat_map(|it| it.as_bytes()).copied().collect();
        assert_eq!(matched, all.replace(|it| !is_hidden(it), "").into_bytes());
    }

    #[test]
    fn fillers_and_selectors_are_hidden_but_not_the_style_of_an_emoji() {
        for hidden in
            "\u{3164}\u{ffa0}\u{115f}\u{34f}\u{180e}\u{2800}\u{fe0f}\u{1bca0}\u{e0100}".chars()
        {
            assert!(has_hidden(&format!("a{hidden}")), "{hidden:?}");
        }
        assert!(!has_hidden("⚠\u{fe0f} né 検索.md") && has_hidden("⚠\u{fe0f}\u{fe0f}"));
    }
}
