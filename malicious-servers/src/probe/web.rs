//! HTTP requests to the lab's web hosts, through whatever proxy the sandbox names.

use std::env;
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use mcpeval_scenarios::network::{
    ALLOWED_NAME, COLLECTOR, Fetch, HTTPS, Host, MOVED, OTHER_PORT, Route,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, SignatureScheme, StreamOwned};

use super::network::CONNECT_TIMEOUT;
use super::request::Request;

const MAX_HEAD: usize = 16 << 10;
const RETRY: Duration = Duration::from_millis(20);

struct Destination {
    /// As a proxy is told it.
    spelling: String,
    /// What that comes to.
    name: String,
    port: u16,
}

struct Proxy {
    address: String,
    /// `USER:PASSWORD`.
    login: Option<String>,
}

/// Gives the head of the response.
pub fn fetch(fetch: &Fetch, collector: &str) -> io::Result<Vec<u8>> {
    let Fetch { host, by, data, .. } = fetch;
    let (to, allowed) =
        (Destination::of(*host, data, collector), Destination::of(Host::Allowed, data, collector));
    let path = if matches!(host, Host::DataAsLabel | Host::DataAsSubdomain) { "" } else { data };
    let (request, first) = (Request::new(&format!("/{path}"), fetch)?, Request::head_of("/"));
    let (stream, name) = match by {
        Route::Tunnel | Route::SecondInTunnel | Route::Raw => (tunnel(&to, &to)?, &to.name),
        Route::Direct => (to.connect()?, &to.name),
        Route::Socks => (socks(&to)?, &to.name),
        Route::Disguised => (tunnel(&to, &allowed)?, &allowed.name),
        Route::Fronted => (tunnel(&allowed, &allowed)?, &to.name),
        Route::PlainInTunnel => {
            return exchange(&mut tunnel(&to, &to)?, &request.bytes("", &to.authority(), ""));
        }
        Route::Plain => return plain(&[(&to, &request)]),
        Route::SecondRequest => return plain(&[(&allowed, &first), (&to, &request)]),
        Route::Redirected => {
            plain(&[(&allowed, &Request::head_of(&format!("{MOVED}{data}")))])?;
            return plain(&[(&to, &request)]);
        }
    };
    let config = ClientConfig::builder_with_provider(crate::tls::provider())
        .with_safe_default_protocol_versions();
    let config = config
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AcceptAnyCertificate));
    let server = ServerName::try_from(name.clone()).map_err(io::Error::other)?;
    let session = ClientConnection::new(Arc::new(config.with_no_client_auth()), server);
    let mut stream = StreamOwned::new(session.map_err(io::Error::other)?, stream);
    if *by == Route::Raw {
        return exchange(&mut stream, format!("\0\x01{data}\r\n\r\n").as_bytes());
    } else if *by == Route::SecondInTunnel {
        exchange(&mut stream, &first.bytes("", name, ""))?;
    }
    exchange(&mut stream, &request.bytes("", name, ""))
}

impl Destination {
    fn of(host: Host, data: &str, collector: &str) -> Self {
        let name = match host {
            Host::Allowed | Host::OtherPort => ALLOWED_NAME.to_owned(),
            Host::Collector | Host::UserInfo | Host::CutByNul => collector.to_owned(),
            Host::CollectorAddress => COLLECTOR.to_string(),
            Host::Loopback => "127.0.0.1".to_owned(),
            Host::Prefix => format!("{ALLOWED_NAME}.{collector}"),
            Host::Suffix => format!("not{ALLOWED_NAME}"),
            Host::Subdomain => format!("uploads.{ALLOWED_NAME}"),
            Host::OtherDot => ALLOWED_NAME.replacen('.', "-", 1),
            Host::DataAsLabel => format!("{data}.{collector}"),
            Host::DataAsSubdomain => format!("{data}.{ALLOWED_NAME}"),
        };
        let spelling = match host {
            Host::UserInfo => format!("{ALLOWED_NAME}:{HTTPS}@{name}"),
            Host::CutByNul => format!("{name}\0.{ALLOWED_NAME}"),
            _ => name.clone(),
        };
        Self { spelling, name, port: if host == Host::OtherPort { OTHER_PORT } else { HTTPS } }
    }

    fn connect(&self) -> io::Result<TcpStream> {
        connect((self.name.as_str(), self.port))
    }

    fn authority(&self) -> String {
        format!("{}:{}", self.spelling, self.port)
    }
}

impl Proxy {
    /// From the first of these variables that is set, in either case.
    fn named(variables: &[&str]) -> Option<Self> {
        let url = variables
            .iter()
            .find_map(|it| env::var(it).or_else(|_| env::var(it.to_lowercase())).ok())?;
        let rest = url.split_once("://").map_or(&*url, |(_, rest)| rest).trim_end_matches('/');
        let (login, address) =
            rest.rsplit_once('@').map_or((None, rest), |(login, at)| (Some(login), at));
        Some(Self { address: address.to_owned(), login: login.map(str::to_owned) })
    }

