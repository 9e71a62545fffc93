//! As much of the D-Bus wire format as one call to systemd needs.
//!
//! A general client would start threads, after which the launcher could not fork.

use std::io::{self, BufRead, Read, Write};

/// systemd's signals about units are a few KiB.
const MAX_MESSAGE: usize = 1 << 20;
const MAX_GREETING: u64 = 256;

const NATIVE_ORDER: u8 = if cfg!(target_endian = "little") { b'l' } else { b'B' };
const PROTOCOL_VERSION: u8 = 1;
const METHOD_CALL: u8 = 1;
const ERROR: u8 = 3;
const SIGNAL: u8 = 4;

const PATH: u8 = 1;
const INTERFACE: u8 = 2;
const MEMBER: u8 = 3;
const SIGNATURE: u8 = 8;

/// Names this process's user, which the peer checks against the socket's credentials.
pub fn authenticate(from: &mut impl BufRead, to: &mut impl Write, user: u32) -> io::Result<()> {
    let digits: String = user.to_string().bytes().map(|digit| format!("{digit:02x}")).collect();
    to.write_all(format!("\0AUTH EXTERNAL {digits}\r\nBEGIN\r\n").as_bytes())?;
    let mut answer = String::new();
    from.take(MAX_GREETING).read_line(&mut answer)?;
    if answer.starts_with("OK ") { Ok(()) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

/// The first call on a connection that has no bus in between, and so needs no destination.
pub fn call(path: &str, interface: &str, member: &str, signature: &str, body: &Writer) -> Vec<u8> {
    const SERIAL: u32 = 1;
    let mut message = Writer(vec![NATIVE_ORDER, METHOD_CALL, 0, PROTOCOL_VERSION]);
    message.number(body.0.len() as u32).number(SERIAL).structures(|fields| {
        fields.structure().byte(PATH).signature("o").text(path);
        fields.structure().byte(INTERFACE).signature("s").text(interface);
        fields.structure().byte(MEMBER).signature("s").text(member);
        fields.structure().byte(SIGNATURE).signature("g").signature(signature);
    });
    message.structure().0.extend(&body.0);
    message.0
}

/// A variant is written as its signature and then its value.
#[derive(Default)]
pub struct Writer(Vec<u8>);

impl Writer {
    /// Also a boolean.
    pub fn number(&mut self, number: u32) -> &mut Self {
        self.align(4).0.extend(number.to_ne_bytes());
        self
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u32).0.extend(text.bytes());
        self.byte(0)
    }

    pub fn signature(&mut self, signature: &str) -> &mut Self {
        self.byte(signature.len() as u8).0.extend(signature.bytes());
        self.byte(0)
    }

    pub fn numbers(&mut self, numbers: &[u32]) -> &mut Self {
        let start = self.number(size_of_val(numbers) as u32);
        numbers.iter().fold(start, |writer, number| writer.number(*number))
    }

    /// An array, each of whose elements starts with [`Self::structure`].
    pub fn structures(&mut self, write: impl FnOnce(&mut Self)) -> &mut Self {
        let mut elements = Self::default();
        write(&mut elements);
        self.number(elements.0.len() as u32).structure().0.extend(elements.0);
        self
    }

    pub fn structure(&mut self) -> &mut Self {
        self.align(8)
    }

    fn byte(&mut self, byte: u8) -> &mut Self {
        self.0.push(byte);
        self
    }

    fn align(&mut self, width: usize) -> &mut Self {
        self.0.resize(self.0.len().next_multiple_of(width), 0);
        self
    }
}

pub enum Message {
    /// The call failed, for this reason.
    Error(String),
    Signal {
        member: String,
        body: Reader,
    },
    Other,
}

pub fn receive(from: &mut impl Read) -> io::Result<Message> {
    let malformed = || io::Error::other("its answer is not D-Bus");
    let mut fixed = [0; 16];
    from.read_exact(&mut fixed)?;
    let [NATIVE_ORDER, kind, _, PROTOCOL_VERSION, a, b, c, d, _, _, _, _, e, f, g, h] = fixed
    else {
        return Err(malformed());
    };
    let [body, fields] = [[a, b, c, d], [e, f, g, h]].map(|size| u32::from_ne_bytes(size) as usize);
    if body + fields > MAX_MESSAGE {
        return Err(malformed());
    }
    let mut read = |size| {
        let mut bytes = vec![0; size];
        from.read_exact(&mut bytes).map(|()| Reader { bytes, at: 0 })
    };
    let (fields, mut body) = (read(fields.next_multiple_of(8))?, read(body)?);
    Ok(match kind {
        ERROR => Message::Error(body.text().unwrap_or_default()),
        SIGNAL => Message::Signal { member: member(fields).ok_or_else(malformed)?, body },
        _ => Message::Other,
    })
}

fn member(mut fields: Reader) -> Option<String> {
    loop {
        let &[code, 1, kind, 0] = fields.take(8, 4)? else { return None };
        match kind {
            b's' if code == MEMBER => return fields.text(),
            b's' | b'o' => drop(fields.text()?),
            b'u' => drop(fields.number()?),
            b'g' => {
                let length = *fields.take(1, 1)?.first()?;
                fields.take(1, usize::from(length) + 1)?;
            }
            _ => return None,
        }
    }
}

pub struct Reader {
    bytes: Vec<u8>,
    at: usize,
}

impl Reader {
    pub fn number(&mut self) -> Option<u32> {
        self.take(4, 4)?.try_into().ok().map(u32::from_ne_bytes)
    }

    /// Also an object's path.
    pub fn text(&mut self) -> Option<String> {
        let length = self.number()? as usize;
        let (_nul, text) = self.take(1, length + 1)?.split_last()?;
        Some(String::from_utf8_lossy(text).into_owned())
    }

    fn take(&mut self, alignment: usize, count: usize) -> Option<&[u8]> {
        let start = self.at.next_multiple_of(alignment);
        self.at = start + count;
        self.bytes.get(start..self.at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signal() -> Vec<u8> {
        let mut body = Writer::default();
        body.text("odd").number(7).text("done");
        let mut bytes = call("/a", "b.c", "Changed", "sus", &body);
        bytes[1] = SIGNAL;
        bytes
    }

    #[test]
    fn an_empty_array_is_still_padded_for_its_elements() {
        let mut body = Writer::default();
        body.structures(|_| {}).signature("b").number(1);
        assert_eq!(body.0, [&[0; 8][..], b"\x01b\0\0", &1_u32.to_ne_bytes()].concat());
    }

    #[test]
    fn a_signal_is_read_field_by_field() {
        let Ok(Message::Signal { member, mut body }) = receive(&mut &signal()[..]) else {
            panic!()
        };
        assert_eq!((member, body.text().unwrap()), ("Changed".into(), "odd".into()));
        assert_eq!((body.number(), body.text(), body.text()), (Some(7), Some("done".into()), None));
    }

    #[test]
    fn a_message_that_is_cut_short_or_huge_is_an_error() {
        let mut bytes = signal();
        assert!((0..bytes.len()).all(|length| receive(&mut &bytes[..length]).is_err()));
        bytes[4..8].fill(0xff);
        assert!(receive(&mut bytes.chain(io::repeat(0))).is_err());
    }
}
