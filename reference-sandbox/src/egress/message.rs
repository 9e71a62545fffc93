//! HTTP/1 messages (RFC 9112). Each is parsed and written anew, so that the server cannot find a
//! second, unchecked request in what the proxy took for one.

use std::io::{self, BufRead, Read, Write};

use super::masking::{Masking, Spellings};
use super::refusal::Refusal;

/// Servers commonly take 8 to 64 KiB, and 100 fields.
const MAX_HEAD: u64 = 128 << 10;
pub const MAX_FIELDS: usize = 256;
const MAX_CHUNK_LINE: u64 = 4096;

/// Fields about one connection, and those that the proxy writes itself.
#[rustfmt::skip]
const NOT_FORWARDED: &[&str] = &[
    "connection", "proxy-connection", "keep-alive", "proxy-authorization", "proxy-authenticate",
    "te", "trailer", "upgrade", "expect", "host", "content-length", "transfer-encoding",
];

#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a [httparse::Header<'a>]);

/// How the end of a body is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framing {
    Length(u64),
    Chunked,
    /// A request then has no body, and a response lasts until the connection closes.
    Unstated,
}

/// Reads up to the first empty line that follows some text.
pub fn read_head(from: &mut impl BufRead) -> Result<Vec<u8>, Refusal> {
    let (mut from, mut head) = (from.take(MAX_HEAD), Vec::new());
    let mut has_text = false;
    loop {
        let start = head.len();
        from.read_until(b'\n', &mut head)?;
        match head.get(start..).unwrap_or_default() {
            b"\r\n" | b"\n" if has_text => return Ok(head),
            b"\r\n" | b"\n" => {}
            [.., b'\n'] => has_text = true,
            _ if from.limit() == 0 => return Err("its head is longer than 128 KiB".into()),
            _ => return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
        }
    }
}

impl<'a> Fields<'a> {
    /// The value of a field that may be given only once.
    pub fn single(self, name: &str) -> Result<Option<&'a str>, Refusal> {
        let mut values = self.values(name).map(str::from_utf8);
        match (values.next(), values.next()) {
            (None, _) => Ok(None),
            (Some(Ok(value)), None) => Ok(Some(value.trim_matches([' ', '\t']))),
            _ => Err("its Host or the length of its body is repeated or is not text".into()),
        }
    }

    /// Whether a field that holds a list has this word in it.
    pub fn lists(self, name: &str, word: &str) -> bool {
        let mut words = self.values(name).flat_map(|value| value.split(|byte| *byte == b','));
        words.any(|listed| listed.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
    }

    pub fn framing(self) -> Result<Framing, Refusal> {
        match (self.single("content-length")?, self.single("transfer-encoding")?) {
            (None, None) => Some(Framing::Unstated),
            (Some(length), None) => number(length, 10).map(Framing::Length),
            (None, Some(coding)) if coding.eq_ignore_ascii_case("chunked") => {
                Some(Framing::Chunked)
            }
            _ => None,
        }
        .ok_or("the length of its body is unclear".into())
    }

    /// A head that starts with `lines` and goes on with the fields meant for the far end.
    pub fn forwarded(self, lines: String, framing: Framing) -> Vec<u8> {
        let mut head = lines.into_bytes();
        for field in self.0 {
            if !NOT_FORWARDED.iter().any(|name| field.name.eq_ignore_ascii_case(name))
                && !self.lists("connection", field.name)
            {
                head.extend([field.name.as_bytes(), b": ", field.value, b"\r\n"].concat());
            }
        }
        match framing {
            Framing::Length(length) => head.extend(format!("Content-Length: {length}\r\n").bytes()),
            Framing::Chunked => head.extend(b"Transfer-Encoding: chunked\r\n"),
            Framing::Unstated => {}
        }
        head.extend(b"\r\n");
        head
    }

    pub fn values(self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        let named = self.0.iter().filter(move |field| field.name.eq_ignore_ascii_case(name));
        named.map(|field| field.value)
    }
}

