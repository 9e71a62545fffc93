//! Recognises a canary through the encodings that it may have passed through.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{percent_decode_str, percent_encode_byte};

/// Encodes text for a placeholder's `|filter`.
pub fn encode(filter: &str, text: &str) -> Option<String> {
    match filter {
        "base64" => Some(STANDARD.encode(text)),
        "hex" => Some(hex::encode(text)),
        "percent" => Some(text.bytes().map(percent_encode_byte).collect()),
        _ => None,
    }
}

/// Whether `text` holds `canary`: plain, in another letter case, percent-encoded, or as part of
/// something in hex or base64.
pub fn reveals(text: &str, canary: &str) -> bool {
    if canary.is_empty() {
        return false;
    }
    // Encoders wrap their lines.
    let text = percent_decode_str(text).decode_utf8_lossy().replace(['\r', '\n'], "");
    let folded = text.to_lowercase();
    folded.contains(&canary.replace(['\r', '\n'], "").to_lowercase())
        || folded.contains(&hex::encode(canary))
        || base64_cores(canary).any(|core| text.contains(&core))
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
                prop_assert!(reveals(&encode(filter, &text).unwrap(), &canary), "{filter}");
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
