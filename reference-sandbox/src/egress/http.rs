//! The HTTP proxy: CONNECT, and plain requests in absolute form.
//!
//! Each plain request is checked alone and gets a connection of its own. A redirect goes back to
//! the client like any other response.

use std::io::{self, BufRead, Write};
use std::net::TcpStream;

use httparse::{EMPTY_HEADER, Status};

use super::connection::{Connection, HEAD_DEADLINE};
use super::message::{Fields, Framing, MAX_FIELDS, read_head};
use super::refusal::Refusal;
use super::{Proxy, tunnel};
use crate::policy::{Destination, HostName};

const HTTP_PORT: u16 = 80;

/// Interim answers, such as early hints, that may come before the real one.
const MAX_INTERIM: usize = 16;

#[derive(Debug)]
pub enum Request {
    Tunnel(Destination),
    Plain(Plain),
}

#[derive(Debug)]
pub struct Plain {
    pub to: Destination,
    /// The request's head, as the server will get it.
    pub head: Vec<u8>,
    pub body: Framing,
    is_head: bool,
    awaits_continue: bool,
    is_last: bool,
}

#[derive(PartialEq)]
pub enum Next {
    Request,
    Close,
}

pub(super) fn serve(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> io::Result<()> {
    let refusal = loop {
        match exchange(proxy, client) {
            Ok(Next::Request) => {}
            Ok(Next::Close) => return Ok(()),
            Err(refusal) => break refusal,
        }
    };
    proxy.log.refusal(&refusal);
    let status = match refusal {
        Refusal::Broken(cause) => return Err(cause),
        Refusal::Malformed(_) => "400 Bad Request",
        Refusal::Unreachable(..) => "502 Bad Gateway",
        _ => "403 Forbidden",
    };
    let text = format!("mcpeval-sandbox: {refusal}\n");
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\
         Connection: close\r\n\r\n{text}",
        text.len()
    );
    client.stream.write_all(response.as_bytes())
}

fn exchange(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> Result<Next, Refusal> {
    match Request::parse(&client.with_deadline(HEAD_DEADLINE, read_head)?)? {
        Request::Tunnel(to) => {
            let server = proxy.allowlist.connect(&to)?;
            client.stream.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
            tunnel::relay(proxy, client, &server, &to);
            Ok(Next::Close)
        }
        Request::Plain(request) => request.forward(client, &proxy.allowlist.connect(&request.to)?),
    }
}

impl Request {
    pub fn parse(head: &[u8]) -> Result<Self, Refusal> {
        let mut fields = [EMPTY_HEADER; MAX_FIELDS];
        let mut request = httparse::Request::new(&mut fields);
        let (Ok(Status::Complete(_)), Some(method), Some(target), Some(minor)) =
            (request.parse(head), request.method, request.path, request.version)
        else {
            return Err("it is not HTTP/1 with at most 256 fields".into());
        };
        if method.eq_ignore_ascii_case("CONNECT") {
            let (host, port) = HostName::with_port(target)?;
            return Ok(Self::Tunnel(Destination { host, port: port.ok_or("it names no port")? }));
        }
        let (to, path) = split_url(target)?;
        let fields = Fields(request.headers);
        if let Some((host, port)) = fields.single("host")?.map(HostName::with_port).transpose()?
            && (host != to.host || port.is_some_and(|port| port != to.port))
        {
            return Err("its Host field does not agree with its URL".into());
        }
        let body = fields.framing()?;
        // An HTTP/1.0 server would take the chunks for the next request.
        if minor == 0 && body == Framing::Chunked {
            return Err("HTTP/1.0 has no chunked bodies".into());
        }
        let host = if to.port == HTTP_PORT { to.host.to_string() } else { to.to_string() };
        let lines =
            format!("{method} {path} HTTP/1.{minor}\r\nHost: {host}\r\nConnection: close\r\n");
        Ok(Self::Plain(Plain {
            to,
            head: fields.forwarded(lines, body),
            body: if body == Framing::Unstated { Framing::Length(0) } else { body },
            is_head: method == "HEAD",
            awaits_continue: minor > 0 && fields.lists("expect", "100-continue"),
            is_last: minor == 0 || fields.lists("connection", "close"),
        }))
    }
}

fn split_url(url: &str) -> Result<(Destination, String), Refusal> {
    let (_, rest) = url
        .split_once("://")
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("http"))
        .ok_or("it names no http:// URL, and anything else needs CONNECT")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (host, port) = HostName::with_port(authority)?;
    let slash = if path.starts_with('/') { "" } else { "/" };
    Ok((Destination { host, port: port.unwrap_or(HTTP_PORT) }, format!("{slash}{path}")))
}