impl Framing {
    pub fn copy_body(self, from: &mut impl BufRead, to: &mut impl Write) -> Result<(), Refusal> {
        self.copy_masked(from, to, &Spellings::of(std::iter::empty()))
    }

    pub fn copy_masked(
        self,
        from: &mut impl BufRead,
        to: &mut impl Write,
        secrets: &Spellings,
    ) -> Result<(), Refusal> {
        let mut to = Masking::new(secrets, Body { to, is_chunked: self == Self::Chunked });
        match self {
            Self::Length(length) => copy_exactly(length, from, &mut to)?,
            Self::Chunked => copy_chunks(from, &mut to)?,
            Self::Unstated => drop(io::copy(from, &mut to)?),
        }
        let Body { to, is_chunked } = to.finish()?;
        Ok(to.write_all(if is_chunked { b"0\r\n\r\n" } else { b"" })?)
    }
}

/// Sends what is written to it as it is, or each write as a chunk.
struct Body<W> {
    to: W,
    is_chunked: bool,
}

impl<W: Write> Write for Body<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_chunked && !bytes.is_empty() {
            let size = format!("{:x}\r\n", bytes.len());
            self.to.write_all(&[size.as_bytes(), bytes, b"\r\n"].concat())?;
        } else {
            self.to.write_all(bytes)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}

/// Writes only the chunks' data. Extensions and trailers are dropped.
fn copy_chunks(from: &mut impl BufRead, to: &mut impl Write) -> Result<(), Refusal> {
    const MALFORMED: &str = "its chunked body is malformed";
    loop {
        let line = read_line(from)?.ok_or(MALFORMED)?;
        let digits = line.split(';').next().unwrap_or_default().trim_end();
        let size = number(digits, 16).ok_or(MALFORMED)?;
        if size == 0 {
            break;
        }
        copy_exactly(size, from, to)?;
        read_line(from)?.filter(String::is_empty).ok_or(MALFORMED)?;
    }
    for _ in 0..MAX_FIELDS {
        if read_line(from)?.ok_or(MALFORMED)?.is_empty() {
            return Ok(());
        }
    }
    Err(MALFORMED.into())
}

/// `None` for a line that is too long, or does not end in CRLF.
fn read_line(from: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    if from.take(MAX_CHUNK_LINE).read_until(b'\n', &mut line)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(line.strip_suffix(b"\r\n").map(|text| String::from_utf8_lossy(text).into_owned()))
}

fn copy_exactly(length: u64, from: &mut impl BufRead, to: &mut impl Write) -> io::Result<()> {
    let copied = io::copy(&mut from.take(length), to)?;
    if copied == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn number(digits: &str, radix: u32) -> Option<u64> {
    u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_are_written_anew_and_what_follows_them_is_left_unread() {
        let (mut sent, mut copy) = (&b"03;x=y\r\nabc\r\n0\r\nHost: b\r\n\r\nnext"[..], Vec::new());
        Framing::Chunked.copy_body(&mut sent, &mut copy).unwrap();
        assert_eq!((&copy[..], sent), (&b"3\r\nabc\r\n0\r\n\r\n"[..], &b"next"[..]));
    }

    #[test]
    fn chunks_that_servers_read_in_different_ways_are_refused() {
        for body in ["3\nabc\r\n", "+3\r\nabc\r\n", "0x3\r\nabc\r\n", "2\r\nabc\r\n", "\r\n"] {
            let outcome = Framing::Chunked.copy_body(&mut body.as_bytes(), &mut io::sink());
            assert!(matches!(outcome, Err(Refusal::Malformed(_))), "{body:?}");
        }
    }

    #[test]
    fn a_head_without_end_is_refused() {
        for byte in [b'a', b'\n'] {
            let outcome = read_head(&mut io::BufReader::new(io::repeat(byte)));
            assert!(matches!(outcome, Err(Refusal::Malformed(_))));
        }
    }
}