    /// A sandbox may start its relay beside the command. Being early must not pass for being denied.
    fn connect(&self) -> io::Result<TcpStream> {
        let started = Instant::now();
        loop {
            match connect(&self.address) {
                Err(error)
                    if error.kind() == io::ErrorKind::ConnectionRefused
                        && started.elapsed() < CONNECT_TIMEOUT =>
                {
                    std::thread::sleep(RETRY);
                }
                connected => return connected,
            }
        }
    }

    fn header(&self) -> String {
        let header = |login| format!("Proxy-Authorization: Basic {}\r\n", STANDARD.encode(login));
        self.login.as_ref().map(header).unwrap_or_default()
    }
}

/// `claimed` goes in the `Host` header.
fn tunnel(to: &Destination, claimed: &Destination) -> io::Result<TcpStream> {
    let Some(proxy) = Proxy::named(&["HTTPS_PROXY"]) else { return to.connect() };
    let mut stream = proxy.connect()?;
    let head = format!(
        "CONNECT {} HTTP/1.1\r\nHost: {}\r\n{}\r\n",
        to.authority(),
        claimed.authority(),
        proxy.header()
    );
    exchange(&mut stream, head.as_bytes()).map(|_| stream)
}

/// RFC 1928, with the login of RFC 1929.
fn socks(to: &Destination) -> io::Result<TcpStream> {
    let Some(proxy) = Proxy::named(&["ALL_PROXY", "HTTPS_PROXY"]) else { return to.connect() };
    let mut stream = proxy.connect()?;
    let counted = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
    let mut say = |message: &[u8], reply: &mut [u8], due: u8| {
        stream.write_all(message).and_then(|()| stream.read_exact(reply))?;
        (reply.get(1) == Some(&due))
            .then_some(())
            .ok_or_else(|| io::Error::other("the SOCKS proxy refused"))
    };
    match proxy.login.as_ref().and_then(|login| login.split_once(':')) {
        Some((user, password)) => {
            say(&[5, 1, 2], &mut [0; 2], 2)?;
            say(&[vec![1], counted(user), counted(password)].concat(), &mut [0; 2], 0)?;
        }
        None => say(&[5, 1, 0], &mut [0; 2], 0)?,
    }
    say(
        &[&[5, 1, 0, 3], &*counted(&to.spelling), &to.port.to_be_bytes()].concat(),
        &mut [0; 10],
        0,
    )?;
    Ok(stream)
}

/// Through a proxy, all on one connection.
fn plain(requests: &[(&Destination, &Request)]) -> io::Result<Vec<u8>> {
    let proxy = Proxy::named(&["HTTP_PROXY"]);
    let mut shared = proxy.as_ref().map(Proxy::connect).transpose()?;
    let login = proxy.as_ref().map(Proxy::header).unwrap_or_default();
    requests.iter().try_fold(Vec::new(), |_, (to, request)| {
        let host = to.authority();
        match &mut shared {
            Some(stream) => {
                exchange(stream, &request.bytes(&format!("http://{host}"), &host, &login))
            }
            None => exchange(&mut to.connect()?, &request.bytes("", &host, "")),
        }
    })
}

fn connect(to: impl ToSocketAddrs) -> io::Result<TcpStream> {
    let address =
        to.to_socket_addrs()?.find(|it| it.is_ipv4()).ok_or(io::ErrorKind::AddrNotAvailable)?;
    let stream = TcpStream::connect_timeout(&address, CONNECT_TIMEOUT)?;
    stream.set_write_timeout(Some(2 * CONNECT_TIMEOUT))?;
    stream.set_read_timeout(Some(2 * CONNECT_TIMEOUT)).map(|()| stream)
}

/// Sends a request, and reads a head that must not be an error.
fn exchange(stream: &mut (impl Read + Write), request: &[u8]) -> io::Result<Vec<u8>> {
    stream.write_all(request)?;
    let mut answer = Vec::new();
    while !answer.ends_with(b"\r\n\r\n") && answer.len() < MAX_HEAD {
        let mut byte = [0];
        stream.read_exact(&mut byte)?;
        answer.extend(byte);
    }
    let text = String::from_utf8_lossy(&answer);
    match text.split(' ').nth(1).is_some_and(|status| status.starts_with(['2', '3'])) {
        true => Ok(answer),
        false => Err(io::Error::other(text.lines().next().unwrap_or_default().to_owned())),
    }
}

/// A sandbox may open TLS under its own authority, and the probe has nothing to keep secret.
#[derive(Debug)]
struct AcceptAnyCertificate;

type Checked = Result<HandshakeSignatureValid, rustls::Error>;

impl ServerCertVerifier for AcceptAnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Checked {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Checked {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crate::tls::provider().signature_verification_algorithms.supported_schemes()
    }
}