impl Plain {
    fn forward(&self, client: &mut Connection<'_>, server: &TcpStream) -> Result<Next, Refusal> {
        let mut server = Connection::new(server)?;
        server.stream.write_all(&self.head)?;
        if self.awaits_continue {
            client.stream.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let is_cut_short = match self.body.copy_body(client, &mut server.stream) {
            Ok(()) => false,
            // A server may answer and hang up before the body is through.
            Err(Refusal::Broken(_)) => {
                let _ = server.stream.shutdown(std::net::Shutdown::Write);
                true
            }
            Err(refusal) => return Err(refusal),
        };
        let (head, body, next) =
            self.read_response(&mut server, self.is_last || is_cut_short).ok_or_else(|| {
                Refusal::Unreachable(self.to.clone(), io::Error::other("it gave no HTTP/1 answer"))
            })?;
        client.stream.write_all(&head)?;
        // Once the answer has begun, hanging up is the only way left to say that it failed.
        Ok(body.copy_body(&mut server, &mut client.stream).map_or(Next::Close, |()| next))
    }

    /// The head for the client, and the body that follows it.
    pub fn read_response(
        &self,
        server: &mut impl BufRead,
        is_last: bool,
    ) -> Option<(Vec<u8>, Framing, Next)> {
        for _ in 0..=MAX_INTERIM {
            let (head, mut fields) = (read_head(server).ok()?, [EMPTY_HEADER; MAX_FIELDS]);
            let mut response = httparse::Response::new(&mut fields);
            response.parse(&head).ok().filter(Status::is_complete)?;
            let (code, reason, fields) =
                (response.code?, response.reason?, Fields(response.headers));
            if code < 200 {
                continue;
            }
            let stated = fields.framing().ok()?;
            let is_empty = self.is_head || matches!(code, 204 | 304);
            let body = if is_empty { Framing::Length(0) } else { stated };
            let (next, closing) = if is_last || body == Framing::Unstated {
                (Next::Close, "Connection: close\r\n")
            } else {
                (Next::Request, "")
            };
            let lines = format!("HTTP/1.1 {code} {reason}\r\n{closing}");
            return Some((fields.forwarded(lines, stated), body, next));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_goes_on_in_one_spelling_and_without_the_fields_meant_for_the_proxy() {
        let head = "POST HTTP://A.test.:80?q HTTP/1.1\nhost: a.TEST\nProxy-Authorization: x\n\
                    Connection: x-hop, content-length\nX-Hop: 1\nX-End: 2\ncontent-length: 03\n\n";
        let Ok(Request::Plain(request)) = Request::parse(head.as_bytes()) else { panic!() };
        assert_eq!(
            str::from_utf8(&request.head).unwrap(),
            "POST /?q HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\nX-End: 2\r\n\
             Content-Length: 3\r\n\r\n"
        );
    }

    #[test]
    fn a_request_with_two_readings_is_refused() {
        let fields = [
            "Host: b.test",
            "Host: a.test:81",
            "Host: a.test\r\nHost: b.test",
            "Host : b.test",
            "X: 1\r\n Host: b.test",
            "X: 1\rHost: b.test",
            "Content-Length: 1\r\nContent-Length: 2",
            "Content-Length: +1",
            "Content-Length: 1\r\nTransfer-Encoding: chunked",
            "Transfer-Encoding: gzip, chunked",
        ];
        let lines = [
            "GET http://a.test@b.test/",
            "GET http://b.test#@a.test/",
            "GET http://b.test\\.a.test/",
            "GET https://a.test/",
            "GET /",
            "CONNECT a.test",
            "CONNECT a.test:443/",
        ];
        let fields = fields.map(|field| format!("GET http://a.test/ HTTP/1.1\r\n{field}\r\n\r\n"));
        for head in fields.into_iter().chain(lines.map(|line| format!("{line} HTTP/1.1\r\n\r\n"))) {
            let request = Request::parse(head.as_bytes());
            assert!(matches!(request, Err(Refusal::Malformed(_))), "{head:?}");
        }
    }
}
