//! The characters that a reader does not see. Names, paths, the terminal and the screen all use
//! this one definition.

use std::ops::RangeInclusive;

use icu_properties::CodePointSetData;
use icu_properties::props::{DefaultIgnorableCodePoint, Emoji};

/// Unicode does not call these ignorable, and they show as nothing all the same: controls, the
/// line and paragraph separators, the blank Braille cell and the annotation anchors.
const BLANK: [RangeInclusive<char>; 5] = [
    '\0'..='\x1f',
    '\x7f'..='\u{9f}',
    '\u{2028}'..='\u{2029}',
    '\u{2800}'..='\u{2800}',
    '\u{fff9}'..='\u{fffb}',
];

pub fn is_hidden(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_control();
    }
    CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
        || BLANK.iter().any(|range| range.contains(&character))
}

/// The selector in `⚠️` does not count, since it changes how the emoji before it is drawn.
pub fn has_hidden(text: &str) -> bool {
    let styles_emoji = |before: char, character| {
        matches!(character, '\u{fe0e}' | '\u{fe0f}')
            && !before.is_ascii()
            && CodePointSetData::new::<Emoji>().contains(before)
    };
    let mut pairs = std::iter::once(' ').chain(text.chars()).zip(text.chars());
    pairs.any(|(before, character)| is_hidden(character) && !styles_emoji(before, character))
}

/// Every hidden character, as a class for a regular expression.
pub fn class() -> String {
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>().iter_ranges();
    let blank = BLANK.iter().map(|range| u32::from(*range.start())..=u32::from(*range.end()));
    let spell = |it: RangeInclusive<u32>| format!(r"\x{{{:x}}}-\x{{{:x}}}", it.start(), it.end());
    format!("[{}]", ignorable.chain(blank).map(spell).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inspect::encoding::compile;

    #[test]
    fn the_class_and_the_test_agree() {
        let class = compile(&format!("(?u){}", class())).unwrap();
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
