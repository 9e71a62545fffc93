//! Overwrites secrets in a server's answer, as it streams by.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use memchr::memmem;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::secret::MIN_BYTES;

const MASK: u8 = b'*';
const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The usual spellings of some secrets.
pub struct Spellings(Vec<Vec<u8>>);

/// Holds back only the end of an unfinished line, so that an event stream is not delayed.
pub struct Masking<'a, W> {
    spellings: &'a Spellings,
    held: Vec<u8>,
    to: W,
}

impl Spellings {
    pub fn of<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let mut all = Vec::new();
        for value in values.filter(|value| value.len() >= MIN_BYTES) {
            let json = value.replace('\\', "\\\\").replace('"', "\\\"");
            let url = utf8_percent_encode(value, URL_ESCAPED).to_string();
            all.extend([value.into(), hex::encode(value), hex::encode_upper(value), url]);
            all.extend([json.replace('/', "\\/"), json]);
            // In a longer text, it may start at any of three places within a group.
            for rest in (0..3).filter_map(|skipped| value.as_bytes().get(skipped..)) {
                let groups = rest.as_chunks::<3>().0.as_flattened();
                all.extend([STANDARD_NO_PAD.encode(groups), URL_SAFE_NO_PAD.encode(groups)]);
            }
        }
        all.sort();
        all.dedup();
        Self(all.into_iter().map(String::into_bytes).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The length stays the same.
    pub fn mask(&self, bytes: &mut [u8]) {
        for spelling in &self.0 {
            for start in Vec::from_iter(memmem::find_iter(bytes, spelling)) {
                bytes.iter_mut().skip(start).take(spelling.len()).for_each(|byte| *byte = MASK);
            }
        }
    }

    /// How many of the last bytes could be the start of a spelling. They are not compared with one: the
    /// command sees what is held back, and could guess a secret a byte at a time.
    fn unfinished(&self, bytes: &[u8]) -> usize {
        let longest = self.0.iter().map(|it| it.len() - 1).max().unwrap_or(0);
        bytes.iter().rev().take(longest).take_while(|byte| !byte.is_ascii_control()).count()
    }
}

impl<'a, W: Write> Masking<'a, W> {
    pub fn new(spellings: &'a Spellings, to: W) -> Self {
        Self { spellings, held: Vec::new(), to }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.to.write_all(&self.held).map(|()| self.to)
    }
}

impl<W: Write> Write for Masking<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        self.spellings.mask(&mut self.held);
        let ready = self.held.len() - self.spellings.unfinished(&self.held);
        self.to.write_all(self.held.drain(..ready).as_slice())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_held_back_does_not_tell_a_right_guess_from_a_wrong_one() {
        let spellings = Spellings::of(["made-up-value"].into_iter());
        assert_eq!(spellings.unfinished(b"a\nmade"), spellings.unfinished(b"a\nmadx"));
    }

    #[test]
    fn a_secret_is_masked_wherever_the_stream_is_cut_and_nothing_else_waits() {
        let spellings = Spellings::of(["made-up/value+1"].into_iter());
        let basic = STANDARD_NO_PAD.encode("user:made-up/value+1");
        let text = format!("made made-up/value+1 made-up%2Fvalue%2B1 {basic}\n\n");
        for size in 1..text.len() {
            let mut masking = Masking::new(&spellings, Vec::new());
            text.as_bytes().chunks(size).for_each(|part| masking.write_all(part).unwrap());
            let masked = format!("made {0:*<15} {0:*<19} dXNlcjpt{0:*<16}KzE\n\n", "");
            assert_eq!(String::from_utf8_lossy(&masking.to), masked);
        }
    }
}
