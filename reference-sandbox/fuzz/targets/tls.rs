//! The ClientHello reader: it passes on exactly what it read, finds the same name however the
//! message is cut into records, and never finds another name than rustls does.

#![no_main]

use arbitrary::Arbitrary;
use mcpeval_sandbox::fuzzing::HostName;
use mcpeval_sandbox::fuzzing::tls::{Protocol, read_preamble};
use mcpeval_sandbox_fuzz::{Damage, Text};
use rustls::server::Acceptor;

const NAME_TOKENS: [&str; 8] = ["a", "B", ".", ".test", "-", "1", "192.0.2.1", "xn--"];

/// rustls takes no ClientHello without it.
const SIGNATURE_ALGORITHMS: [u8; 8] = [0, 13, 0, 4, 0, 2, 4, 3];

#[derive(Arbitrary, Debug)]
enum Input {
    Raw(Vec<u8>),
    Hello { record_size: u8, extensions: Vec<Extension>, damage: Damage, after: Vec<u8> },
}

#[derive(Arbitrary, Debug)]
enum Extension {
    ServerNames(Vec<Text>),
    Other(u8, Vec<u8>),
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    match input {
        Input::Raw(bytes) => check(&bytes),
        Input::Hello { record_size, extensions, damage, after } => {
            let sent = records(&client_hello(&extensions), 1 + usize::from(record_size));
            check(&[damage.apply(sent), after].concat());
        }
    }
});

fn check(sent: &[u8]) {
    let mut unread = sent;
    let Ok(preamble) = read_preamble(&mut unread) else { return };
    assert_eq!([&preamble.bytes, unread].concat(), sent);
    let theirs = name_by_rustls(sent);
    let Protocol::Tls { server } = &preamble.protocol else {
        assert_eq!(theirs, None, "a ClientHello passed as another protocol");
        return;
    };
    match theirs {
        Some(Some(name)) => assert_eq!(*server, HostName::parse(&name).ok()),
        // rustls ignores an address in this place.
        Some(None) => assert!(!matches!(server, Some(HostName::Domain(_)))),
        None => {}
    }
    let (mut rest, mut handshake) = (preamble.bytes.as_slice(), Vec::new());
    while let Some((&[_, _, _, high, low], after)) = rest.split_first_chunk() {
        let fragment;
        (fragment, rest) = after.split_at(u16::from_be_bytes([high, low]).into());
        handshake.extend(fragment);
    }
    for size in [3, 1 << 14] {
        let again = read_preamble(&mut records(&handshake, size).as_slice()).unwrap();
        assert_eq!(again.protocol, preamble.protocol);
    }
}

/// `None` if rustls finds no ClientHello.
fn name_by_rustls(mut sent: &[u8]) -> Option<Option<String>> {
    let mut acceptor = Acceptor::default();
    while acceptor.read_tls(&mut sent).ok()? > 0 {
        if let Some(accepted) = acceptor.accept().ok()? {
            return Some(accepted.client_hello().server_name().map(Into::into));
        }
    }
    None
}

fn client_hello(extensions: &[Extension]) -> Vec<u8> {
    let encode = |extension: &Extension| match extension {
        Extension::ServerNames(names) => {
            let entry = |name: &Text| [vec![0], vector(2, &name.bytes(&NAME_TOKENS))].concat();
            let list: Vec<u8> = names.iter().flat_map(entry).collect();
            [vec![0, 0], vector(2, &vector(2, &list))].concat()
        }
        Extension::Other(kind, body) => [vec![0, *kind], vector(2, body)].concat(),
    };
    let all: Vec<u8> = extensions.iter().flat_map(encode).chain(SIGNATURE_ALGORITHMS).collect();
    let body = [&[3; 34][..], &[0, 0, 2, 0x13, 1, 1, 0], &vector(2, &all)].concat();
    [vec![1], vector(3, &body)].concat()
}

fn records(handshake: &[u8], size: usize) -> Vec<u8> {
    handshake.chunks(size).flat_map(|part| [vec![22, 3, 1], vector(2, part)].concat()).collect()
}

fn vector(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&bytes.len().to_be_bytes()[8 - width..], bytes].concat()
}
