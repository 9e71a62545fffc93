//! The egress proxy's HTTP and SOCKS parsers: what they forward has one reading, names the host that
//! was checked, and comes out the same if it is forwarded again.

#![no_main]

use arbitrary::Arbitrary;
use httparse::{EMPTY_HEADER, Header, Status};
use mcpeval_sandbox::fuzzing::http::{Plain, Request};
use mcpeval_sandbox::fuzzing::message::{Framing, read_head};
use mcpeval_sandbox::fuzzing::{Destination, HostName, socks};
use mcpeval_sandbox_fuzz::Text;

#[rustfmt::skip]
const TOKENS: &[&str] = &[
    "GET http://a.test/ HTTP/1.1\r\n", "HTTP/1.1 200 OK\r\n", "GET ", "HEAD ", "CONNECT ", "http://",
    "a.test", "b.test", "[::1]", "192.0.2.1", "0x", ":", ":80", ":443", "/", "?", "@", ".", " ", "\t",
    " HTTP/1.1\r\n", " HTTP/1.0\r\n", "HTTP/1.1 ", "103 ", "204 ", "\r\n", "\r\n\r\n", "\n", "\r",
    "Host: ", "Content-Length: ", "Transfer-Encoding: ", "chunked", "Connection: ", "close", ",",
    "Expect: 100-continue\r\n", "X: ", "0", "3", "abc", ";", "0\r\n\r\n", "3\r\nabc\r\n",
];

/// The proxy adds a few to the 256 that it takes.
const MAX_FIELDS: usize = 300;

#[derive(Arbitrary, Debug)]
enum Input {
    Request(Text),
    Response(Text),
    Chunks(Text),
    Socks(Vec<u8>),
    SocksName(Text),
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    match input {
        Input::Request(text) => check_request(&text.bytes(TOKENS)),
        Input::Response(text) => check_response(&text.bytes(TOKENS)),
        Input::Chunks(text) => check_chunks(&text.bytes(TOKENS)),
        Input::Socks(bytes) => check_socks(&bytes),
        Input::SocksName(name) => check_socks(&socks_request(&name.bytes(TOKENS), 443)),
    }
});

fn check_request(mut sent: &[u8]) {
    let request = match read_head(&mut sent).and_then(|head| Request::parse(&head)) {
        Ok(Request::Plain(request)) => request,
        Ok(Request::Tunnel(to)) => return check_destination(&to),
        Err(_) => return,
    };
    check_destination(&request.to);
    let mut fields = [EMPTY_HEADER; MAX_FIELDS];
    let mut parsed = httparse::Request::new(&mut fields);
    assert_eq!(parsed.parse(&request.head), Ok(Status::Complete(request.head.len())));
    check_head(&request.head, parsed.headers, request.body, Framing::Length(0));
    let [host] = values(parsed.headers, "host")[..] else { panic!("not one Host field") };
    let (name, port) = HostName::with_port(host).unwrap();
    assert_eq!(Destination { host: name, port: port.unwrap_or(80) }, request.to);

    let (method, rest) = request.head.split_at(parsed.method.unwrap().len() + 1);
    if parsed.headers.len() <= 256 {
        let again = plain(&[method, b"http://", host.as_bytes(), rest].concat());
        assert_eq!((again.to, &again.head, again.body), (request.to, &request.head, request.body));
    }
}

fn check_response(mut sent: &[u8]) {
    let request = plain(b"GET http://a.test/ HTTP/1.1\r\n\r\n");
    let Some((head, body, _)) = request.read_response(&mut sent, false) else { return };
    let mut fields = [EMPTY_HEADER; MAX_FIELDS];
    let mut parsed = httparse::Response::new(&mut fields);
    assert_eq!(parsed.parse(&head), Ok(Status::Complete(head.len())));
    if !matches!(parsed.code, Some(204 | 304)) {
        check_head(&head, parsed.headers, body, Framing::Unstated);
    }
}

/// Every line ends in CRLF, and the fields state the framing that the proxy itself uses.
fn check_head(head: &[u8], fields: &[Header], body: Framing, unstated: Framing) {
    let count = |bytes: &[u8]| head.windows(bytes.len()).filter(|it| *it == bytes).count();
    assert_eq!([count(b"\r"), count(b"\n")], [count(b"\r\n"); 2]);
    let stated = match (&*values(fields, "content-length"), &*values(fields, "transfer-encoding")) {
        ([], []) => unstated,
        ([length], []) => Framing::Length(length.parse().unwrap()),
        ([], ["chunked"]) => Framing::Chunked,
        several => panic!("two framings: {several:?}"),
    };
    assert_eq!(stated, body);
}

fn check_chunks(sent: &[u8]) {
    let copy = |mut from: &[u8]| {
        let mut to = Vec::new();
        Framing::Chunked.copy_body(&mut from, &mut to).ok().map(|()| (to, from.len()))
    };
    let Some((forwarded, _)) = copy(sent) else { return };
    assert_eq!(copy(&forwarded), Some((forwarded.clone(), 0)));
    let body = decode_chunks(&forwarded).unwrap();
    assert!(decode_chunks(sent).is_none_or(|theirs| theirs == body));
}

/// By `httparse`'s reader of chunk sizes, which the proxy does not use.
fn decode_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let Ok(Status::Complete((start, size))) = httparse::parse_chunk_size(rest) else {
            return None;
        };
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = rest[start..].split_at_checked(size.try_into().ok()?)?;
        body.extend(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
}

fn check_socks(mut sent: &[u8]) {
    let Some(to) = socks::read_request(&mut sent).ok().filter(|to| to.port != 0) else { return };
    check_destination(&to);
    let by_name = socks_request(to.host.to_string().as_bytes(), to.port);
    assert_eq!(socks::read_request(&mut by_name.as_slice()).unwrap(), to);
}

/// What a refusal tells the user to allow is the same destination.
fn check_destination(to: &Destination) {
    assert_eq!(HostName::with_port(&to.to_string()), Ok((to.host.clone(), Some(to.port))));
}

fn socks_request(name: &[u8], port: u16) -> Vec<u8> {
    [&[5, 1, 0, 3, name.len() as u8], name, &port.to_be_bytes()].concat()
}

fn plain(head: &[u8]) -> Plain {
    let Ok(Request::Plain(request)) = Request::parse(head) else { panic!("not a plain request") };
    request
}

fn values<'a>(fields: &[Header<'a>], name: &str) -> Vec<&'a str> {
    let named = fields.iter().filter(|field| field.name.eq_ignore_ascii_case(name));
    named.map(|field| str::from_utf8(field.value).unwrap()).collect()
}
