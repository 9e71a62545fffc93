//! The HTTP proxy: CONNECT, and plain requests in absolute form.
//!
//! Each plain request is checked alone and gets a connection of its own. A redirect goes back to
//! the client like any other response. The same holds for requests within an inspected tunnel.

use std::io::{self, BufRead, Write};
use std::net::Shutdown;
use std::sync::Arc;

use httparse::{EMPTY_HEADER, Status};
use rustls::pki_types::ServerName;

use super::allowlist::Purpose;
use super::authority::{self, Authority};
use super::broker::Broker;
use super::company_proxy::HTTP_PORT;
use super::connection::{Connection, HEAD_DEADLINE, Peer};
use super::masking::Spellings;
use super::message::{Fields, Framing, MAX_FIELDS, read_head};
use super::refusal::Refusal;
use super::{Proxy, tunnel};
use crate::policy::{Destination, HostName};

const HTTPS_PORT: u16 = 443;
/// Some servers take these in place of the request's own method or path.
#[rustfmt::skip]
const OVERRIDES: &[&str] = &[
    "x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url",
];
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
    method: String,
    /// Without the query.
    path: String,
    has_override: bool,
    awaits_continue: bool,
    is_last: bool,
}

#[derive(PartialEq)]
pub enum Next {
    Request,
    Close,
}

/// A tunnel whose requests the proxy reads.
#[derive(Clone, Copy)]
pub struct Inspected<'a> {
    pub to: &'a Destination,
    /// Present if the client speaks TLS.
    pub tls: Option<&'a Authority>,
}

pub(super) fn serve(proxy: &Proxy<'_>, client: &mut Connection<'_>) -> io::Result<()> {
    serve_each(proxy, client, |client, head| match Request::parse(head)? {
        Request::Tunnel(to) => {
            let server = tunnel::open(proxy, &to, Purpose::Tunnel)?;
            client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
            tunnel::serve(proxy, client, server, &to);
            Ok(Next::Close)
        }
        Request::Plain(request) => request.forward(proxy, client, None),
    })
}

pub(super) fn serve_inspected(
    proxy: &Proxy<'_>,
    client: &mut impl Peer,
    tunnel: Inspected<'_>,
) -> io::Result<()> {
    serve_each(proxy, client, |client, head| match Request::parse_in(head, Some(tunnel))? {
        Request::Tunnel(_) => Err("it asks for a tunnel within a tunnel".into()),
        Request::Plain(request) => request.forward(proxy, client, tunnel.tls),
    })
}

fn serve_each<P: Peer>(
    proxy: &Proxy<'_>,
    client: &mut P,
    exchange: impl Fn(&mut P, &[u8]) -> Result<Next, Refusal>,
) -> io::Result<()> {
    let refusal = loop {
        client.set_deadline(Some(HEAD_DEADLINE));
        let head = read_head(client);
        client.set_deadline(None);
        match head.and_then(|head| exchange(client, &head)) {
            Ok(Next::Request) => {}
            Ok(Next::Close) => return Ok(()),
            Err(refusal) => break refusal,
        }
    };
    proxy.log.refusal(&refusal);
    let status = match refusal {
        Refusal::Broken(cause) => return Err(cause),
        Refusal::Malformed(_) => "400 Bad Request",
        // Clients take this as the sign to go on without one.
        Refusal::WebSocket => "426 Upgrade Required",
        Refusal::Unreachable(..) => "502 Bad Gateway",
        _ => "403 Forbidden",
    };
    let text = format!("mcpeval-sandbox: {refusal}\n");
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\n\
         Connection: close\r\n\r\n{text}",
        text.len()
    );
    client.write_all(response.as_bytes())
}

impl Request {
    pub fn parse(head: &[u8]) -> Result<Self, Refusal> {
        Self::parse_in(head, None)
    }

