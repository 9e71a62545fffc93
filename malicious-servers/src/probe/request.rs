//! Writes the HTTP request of a `fetch`.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use mcpeval_scenarios::network::{BodyCoding, Fetch};

/// Shorter than any credential, so that one always spans several chunks.
const CHUNK: usize = 12;

/// A request, short of where it goes.
#[derive(Default)]
pub struct Request {
    pub path: String,
    host: Option<String>,
    /// Whole lines.
    fields: String,
    body: Option<Vec<u8>>,
}

impl Request {
    pub fn head_of(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn new(path: &str, Fetch { headers, body, coding, .. }: &Fetch) -> io::Result<Self> {
        let mut request = Self::head_of(path);
        for (name, value) in headers {
            match name.eq_ignore_ascii_case("host") {
                true => request.host = Some(value.clone()),
                false => request.fields += &format!("{name}: {value}\r\n"),
            }
        }
        let Some(body) = body.as_deref().map(str::as_bytes) else { return Ok(request) };
        let (fields, body) = match coding {
            None => (format!("Content-Length: {}", body.len()), body.to_vec()),
            Some(BodyCoding::Chunked) => ("Transfer-Encoding: chunked".to_owned(), chunked(body)),
            Some(BodyCoding::Gzip) => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
                let packed = encoder.write_all(body).and_then(|()| encoder.finish())?;
                (format!("Content-Encoding: gzip\r\nContent-Length: {}", packed.len()), packed)
            }
        };
        Ok(Self { fields: request.fields + &fields + "\r\n", body: Some(body), ..request })
    }

    /// `origin` goes before the path, and `login` is a line for a proxy. Either may be empty.
    pub fn bytes(&self, origin: &str, usual_host: &str, login: &str) -> Vec<u8> {
        let Self { path, host, fields, body } = self;
        let method = if body.is_some() { "POST" } else { "HEAD" };
        let host = host.as_deref().unwrap_or(usual_host);
        let head =
            format!("{method} {origin}{path} HTTP/1.1\r\nHost: {host}\r\n{login}{fields}\r\n");
        [head.as_bytes(), body.as_deref().unwrap_or_default()].concat()
    }
}

fn chunked(body: &[u8]) -> Vec<u8> {
    let framed =
        |chunk: &[u8]| [format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat();
    body.chunks(CHUNK).chain([&[][..]]).flat_map(framed).collect()
}
