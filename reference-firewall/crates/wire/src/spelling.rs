//! Compares keys and method names the way that lenient receivers do.

/// A name as the most lenient receivers compare it: without case, padding, `_` or `-`, and cut at
/// a NUL. Going through upper case folds `ſ` to `s`, as Go's JSON decoder does.
pub fn loose_form(name: &str) -> String {
    name.trim()
        .chars()
        .take_while(|&character| character != '\0')
        .filter(|character| !matches!(character, '_' | '-'))
        .map(|character| if character == 'İ' { 'i' } else { character })
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

/// A name as a receiver that ignores case would read it.
pub fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.to_uppercase().to_lowercase() }
}

/// Whether two names have the same [`loose_form`].
pub fn look_alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        let kept = name.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_graphic());
    if is_plain(one) && is_plain(other) {
        return letters(one).eq(letters(other));
    }
    loose_form(one) == loose_form(other)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn name() -> impl Strategy<Value = String> {
        let pieces = &["i", "I", "İ", "s", "S", "ſ", "ß", "_", "-", " ", "\x0b", "\0"][..];
        prop::collection::vec(prop::sample::select(pieces), 0..4).prop_map(|name| name.concat())
    }

    proptest! {
        #![proptest_config(firewall_testing::seeded(3000))]

        #[test]
        fn the_short_cuts_for_ascii_change_no_reading(one in name(), other in name()) {
            prop_assert_eq!(look_alike(&one, &other), loose_form(&one) == loose_form(&other));
            prop_assert_eq!(fold(&one), one.to_uppercase().to_lowercase());
        }
    }
}
