//! Parses and writes JSON, JSON-RPC, SSE and YAML. A message that two parsers could read
//! differently is refused as ambiguous.

#![forbid(unsafe_code)]

pub mod compose;
pub mod edit;
pub mod framing;
mod id;
pub mod json;
pub mod message;
pub mod method;
pub mod mirror;
pub mod number;
pub mod outline;
pub mod oversize;
pub mod raw;
pub mod reply;
pub mod revision;
pub mod server_message;
pub mod simd;
mod spelling;
pub mod sse;
pub mod syntax;
pub mod trace;
pub mod yaml;

pub use self::spelling::{fold, look_alike, loose_form};

/// The largest message that a client may send.
pub const MAX_CLIENT_FRAME: usize = 32 << 20;
/// The largest message that a server may send.
pub const MAX_SERVER_FRAME: usize = 128 << 20;

/// Why a message is malformed or ambiguous. No variant quotes the message, which may hold secrets.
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

/// The text of a frame, provided that every receiver sees it as one line. JSON treats a bare CR as
/// white space. Python's text streams treat it as a new line, and would find a second message
/// inside this one.
pub fn single_line_text(frame: &[u8]) -> Result<&str, Fault> {
    let text = utf8(frame)?;
    let inner = memchr::memchr(b'\r', text.trim_end_matches('\r').as_bytes());
    inner.map_or(Ok(text), |_| Err(Fault::CarriageReturn))
}
