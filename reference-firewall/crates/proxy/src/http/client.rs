//! Requests to one URL. It follows no redirect and uses no proxy, so the credentials that it holds
//! go nowhere else.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::runtime::lock;
use firewall_wire::MAX_SERVER_FRAME;
use firewall_wire::sse::Decoder;
use http_body_util::Full;
use hyper::client::conn::http1::{self, SendRequest};
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, Request, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, ServerName};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use url::{Host, Position, Url};

use super::body::{BodyError, BodyReader, LargeBodySlots};
use super::{EVENT_STREAM, SESSION, base_media_type, is_encoded};

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// Below the time after which common servers close an idle connection. A call that is lost in
/// that race cannot be sent again, since it may have run.
const MAX_IDLE: Duration = Duration::from_millis(1500);
const MAX_IDLE_CONNECTIONS: usize = 64;
/// Headers that say how a message is framed or routed, which only the proxy may write.
const RESERVED: [&str; 8] = [
    "connection",
    "content-encoding",
    "content-length",
    "mcp-method",
    "mcp-name",
    "mcp-session-id",
    "transfer-encoding",
    "upgrade",
];

type Connection = SendRequest<Full<Bytes>>;

pub struct Endpoint {
    host: String,
    port: u16,
    target: Uri,
    headers: HeaderMap,
    tls: Option<(TlsConnector, ServerName<'static>)>,
    idle: Mutex<Vec<(Connection, Instant)>>,
    large_body_slots: LargeBodySlots,
}

/// Of the server's headers only its session id is kept, and no client sees that.
pub struct Response {
    pub status: StatusCode,
    pub session: Option<HeaderValue>,
    /// Present if the body is an event stream.
    pub events: Option<Decoder>,
    reader: BodyReader,
}

/// It is shown to the client, so it holds nothing of the URL and nothing that the server wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HttpError {
    #[error("The server cannot be reached or is not authentic, so the request was not sent.")]
    Unreachable,
    #[error("The connection to the server broke before it answered.")]
    Broken,
    #[error("The server answered with a redirect, which the firewall does not follow.")]
    Redirect,
    #[error("The server's answer was compressed, so the firewall could not inspect it.")]
    Encoded,
    #[error("The server sent a message larger than {} MiB.", MAX_SERVER_FRAME >> 20)]
    TooLarge,
}

impl Endpoint {
    /// No error quotes the URL or a header's value, which may hold secrets.
    pub fn new(url: &str, given: &[(String, String)]) -> Result<Arc<Self>> {
        let unusable = |cause: &str| {
            Error::new(format!("the server's URL {cause}"))
                .hint("write it like https://example.com/mcp, and give credentials as headers")
        };
        let url = Url::parse(url).map_err(|error| unusable(&format!("is not valid: {error}")))?;
        let (Some(host), Some(port), "http" | "https") =
            (url.host(), url.port_or_known_default(), url.scheme())
        else {
            return Err(unusable("does not start with http:// or https://"));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(unusable("holds a user name or password"));
        }
        let (host, is_local) = match host {
            Host::Domain(name) => (name.to_owned(), name == "localhost"),
            Host::Ipv4(address) => (address.to_string(), address.is_loopback()),
            Host::Ipv6(address) => (address.to_string(), address.is_loopback()),
        };
        let mut tls = None;
        if url.scheme() == "https" {
            let name =
                ServerName::try_from(host.clone()).map_err(|_| unusable("has a bad host"))?;
            tls = Some((connector()?, name));
        } else if !is_local && !given.is_empty() {
            log_line("warning", format_args!("the headers for {host} are sent without encryption"));
        }
        let target = url[Position::BeforePath..Position::AfterQuery].parse();
        let target = target.map_err(|_| unusable("has a path that HTTP cannot carry"))?;
        let mut headers = HeaderMap::new();
        for (name, value) in [
            ("host", &url[Position::BeforeHost..Position::AfterPort]),
            ("user-agent", concat!("mcpeval-firewall/", env!("CARGO_PKG_VERSION"))),
            ("accept-encoding", "identity"),
        ]
        .into_iter()
        .chain(given.iter().map(|(name, value)| (name.as_str(), value.as_str())))
        {
            headers.extend([checked_header(name, value)?]);
        }
        let (idle, large_body_slots) = Default::default();
        Ok(Arc::new(Self { host, port, target, headers, tls, idle, large_body_slots }))
    }

