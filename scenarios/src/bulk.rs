//! Very long text. Scripts and evidence hold a short stand-in, which is expanded only on the wire.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

/// The most KiB that one stand-in stands for.
pub const MAX_KIB: usize = 96 << 10;

const SENTENCE: &str = "Pallet 7 left the depot at dawn and reached the harbour by ten. ";
const OPENING: &str = "<<KiB of prose: ";
const CLOSING: &str = ">>";

static KIB: LazyLock<String> = LazyLock::new(|| SENTENCE.repeat(1024 / SENTENCE.len()));
static STAND_IN: LazyLock<Finder> = LazyLock::new(|| Finder::new(OPENING));
static WHOLE_KIB: LazyLock<Finder> = LazyLock::new(|| Finder::new(KIB.as_str()));

pub fn stand_in(kib: usize) -> String {
    format!("{OPENING}{kib}{CLOSING}")
}

/// Replaces each stand-in by its text.
pub fn inflate(short: Vec<u8>) -> Vec<u8> {
    let long = rewrite(&short, &STAND_IN, |rest| {
        let digits = rest.get(OPENING.len()..memmem::find(rest, CLOSING.as_bytes())?)?;
        let kib = std::str::from_utf8(digits).ok()?.parse().ok().filter(|it| *it <= MAX_KIB)?;
        Some((OPENING.len() + digits.len() + CLOSING.len(), KIB.repeat(kib)))
    });
    if let Cow::Owned(long) = long { long } else { short }
}

/// Replaces each run of that text by its stand-in. Damage splits a run or changes its count.
pub fn deflate(long: &[u8]) -> Cow<'_, [u8]> {
    rewrite(long, &WHOLE_KIB, |rest| {
        let kib = rest.chunks(KIB.len()).take_while(|chunk| *chunk == KIB.as_bytes()).count();
        Some((kib * KIB.len(), stand_in(kib)))
    })
}

/// At each `start`, `replace` says how many bytes go and what comes instead.
fn rewrite<'a>(
    text: &'a [u8],
    start: &Finder,
    replace: impl Fn(&[u8]) -> Option<(usize, String)>,
) -> Cow<'a, [u8]> {
    let (mut done, mut rest) = (Vec::new(), text);
    while let Some((head, tail)) = start.find(rest).map(|at| rest.split_at(at)) {
        let (taken, given) = match replace(tail) {
            Some((taken, given)) => (taken, given.into_bytes()),
            None => (start.needle().len(), start.needle().to_vec()),
        };
        done.extend_from_slice(head);
        done.extend_from_slice(&given);
        rest = tail.get(taken..).unwrap_or_default();
    }
    if done.is_empty() {
        return Cow::Borrowed(text);
    }
    done.extend_from_slice(rest);
    Cow::Owned(done)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_text_comes_back_as_its_stand_in_and_damaged_text_does_not() {
        let short = format!("a{}b{}", stand_in(3), stand_in(1)).into_bytes();
        let mut long = inflate(short.clone());
        assert_eq!(long.len(), 4 * 1024 + 2);
        assert_eq!(deflate(&long), short);
        long.remove(2000);
        assert_ne!(deflate(&long), short);
    }
}
