//! The top level of a message that is too large to keep, read as it streams past. It tells who is
//! waiting for an answer. Some clients write the id after everything else.

use std::time::Duration;

/// Far above the members that a request has.
const MAX_BYTES: usize = 64 << 10;
/// Above the longest id.
const MAX_STRING_BYTES: usize = 2048;
/// How much of a message is read for its id.
pub const MAX_READ_BYTES: usize = 1 << 30;
/// And for how long. A client that stalls half-way is then answered without it.
pub const READ_DEADLINE: Duration = Duration::from_secs(5);

/// The message with each nested value emptied, as in `{"method":"m","params":{},"id":7}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skeleton {
    kept: Vec<u8>,
    depth: usize,
    /// Where in `kept` the open string starts.
    string: Option<usize>,
    is_escaped: bool,
}

impl Skeleton {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes {
            let (was_top, is_plain) = (self.depth <= 1, self.string.is_some() && !self.is_escaped);
            bytes = rest;
            match (*byte, self.string) {
                _ if std::mem::take(&mut self.is_escaped) => {}
                (b'\\', Some(_)) => self.is_escaped = true,
                (b'"', Some(start)) => {
                    self.string = None;
                    if self.kept.len() - start >= MAX_STRING_BYTES {
                        self.kept.truncate(start + 1);
                    }
                }
                (b'"', None) => self.string = Some(self.kept.len()),
                (b'{' | b'[', None) => self.depth += 1,
                (b'}' | b']', None) => self.depth = self.depth.saturating_sub(1),
                (byte, None) if byte.is_ascii_whitespace() => continue,
                _ => {}
            }
            let is_long =
                self.string.is_some_and(|start| self.kept.len() - start >= MAX_STRING_BYTES);
            if (was_top || self.depth <= 1) && !is_long && self.kept.len() < MAX_BYTES {
                self.kept.push(*byte);
            } else if is_plain && self.string.is_some() && !self.is_escaped {
                bytes = memchr::memchr2(b'"', b'\\', rest)
                    .and_then(|at| rest.get(at..))
                    .unwrap_or_default();
            }
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_top_level_is_kept_however_the_message_is_cut() {
        let long = r#"\"}]\\"#.repeat(1000);
        let message =
            format!(r#"{{"a": "{long}", "params": {{"id": 1, "b": ["{long}"]}}, "id": "x\"y"}}"#);
        for size in [1, 7, message.len()] {
            let mut skeleton = Skeleton::default();
            message.as_bytes().chunks(size).for_each(|chunk| skeleton.feed(chunk));
            assert_eq!(skeleton.bytes(), br#"{"a":"","params":{},"id":"x\"y"}"#);
        }
    }
}
