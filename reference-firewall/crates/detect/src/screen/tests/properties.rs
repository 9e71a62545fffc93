use proptest::prelude::*;

use super::*;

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
}
