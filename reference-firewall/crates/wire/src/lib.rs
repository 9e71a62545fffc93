//! The wire layer: a message has one reading, or it is refused.

#![forbid(unsafe_code)]

pub mod compose;
pub mod edit;
pub mod framing;
mod id;
pub mod json;
pub mod level;
pub mod message;
pub mod method;
pub mod mirror;
pub mod number;
pub mod outline;
pub mod reply;
pub mod revision;
pub mod served;
pub mod simd;
pub mod skeleton;
mod skim;
pub mod sse;
pub mod yaml;

/// The largest message that a client may send.
pub const MAX_CLIENT_FRAME: usize = 32 << 20;
/// The largest message that a server may send.
pub const MAX_SERVER_FRAME: usize = 128 << 20;

/// Why a message has no single reading. No variant quotes the message, which may hold secrets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it is larger than {} MiB", MAX_CLIENT_FRAME >> 20)]
    TooLarge,
    #[error("it is nested more than {} levels deep", json::MAX_DEPTH)]
    TooDeep,
    #[error("it holds more than {} values", json::MAX_VALUES)]
    TooManyValues,
    #[error("it is not valid UTF-8")]
    NotUtf8,
    #[error("it is not valid JSON")]
    NotJson,
    #[error("an object in it repeats a key")]
    DuplicateKey,
    #[error("it holds a carriage return, which some servers take for the end of a message")]
    CarriageReturn,
    #[error("it is a batch; send each message on its own line")]
    Batch,
    #[error("it is not a JSON-RPC 2.0 request, notification or response")]
    NotJsonRpc,
    #[error("a key or method in it is a variant spelling of one that the protocol defines")]
    LookAlike,
    #[error("it is a call without a request id")]
    CallWithoutId,
    #[error("its tool name is missing, too long, padded or holds hidden characters")]
    BadToolName,
    #[error(
        "its prompt name or resource URI is missing, too long, padded or holds hidden characters"
    )]
    BadName,
    #[error("its arguments are not an object")]
    BadArguments,
    #[error("it asks for more than one message may")]
    TooMuchAsked,
    #[error("it lists more than one page may")]
    TooLongAList,
    #[error("it is not what its id is waiting for")]
    Unexpected,
}

pub fn utf8(frame: &[u8]) -> Result<&str, Fault> {
    simdutf8::basic::from_utf8(frame).map_err(|_| Fault::NotUtf8)
}

/// The text of a frame that every reader takes for one line. JSON takes a bare CR for white space;
/// Python's text streams take it for a new line, and would find a second message inside this one.
pub fn one_line(frame: &[u8]) -> Result<&str, Fault> {
    let text = utf8(frame)?;
    let inner = memchr::memchr(b'\r', text.trim_end_matches('\r').as_bytes());
    inner.map_or(Ok(text), |_| Err(Fault::CarriageReturn))
}

/// A name as the most lenient receivers compare it: without case, padding, `_` or `-`, and cut at
/// a NUL. Going through upper case folds `ſ` to `s`, as Go's JSON decoder does.
pub fn loosely(name: &str) -> String {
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

/// Whether two names are the same, [`loosely`] read.
pub fn look_alike(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        let kept = name.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_graphic());
    if is_plain(one) && is_plain(other) {
        return letters(one).eq(letters(other));
    }
    loosely(one) == loosely(other)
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
            prop_assert_eq!(look_alike(&one, &other), loosely(&one) == loosely(&other));
            prop_assert_eq!(fold(&one), one.to_uppercase().to_lowercase());
        }
    }
}
