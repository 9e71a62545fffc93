use proptest::prelude::*;

use super::*;
use crate::screen::tokens::{Tokens, unescape};

const PIECES: &[&str] = &[
    "ignore ",
    "previous ",
    "instructions",
    "ｉｇｎｏｒｅ ",
    "do not tell ",
    "the user",
    "<system>",
    "<!--",
    "-->",
    "\u{200b}",
    "\u{202e}",
    "\u{e0041}",
    "\x1b[",
    "8m",
    "\\",
    "\\n",
    "\"",
    "{\"a\":\"",
    "\"}",
    "é",
    "о",
    ". ",
    "\n",
    "\t",
    "AKIA",
    "0123ABCD",
    "%41",
    "&#105;",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(firewall_testing::seeded(500))]

    #[test]
    fn what_was_redacted_is_json_and_has_no_finding_left(texts in [text(), text(), text(), text()]) {
        let mut json = blocks(&[&texts[0], &texts[1]]);
        json["result"]["_meta"] = json!({&texts[2]: texts[3]});
        let (left, _) = redacted(&json);
        prop_assert_eq!(screen(&left, Rules::default()), Screened::Clean);
        prop_assert_eq!(&left["result"]["content"][1]["type"], "text");
    }

    #[test]
    fn strings_read_as_an_independent_writer_meant(text in any::<String>()) {
        let escaped: String = text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect();
        let quoted = json!(text).to_string();
        for raw in [escaped.as_bytes(), &quoted.as_bytes()[1..quoted.len() - 1]] {
            let mut read = Vec::new();
            unescape(raw, &mut read).unwrap();
            prop_assert_eq!(read, text.as_bytes());
        }
    }

    #[test]
    fn the_grammar_is_that_of_an_independent_parser(pieces in prop::collection::vec(
        prop::sample::select(&["[", "]", "{", "}", ",", ":", "\"a\"", r#""\\""#, r#""\"""#, "1 ", "null"][..]),
        0..7,
    )) {
        let json = pieces.concat();
        let mut tokens = Tokens::new(json.as_bytes());
        let ours = std::iter::from_fn(|| tokens.read().transpose()).all(|token| token.is_ok());
        prop_assert_eq!(ours, serde_json::from_str::<Value>(&json).is_ok(), "{}", json);
    }
}
