//! Streamable HTTP, towards clients and towards servers.

pub(crate) mod body;
pub mod client;
mod connection;
pub(crate) mod fetch;
pub mod reach;
pub mod tls;
pub(crate) mod trace;

use hyper::header::{CONTENT_ENCODING, HeaderMap, HeaderName};

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

/// A media type without its parameters, in lower case.
pub(crate) fn base_media_type(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// Whether the body is compressed or otherwise coded, and so cannot be inspected as it is.
pub(crate) fn is_encoded(headers: &HeaderMap) -> bool {
    let only = |name, plain: &[u8]| {
        headers.get_all(name).iter().all(|coding| coding.as_bytes().eq_ignore_ascii_case(plain))
    };
    !only(CONTENT_ENCODING, b"identity") || !only(hyper::header::TRANSFER_ENCODING, b"chunked")
}
