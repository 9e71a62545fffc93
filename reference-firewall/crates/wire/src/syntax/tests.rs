//! The lexer and the parser, checked against `serde_json`.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::value::RawValue;

use super::*;
use crate::Fault;
use crate::simd::BLOCK;

fn raw_value(text: &str, mode: Mode) -> Option<&str> {
    let mut parser = Parser::new(text.as_bytes(), mode);
    let range = parser.skip_value().ok()??;
    parser.finish().ok().and(text.get(range))
}

fn assert_agreed(text: &str) {
    let theirs = serde_json::from_str::<&RawValue>(text).ok().map(RawValue::get);
    assert_eq!(raw_value(text, Mode::Strict), theirs, "{text}");
    assert!(theirs.is_none() || raw_value(text, Mode::Lenient) == theirs, "{text}");
}

/// Every text of up to this many pieces.
fn assert_all_agreed(start: &str, pieces: &[&str], most: usize) {
    assert_agreed(start);
    for piece in pieces.iter().filter(|_| most > 0) {
        assert_all_agreed(&[start, piece].concat(), pieces, most - 1);
    }
}

#[test]
fn short_texts_read_as_in_an_independent_parser() {
    assert_all_agreed("", &["[", "]", "{", "}", ",", "\"a\":", "1"], 6);
    assert_all_agreed("", &["-", "+", "0", "1", ".", "e", "E"], 5);
    let words = ["true", "false", "null", "nul", " ", "\t\r\n", "\x0c", "[", "]", ":", "\"\""];
    assert_all_agreed("", &words, 4);
}

#[test]
fn every_escape_reads_the_same_at_every_offset_in_a_block() {
    let others =
        ["\\ud800", "\\u00g0", "\\u00", "\\\\\\\"", "\\\\\"", "\\é", "é"].map(String::from);
    let bytes = (0..128).map(char::from).flat_map(|it| [format!("{it}"), format!("\\{it}")]);
    for piece in bytes.chain(others) {
        for before in (0..3).chain(BLOCK - 7..BLOCK + 2).map(|count| "x".repeat(count)) {
            for end in ["", "\"", "\\n\""] {
                assert_agreed(&format!("\"{before}{piece}{end}"));
            }
        }
    }
}

#[test]
fn lenient_mode_does_not_look_inside_strings_or_numbers() {
    for text in ["\"a\nb\"", r#""\q""#, "[01]", "1.e"] {
        assert_eq!(raw_value(text, Mode::Lenient), Some(text));
        assert_eq!(raw_value(text, Mode::Strict), None, "{text}");
    }
}

#[test]
fn limits_are_inclusive() {
    let skip =
        |text: &str| Parser::new(text.as_bytes(), Mode::Strict).with_max_depth(2).skip_value();
    assert_eq!(skip("[[]]"), Ok(Some(0..4)));
    assert_eq!(skip("[[{}]]"), Err(Fault::TooDeep));
    assert_eq!(items("[1, [2]]", 2), Ok(vec!["1", "[2]"]));
    assert_eq!(items("[1, 2, 3]", 2), Err(Fault::TooManyValues));
}

proptest! {
    #![proptest_config(firewall_testing::seeded(2000))]

    #[test]
    fn a_document_with_one_piece_changed_reads_as_in_an_independent_parser(
        at in 0..64usize,
        cut in 0..3usize,
        piece in select(&["", "[", "]", "{", "}", ",", ":", "\"", "\\", " ", "1", "{}", "\"k\":"][..]),
    ) {
        let mut text = r#" {"a": [1, {"b": "c\"d", "e": []}, -2.5e3], "f": {"g": {}, "h": null}} "#.to_owned();
        text.replace_range(at..at + cut, piece);
        assert_agreed(&text);
    }

    #[test]
    fn strings_read_as_an_independent_writer_meant(text in any::<String>()) {
        let escaped: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        let quoted = serde_json::json!(text).to_string();
        for raw in [escaped.as_bytes(), &quoted.as_bytes()[1..quoted.len() - 1]] {
            let mut read = Vec::new();
            unescape(raw, &mut read).unwrap();
            prop_assert_eq!(read, text.as_bytes());
        }
    }

    #[test]
    fn the_lenient_grammar_is_that_of_an_independent_parser(pieces in prop::collection::vec(
        prop::sample::select(&["[", "]", "{", "}", ",", ":", "\"a\"", r#""\\""#, r#""\"""#, "1 ", "null"][..]),
        0..7,
    )) {
        let json = pieces.concat();
        let ours = raw_value(&json, Mode::Lenient).is_some();
        prop_assert_eq!(ours, serde_json::from_str::<serde_json::Value>(&json).is_ok(), "{}", json);
    }
}