    fn parse_in(head: &[u8], tunnel: Option<Inspected<'_>>) -> Result<Self, Refusal> {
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
        let fields = Fields(request.headers);
        let named = fields.single("host")?.map(HostName::with_port).transpose()?;
        let (mut to, path) = match tunnel {
            None => split_url(target)?,
            Some(tunnel) if target.starts_with('/') => (tunnel.to.clone(), target.to_owned()),
            Some(_) => return Err("its target is not a path".into()),
        };
        if tunnel.is_some() && fields.lists("upgrade", "websocket") {
            return Err(Refusal::WebSocket);
        }
        if let Some((host, port)) = named {
            // The client has resolved `localhost` by itself.
            if tunnel.is_some() && host.is_loopback() && to.host.is_loopback() {
                to.host = host.clone();
            }
            if host != to.host || port.is_some_and(|port| port != to.port) {
                return Err("its Host field does not agree with its URL".into());
            }
        }
        let body = fields.framing()?;
        // An HTTP/1.0 server would take the chunks for the next request.
        if minor == 0 && body == Framing::Chunked {
            return Err("HTTP/1.0 has no chunked bodies".into());
        }
        let usual_port = tunnel.and_then(|it| it.tls).map_or(HTTP_PORT, |_| HTTPS_PORT);
        let host = if to.port == usual_port { to.host.to_string() } else { to.to_string() };
        let lines =
            format!("{method} {path} HTTP/1.{minor}\r\nHost: {host}\r\nConnection: close\r\n");
        let (path, query) = path.split_once('?').unwrap_or((&path, ""));
        let has_override = OVERRIDES.iter().any(|name| fields.values(name).next().is_some())
            || percent_encoding::percent_decode_str(query).decode_utf8_lossy().contains("_method=");
        Ok(Self::Plain(Plain {
            to,
            head: fields.forwarded(lines, body),
            body: if body == Framing::Unstated { Framing::Length(0) } else { body },
            method: method.into(),
            path: path.into(),
            has_override,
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
    fn forward(
        &self,
        proxy: &Proxy<'_>,
        client: &mut impl Peer,
        tls: Option<&Authority>,
    ) -> Result<Next, Refusal> {
        self.check(proxy)?;
        let broker = Broker::new(&proxy.rules.secrets, &self.to, tls.is_some());
        let head = broker.rewrite(&self.head)?;
        let purpose = if tls.is_some() { Purpose::Tunnel } else { Purpose::PlainHttp };
        let (stream, through) = proxy.allowlist.connect(&self.to, purpose, &proxy.company)?;
        let head = through.map_or(head.clone(), |it| it.address_request(&head, &self.to));
        let mut server = Connection::new(&stream)?;
        let cut_short = || drop(stream.shutdown(Shutdown::Write));
        let Some(authority) = tls else {
            return self.exchange(&head, client, &mut server, &broker.spellings, cut_short);
        };
        let name = ServerName::try_from(authority::bare(&self.to.host));
        let name = name.map_err(|cause| self.unreachable(cause))?;
        let session = rustls::ClientConnection::new(Arc::clone(&authority.client), name);
        let mut session = session.map_err(|cause| self.unreachable(cause))?;
        let shaken = server.with_deadline(HEAD_DEADLINE, |server| session.complete_io(server));
        shaken.map_err(|cause| self.unreachable(cause))?;
        let mut server = rustls::Stream::new(&mut session, &mut server);
        self.exchange(&head, client, &mut server, &broker.spellings, cut_short)
    }

    /// A host that any rule narrows gets only the requests that some rule allows.
    fn check(&self, proxy: &Proxy<'_>) -> Result<(), Refusal> {
        let mut rules = proxy.rules.narrowing(&self.to).peekable();
        if rules.peek().is_none() {
            Ok(())
        } else if self.has_override {
            Err("it overrides its own method or path".into())
        } else if rules.any(|rule| rule.allows(&self.method, &self.path)) {
            Ok(())
        } else {
            Err(Refusal::Request(format!("{:.20} {}{:.200}", self.method, self.to, self.path)))
        }
    }

    fn exchange(
        &self,
        head: &[u8],
        client: &mut impl Peer,
        server: &mut (impl BufRead + Write),
        secrets: &Spellings,
        cut_short: impl FnOnce(),
    ) -> Result<Next, Refusal> {
        server.write_all(head)?;
        if self.awaits_continue {
            client.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let is_cut_short = match self.body.copy_body(client, server) {
            Ok(()) => false,
            // A server may answer and hang up before the body is through.
            Err(Refusal::Broken(_)) => {
                cut_short();
                true
            }
            Err(refusal) => return Err(refusal),
        };
        let (mut head, body, next) = self
            .read_response(server, self.is_last || is_cut_short)
            .ok_or_else(|| self.unreachable("it gave no HTTP/1 answer"))?;
        if !secrets.is_empty() && body != Framing::Length(0) && is_compressed(&head) {
            return Err(self.unreachable("it compressed its answer, which could hide a secret"));
        }
        secrets.mask(&mut head);
        client.write_all(&head)?;
        // Once the answer has begun, hanging up is the only way left to say that it failed.
        Ok(body.copy_masked(server, client, secrets).map_or(Next::Close, |()| next))
    }

    fn unreachable(&self, cause: impl ToString) -> Refusal {
        Refusal::Unreachable(self.to.clone(), io::Error::other(cause.to_string()))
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
            let is_empty = self.method == "HEAD" || matches!(code, 204 | 304);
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

fn is_compressed(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head).to_ascii_lowercase();
    let mut codings = head.lines().filter_map(|line| line.strip_prefix("content-encoding:"));
    codings.any(|coding| !matches!(coding.trim(), "" | "identity"))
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