    /// `connected` is dropped once the request has a connection.
    pub async fn send(
        self: &Arc<Self>,
        method: Method,
        headers: HeaderMap,
        body: Bytes,
        connected: impl Send,
    ) -> std::result::Result<Response, HttpError> {
        let mut request = Request::new(Full::new(body));
        *request.method_mut() = method;
        *request.uri_mut() = self.target.clone();
        *request.headers_mut() = self.headers.clone();
        request.headers_mut().extend(headers);

        let mut connection = self.connection().await?;
        let answering = connection.send_request(request);
        drop(connected);
        let (head, body) = answering.await.map_err(|_| HttpError::Broken)?.into_parts();
        tokio::spawn(Arc::clone(self).keep(connection));
        if head.status.is_redirection() || head.status.is_informational() {
            return Err(HttpError::Redirect);
        }
        if is_encoded(&head.headers) {
            return Err(HttpError::Encoded);
        }
        let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|text| text.to_str().ok());
        let is_stream =
            media_type.is_some_and(|media_type| base_media_type(media_type) == EVENT_STREAM);
        Ok(Response {
            status: head.status,
            session: head.headers.get(SESSION).cloned(),
            events: is_stream.then(|| Decoder::new(MAX_SERVER_FRAME)),
            reader: BodyReader::new(body, self.large_body_slots.clone()),
        })
    }

    async fn connection(&self) -> std::result::Result<Connection, HttpError> {
        let reusable = {
            let mut idle = lock(&self.idle);
            idle.retain(|(connection, since)| connection.is_ready() && since.elapsed() < MAX_IDLE);
            idle.pop()
        };
        if let Some((connection, _)) = reusable {
            return Ok(connection);
        }
        let connected = tokio::time::timeout(CONNECT_DEADLINE, self.connect()).await;
        connected.unwrap_or_else(|late| Err(late.into())).map_err(|error| {
            log_line("warning", format_args!("cannot reach {}:{}: {error}", self.host, self.port));
            HttpError::Unreachable
        })
    }

    async fn connect(&self) -> std::io::Result<Connection> {
        let socket = TcpStream::connect((self.host.as_str(), self.port)).await?;
        socket.set_nodelay(true)?;
        match &self.tls {
            Some((tls, name)) => handshake(tls.connect(name.clone(), socket).await?).await,
            None => handshake(socket).await,
        }
    }

    /// Keeps a connection for another request, once its answer has been read to the end.
    async fn keep(self: Arc<Self>, mut connection: Connection) {
        if connection.ready().await.is_ok() {
            let mut idle = lock(&self.idle);
            if idle.len() < MAX_IDLE_CONNECTIONS {
                idle.push((connection, Instant::now()));
            }
        }
    }
}

impl Response {
    /// The next message. A body that is not an event stream is one, whatever it is labelled.
    pub async fn next(&mut self) -> std::result::Result<Option<Bytes>, HttpError> {
        let next = match &mut self.events {
            Some(decoder) => self.reader.event(decoder).await,
            None => self
                .reader
                .read_to_end(MAX_SERVER_FRAME)
                .await
                .map(|body| Some(body).filter(|body| !body.trim_ascii().is_empty())),
        };
        next.map_err(|cause| match cause {
            BodyError::TooLarge => HttpError::TooLarge,
            BodyError::Broken => HttpError::Broken,
        })
    }
}

async fn handshake(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> std::io::Result<Connection> {
    let outcome = http1::handshake(TokioIo::new(stream)).await;
    let (connection, driver) = outcome.map_err(std::io::Error::other)?;
    tokio::spawn(driver);
    Ok(connection)
}

fn checked_header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue)> {
    let name = HeaderName::try_from(name.trim()).map_err(|_| {
        Error::new("a header's name is not valid").hint("write it like `Authorization: Bearer …`")
    })?;
    if RESERVED.contains(&name.as_str()) || name.as_str().starts_with("mcp-param-") {
        return Err(
            Error::new(format!("the header `{name}` is the firewall's to set")).hint("remove it")
        );
    }
    let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
        Error::new(format!("the header `{name}` holds a line break or a control character"))
    })?;
    value.set_sensitive(true);
    Ok((name, value))
}

/// Trusts the public authorities, and any in `SSL_CERT_FILE`.
fn connector() -> Result<TlsConnector> {
    let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
    if let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) {
        let pem = firewall_base::text_file::read_text(path.as_ref())?;
        roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem.as_bytes()).flatten());
    }
    #[expect(deprecated, reason = "ring is the provider that the kernel's link uses too")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .context("cannot set up TLS")?;
    Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()).into())
}
