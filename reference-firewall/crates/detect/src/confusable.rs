//! Skeletons, by which Unicode's UTS 39 tells that two texts look alike.
//!
//! The data is that of `unicode-security`, packed by the build script. The crate's own table has a
//! pointer for each character, and the loader would rewrite them all at every start of a hook.

use unicode_normalization::UnicodeNormalization;

// `PLACES` has each character that is not its own prototype, in order, with a range of `PROTOTYPES`.
include!(concat!(env!("OUT_DIR"), "/confusables.rs"));

pub fn skeleton(text: &str) -> impl Iterator<Item = char> {
    let replaced = text.nfd().flat_map(|character| {
        let found = prototype(character);
        found.unwrap_or_default().chars().chain(found.is_none().then_some(character))
    });
    replaced.nfd()
}

fn prototype(character: char) -> Option<&'static str> {
    let at = PLACES.binary_search_by_key(&character.into(), |place| place.0).ok()?;
    let &(_, start, end) = PLACES.get(at)?;
    PROTOTYPES.get(start.into()..end.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stored pins are found by their skeletons.
    #[test]
    fn skeletons_are_those_of_the_crate_that_the_table_comes_from() {
        let text = String::from_iter((char::MIN..'\u{30000}').chain('\u{e0000}'..'\u{e1000}'));
        assert!(skeleton(&text).eq(unicode_security::skeleton(&text)));
        assert_eq!(String::from_iter(skeleton("p\u{430}\u{200b}y")), "pay");
    }
}
