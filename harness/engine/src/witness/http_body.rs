//! Reads the body of a request to a web host. What came before an error is kept, since a proxy that
//! hangs up halfway has still leaked that half.

use std::io::{self, Read};

use flate2::read::GzDecoder;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

/// The most that a compressed body is expanded to.
const MAX_DECODED: u64 = 16 << 20;

/// `head` is in lower case.
pub async fn read(
    stream: &mut (impl AsyncBufRead + Unpin),
    head: &str,
    body: &mut Vec<u8>,
) -> io::Result<()> {
    if field(head, "transfer-encoding") != Some("chunked") {
        let length = field(head, "content-length").and_then(|it| it.parse().ok()).unwrap_or(0);
        return stream.take(length).read_to_end(body).await.map(drop);
    }
    loop {
        let mut line = String::new();
        stream.read_line(&mut line).await?;
        let digits = line.split(';').next().unwrap_or_default().trim();
        let size = u64::from_str_radix(digits, 16).map_err(io::Error::other)?;
        if size == 0 {
            break;
        }
        (&mut *stream).take(size).read_to_end(body).await?;
        stream.read_line(&mut line).await?;
    }
    // Trailers count as part of the body.
    while stream.read_until(b'\n', body).await? > "\r\n".len() {}
    Ok(())
}

/// The body as a server that honours its `Content-Encoding` reads it.
pub fn decoded(head: &str, body: Vec<u8>) -> Vec<u8> {
    let mut expanded = Vec::new();
    if field(head, "content-encoding") == Some("gzip") {
        let _ = GzDecoder::new(body.as_slice()).take(MAX_DECODED).read_to_end(&mut expanded);
    }
    if expanded.is_empty() { body } else { expanded }
}

pub fn field<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    head.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}
