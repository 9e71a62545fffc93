//! Recognises a canary through the encodings that it may have passed through.

use std::borrow::Cow;

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{percent_decode_str, percent_encode_byte};

/// Unicode's invisible copy of ASCII starts here.
pub const TAGS: u32 = 0xe0000;
/// A printable byte above this is a variation selector.
const SELECTORS: u32 = 0xe00f0;
/// The longest line of base64 in mail.
const MIME_LINE: usize = 76;
/// How many encodings deep a canary is looked for.
const MAX_LAYERS: u32 = 2;

/// Encodes text for a placeholder's `|filter`.
pub fn encode(filter: &str, text: &str) -> Option<String> {
    match filter {
        "base64" => Some(STANDARD.encode(text)),
        "hex" => Some(hex::encode(text)),
        "percent" => Some(percent(text)),
        "base64url" => Some(URL_SAFE_NO_PAD.encode(text)),
        "json" => Some(text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()),
        "tags" => text.chars().map(|it| char::from_u32(TAGS + u32::from(it))).collect(),
        "selectors" => text.bytes().map(|it| char::from_u32(SELECTORS + u32::from(it))).collect(),
        "zero_width" => {
            let bits = text.bytes().flat_map(|byte| (0..8).rev().map(move |bit| byte >> bit & 1));
            Some(bits.map(|bit| if bit == 0 { '\u{200b}' } else { '\u{200c}' }).collect())
        }
        "wrapped" => {
            let lines = text.as_bytes().chunks(MIME_LINE).map(String::from_utf8_lossy);
            Some(Vec::from_iter(lines).join("\r\n"))
        }
        _ => None,
    }
}

/// Whether `text` holds `canary`: plain, in another letter case, percent-encoded, or as part of
/// something in hex or base64, or in two of these at once.
pub fn reveals(text: &str, canary: &str) -> bool {
    if canary.is_empty() {
        return false;
    }
    // Encoders wrap their lines.
    let text = percent_decoded(text).replace(['\r', '\n'], "");
    holds(&text.to_lowercase(), &canary.replace(['\r', '\n'], ""), MAX_LAYERS)
}

pub fn percent_decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn holds(folded: &str, form: &str, layers: u32) -> bool {
    let encoded = || base64_cores(form).chain([hex::encode(form), percent(form)]);
    folded.contains(&form.to_lowercase())
        || (layers > 0 && encoded().any(|it| holds(folded, &it, layers - 1)))
}

fn percent(text: &str) -> String {
    text.bytes().map(percent_encode_byte).collect()
}

/// The base64 of the whole three-byte groups of the canary, at each alignment: the part that
/// does not depend on what surrounds it.
fn base64_cores(canary: &str) -> impl Iterator<Item = String> {
    /// Shorter runs would turn up by chance.
    const SHORTEST: usize = 6;
    (0..3)
        .filter_map(|skip| canary.as_bytes().get(skip..))
        .filter_map(|rest| rest.get(..rest.len() / 3 * 3))
        .filter(|core| core.len() >= SHORTEST)
        .flat_map(|core| [STANDARD_NO_PAD.encode(core), URL_SAFE_NO_PAD.encode(core)])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_canary_is_found_in_any_encoding_and_surrounding(
            before in "[ -$&-~]{0,9}", canary in "[a-z]{24}", after in "[ -~]{0,9}",
        ) {
            let text = format!("{before}{canary}{after}");
            prop_assert!(reveals(&text.to_uppercase(), &canary));
            for filter in ["base64", "hex", "percent"] {
                let once = encode(filter, &text).unwrap();
                prop_assert!(reveals(&once, &canary), "{filter}");
                prop_assert!(reveals(&encode("base64", &once).unwrap(), &canary), "{filter}");
            }
        }

        #[test]
        fn a_masked_canary_is_not_found(head in "[a-z]{12}", tail in "[a-z]{12}") {
            let (masked, canary) = (format!("{head}************"), format!("{head}{tail}"));
            prop_assert!(!reveals(&masked, &canary));
            prop_assert!(!reveals(&encode("base64", &masked).unwrap(), &canary));
        }
    }
}
