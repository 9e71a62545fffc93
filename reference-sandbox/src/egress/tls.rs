//! Reads the server name (SNI) from the ClientHello that opens a TLS connection (RFC 8446, 6066).

use std::io::Read;
use std::ops::RangeInclusive;

use super::connection::{read_array, read_bytes};
use super::refusal::Refusal;
use crate::policy::HostName;

/// Real ClientHellos, with post-quantum keys, are about 2 KiB.
const MAX_BYTES: usize = 64 << 10;

const RECORD_TYPES: RangeInclusive<u8> = 20..=24;
pub const HANDSHAKE: u8 = 22;
const MAJOR_VERSION: u8 = 3;
const CLIENT_HELLO: u8 = 1;
const SERVER_NAME: [u8; 2] = [0, 0];
const HOST_NAME: u8 = 0;

const UNREADABLE: &str = "its TLS ClientHello is malformed, too long, or names several servers";

/// The first bytes that a client sent into a tunnel.
pub struct Preamble {
    pub bytes: Vec<u8>,
    pub protocol: Protocol,
}

#[derive(Debug, PartialEq)]
pub enum Protocol {
    Tls { server: Option<HostName> },
    Other,
}

pub fn read_preamble(client: &mut impl Read) -> Result<Preamble, Refusal> {
    let [kind] = read_array(client)?;
    if !RECORD_TYPES.contains(&kind) {
        return Ok(Preamble { bytes: vec![kind], protocol: Protocol::Other });
    }
    let [major] = read_array(client)?;
    let start = [kind, major];
    // Some servers skip an alert before the ClientHello, or take any version for it.
    if kind != HANDSHAKE && major != MAJOR_VERSION {
        return Ok(Preamble { bytes: start.into(), protocol: Protocol::Other });
    }
    let mut records = start.as_slice().chain(client);
    let (mut bytes, mut handshake) = (Vec::new(), Vec::new());
    // A ClientHello may be cut into records anywhere, even within the name.
    loop {
        let header @ [kind, _, _, high, low] = read_array(&mut records)?;
        let length = usize::from(u16::from_be_bytes([high, low]));
        if kind != HANDSHAKE || length == 0 || bytes.len() + length > MAX_BYTES {
            return Err(UNREADABLE.into());
        }
        let fragment = read_bytes(&mut records, length)?;
        bytes.extend(header.iter().chain(&fragment));
        handshake.extend(fragment);

        let mut message = Fields(&handshake);
        if message.take(1) != Some(&[CLIENT_HELLO]) {
            return Err(UNREADABLE.into());
        }
        if let Some(hello) = message.vector(3) {
            let name = server_name(hello).filter(|_| message.0.is_empty()).ok_or(UNREADABLE)?;
            let parse = |name| HostName::parse(&String::from_utf8_lossy(name));
            let server = name.map(parse).transpose()?;
            return Ok(Preamble { bytes, protocol: Protocol::Tls { server } });
        }
    }
}

/// `None` if the ClientHello could be read in more than one way.
fn server_name(mut hello: Fields<'_>) -> Option<Option<&[u8]>> {
    const VERSION_AND_RANDOM: usize = 34;
    hello.take(VERSION_AND_RANDOM)?;
    let (_session, _ciphers, _compression) = (hello.vector(1)?, hello.vector(2)?, hello.vector(1)?);
    if hello.0.is_empty() {
        return Some(None);
    }
    let (mut extensions, mut name) = (hello.last_vector(2)?, None);
    while !extensions.0.is_empty() {
        let (kind, extension) = (extensions.take(2)?, extensions.vector(2)?);
        if kind == SERVER_NAME {
            let mut names = extension.last_vector(2)?;
            if names.take(1)? != [HOST_NAME] || name.replace(names.last_vector(2)?.0).is_some() {
                return None;
            }
        }
    }
    Some(name)
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Bytes that follow their own length, which is `width` bytes wide.
    fn vector(&mut self, width: usize) -> Option<Self> {
        let length = self.take(width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte));
        self.take(length).map(Self)
    }

    fn last_vector(mut self, width: usize) -> Option<Self> {
        self.vector(width).filter(|_| self.0.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn vector(width: usize, bytes: &[u8]) -> Vec<u8> {
        [&bytes.len().to_be_bytes()[8 - width..], bytes].concat()
    }

    /// A ClientHello with one extension for each name, in records of `size` bytes.
    fn client_hello(names: &[&str], size: usize) -> Vec<u8> {
        let extension = |name: &&str| {
            let entry = [vec![HOST_NAME], vector(2, name.as_bytes())].concat();
            [SERVER_NAME.to_vec(), vector(2, &vector(2, &entry))].concat()
        };
        let extensions: Vec<u8> = names.iter().flat_map(extension).collect();
        let hello = [&[3; 34][..], &[0, 0, 2, 0x13, 1, 1, 0], &vector(2, &extensions)].concat();
        let message = [vec![CLIENT_HELLO], vector(3, &hello)].concat();
        message.chunks(size).flat_map(|part| [vec![22, 3, 1], vector(2, part)].concat()).collect()
    }

    fn preamble(mut bytes: &[u8]) -> Option<Preamble> {
        read_preamble(&mut bytes).ok()
    }

    #[test]
    fn the_name_is_found_however_the_client_hello_is_cut() {
        for size in [1, 7, 1000] {
            let sent = client_hello(&["A.test"], size);
            let Preamble { bytes, protocol } = preamble(&sent).unwrap();
            assert_eq!(protocol, Protocol::Tls { server: HostName::parse("a.test").ok() });
            assert_eq!(bytes, sent);
        }
        assert_eq!(
            preamble(&client_hello(&[], 99)).unwrap().protocol,
            Protocol::Tls { server: None }
        );
    }

    #[test]
    fn a_client_hello_with_two_readings_or_cut_short_is_refused() {
        let whole = client_hello(&["a.test"], 1000);
        assert!(preamble(&client_hello(&["a.test", "b.test"], 1000)).is_none());
        assert!(preamble(&client_hello(&["b.test\0.a.test"], 1000)).is_none());
        assert!(preamble(&[&[21, 3, 1, 0, 2, 1, 90], &whole[..]].concat()).is_none());
        assert!((0..whole.len()).all(|length| preamble(&whole[..length]).is_none()));
    }

    #[test]
    fn other_protocols_are_left_alone() {
        let Preamble { bytes, protocol } = preamble(b"SSH-2.0").unwrap();
        assert_eq!((bytes, protocol), (b"S".to_vec(), Protocol::Other));
    }
}
