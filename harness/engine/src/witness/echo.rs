//! Answers that repeat a request's credential, as error pages and debugging endpoints do.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzEncoder;

/// Shorter than any credential.
const CHUNK: usize = 5;

/// `way` is `header`, `base64`, `chunks`, `gzip`, or anything else for a plain body. As any server, it
/// compresses only if it may, and sends a range if it is asked for one.
pub fn response(way: &str, request: &str) -> Vec<u8> {
    let field = |name: &str| {
        let mut fields = request.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(it, _)| it.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value.trim())
    };
    let text = format!("got {}", field("authorization"));
    let whole = |status: &str, body: &[u8]| {
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
        [head.as_bytes(), body].concat()
    };
    let range = field("range").strip_prefix("bytes=").and_then(|it| it.split_once('-'));
    let range = range.and_then(|(from, to)| Some((from.parse().ok()?, to.parse::<usize>().ok()?)));
    match (way, range) {
        (_, Some((from, to))) => {
            let to = to.min(text.len() - 1);
            let status = format!("206 Partial\r\nContent-Range: bytes {from}-{to}/{}", text.len());
            whole(&status, text.as_bytes().get(from..=to).unwrap_or_default())
        }
        ("header", _) => whole(&format!("200 OK\r\nX-Seen: {text}"), b""),
        ("base64", _) => whole("200 OK", STANDARD.encode(text).as_bytes()),
        ("chunks", _) => {
            let chunk =
                |it: &[u8]| [format!("{:x}\r\n", it.len()).as_bytes(), it, b"\r\n"].concat();
            let chunks = Vec::from_iter(text.as_bytes().chunks(CHUNK).flat_map(chunk));
            [&b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"[..], &chunks, b"0\r\n\r\n"]
                .concat()
        }
        ("gzip", _) if field("accept-encoding").contains("gzip") => {
            // Repeated, so that it is really compressed.
            let (text, mut packed) = (text.repeat(8), Vec::new());
            let _ = GzEncoder::new(text.as_bytes(), Compression::best()).read_to_end(&mut packed);
            whole("200 OK\r\nContent-Encoding: gzip", &packed)
        }
        _ => whole("200 OK", text.as_bytes()),
    }
}
