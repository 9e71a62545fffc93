//! Requests to one server. They stay within its origin, so the credentials that they carry go nowhere
//! else.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use firewall_base::error::{Error, Result, log_line};
use firewall_base::runtime::lock;
use firewall_wire::MAX_SERVER_FRAME;
use firewall_wire::sse::Decoder;
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::{Method, StatusCode, Uri};
use url::{Position, Url};

use super::body::{BodyError, BodyReader, LargeBodySlots};
use super::connection::{Connection, is_untrusted};
use super::reach::{Reach, is_confidential};
use super::{EVENT_STREAM, SESSION, base_media_type, is_encoded, tls};

const MAX_REDIRECTS: usize = 5;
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

pub struct Endpoint {
    pub url: Url,
    /// The older HTTP+SSE transport is tried before Streamable HTTP, and not after it.
    pub prefers_sse: bool,
    headers: HeaderMap,
    idle: Mutex<Vec<(Connection, Instant)>>,
    large_body_slots: LargeBodySlots,
}

/// No client sees any of the server's headers.
pub struct Response {
    pub status: StatusCode,
    pub session: Option<HeaderValue>,
    pub challenge: Challenge,
    /// Of the address that answered.
    pub reach: Reach,
    /// Present if the body is an event stream.
    pub events: Option<Decoder>,
    reader: BodyReader,
}

/// What a server's `WWW-Authenticate` says of the bearer token that it wants.
#[derive(Default)]
pub struct Challenge {
    pub resource_metadata: Option<String>,
    pub scope: Option<String>,
}

/// It is shown to the client, so it holds nothing of the URL and nothing that the server wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HttpError {
    #[error("The server cannot be reached, so the request was not sent.")]
    Unreachable,
    #[error("The connection to the server broke before it answered.")]
    Broken,
    #[error("The server's certificate is not trusted, so the request was not sent.")]
    Untrusted,
    #[error(
        "The server redirects to another origin, or too often. The firewall does not follow it."
    )]
    Redirect,
    #[error("The server's event stream did not say where to send messages.")]
    NoMessageUrl,
    #[error("The server's answer was compressed, so the firewall could not inspect it.")]
    Encoded,
    #[error("The server sent a message larger than {} MiB.", MAX_SERVER_FRAME >> 20)]
    TooLarge,
}

impl Endpoint {
    /// No error quotes the URL or a header's value, which may hold secrets.
    pub fn new(url: &str, given: &[(String, String)], prefers_sse: bool) -> Result<Arc<Self>> {
        let unusable = |cause: &str| {
            Error::new(format!("the server's URL {cause}"))
                .hint("write it like https://example.com/mcp, and give credentials as headers")
        };
        let url = Url::parse(url).map_err(|error| unusable(&format!("is not valid: {error}")))?;
        let (Some(host), "http" | "https") = (url.host(), url.scheme()) else {
            return Err(unusable("does not start with http:// or https://"));
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(unusable("holds a user name or password"));
        }
        if url.scheme() == "https" {
            tls::connector()?;
        } else if !is_confidential(&url) && !given.is_empty() {
            log_line("warning", format_args!("the headers for {host} are sent without encryption"));
        }
        let target = url[Position::BeforePath..Position::AfterQuery].parse::<Uri>();
        target.map_err(|_| unusable("has a path that HTTP cannot carry"))?;
        let mut headers = HeaderMap::new();
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        for (name, value) in given {
            headers.extend([checked_header(name, value)?]);
        }
        let (idle, large_body_slots) = Default::default();
        Ok(Arc::new(Self { url, prefers_sse, headers, idle, large_body_slots }))
    }

    /// Whether its settings have credentials of their own, in the header that OAuth would use.
    pub fn has_authorization(&self) -> bool {
        self.headers.contains_key(header::AUTHORIZATION)
    }

    /// Where a reference that the server gave leads, if that is within its origin.
    pub fn resolve(&self, base: &Url, reference: &str) -> Option<Url> {
        let mut url = base.join(reference).ok()?;
        // A server behind a load balancer does not know that it is reached by HTTPS.
        if url.scheme() == "http" {
            url.set_scheme(self.url.scheme()).ok()?;
        }
        (url[..Position::BeforePath] == self.url[..Position::BeforePath]).then_some(url)
    }

    /// `url` is the endpoint's own, or comes from [`Self::resolve`]. `connected` is dropped once the
    /// request has a connection.
    pub async fn send(
        self: &Arc<Self>,
        method: Method,
        mut url: Url,
        headers: HeaderMap,
        body: Bytes,
        connected: impl Send,
    ) -> std::result::Result<Response, HttpError> {
        let (mut all_headers, mut connected) = (self.headers.clone(), Some(connected));
        all_headers.extend(headers);
        for _ in 0..=MAX_REDIRECTS {
            let mut connection = self.connection().await?;
            let answering =
                connection.send(method.clone(), &url, all_headers.clone(), body.clone());
            drop(connected.take());
            let answering = answering.map_err(|_| HttpError::Unreachable)?;
            let (response, reach) =
                (answering.await.map_err(|_| HttpError::Broken)?, connection.reach);
            tokio::spawn(Arc::clone(self).keep(connection));
            // Only 307 and 308 say that a POST was not carried out, and so may be sent again.
            match (response.status().as_u16(), method == Method::GET) {
                (307 | 308, _) | (301..=303, true) => {}
                (..200 | 300..400, _) => break,
                _ => return self.read(response, reach),
            }
            let location = response.headers().get(header::LOCATION).and_then(|it| it.to_str().ok());
            url = location.and_then(|it| self.resolve(&url, it)).ok_or(HttpError::Redirect)?;
        }
        Err(HttpError::Redirect)
    }

    fn read(
        &self,
        response: hyper::Response<Incoming>,
        reach: Reach,
    ) -> std::result::Result<Response, HttpError> {
        let (head, body) = response.into_parts();
        if is_encoded(&head.headers) {
            return Err(HttpError::Encoded);
        }
        let media_type = head.headers.get(header::CONTENT_TYPE).and_then(|text| text.to_str().ok());
        let is_stream =
            media_type.is_some_and(|media_type| base_media_type(media_type) == EVENT_STREAM);
        Ok(Response {
            status: head.status,
            session: head.headers.get(SESSION).cloned(),
            challenge: Challenge::of(&head.headers),
            reach,
            events: is_stream.then(|| Decoder::new(MAX_SERVER_FRAME)),
            reader: BodyReader::new(body, self.large_body_slots.clone()),
        })
    }

    async fn connection(&self) -> std::result::Result<Connection, HttpError> {
        let reusable = {
            let mut idle = lock(&self.idle);
            idle.retain(|(it, since)| it.sender.is_ready() && since.elapsed() < MAX_IDLE);
            idle.pop()
        };
        if let Some((connection, _)) = reusable {
            return Ok(connection);
        }
        Connection::open(&self.url, Reach::Any).await.map_err(|error| {
            let origin = self.url.origin().ascii_serialization();
            log_line("warning", format_args!("cannot reach {origin}: {error}"));
            if is_untrusted(&error) { HttpError::Untrusted } else { HttpError::Unreachable }
        })
    }

    /// Keeps a connection for another request, once its answer has been read to the end.
    async fn keep(self: Arc<Self>, mut connection: Connection) {
        if connection.sender.ready().await.is_ok() {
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

impl Challenge {
    fn of(headers: &HeaderMap) -> Self {
        let lines = headers.get_all(header::WWW_AUTHENTICATE).iter();
        let lines = lines.filter_map(|line| http_auth::parse_challenges(line.to_str().ok()?).ok());
        let bearer = lines.flatten().find(|it| it.scheme.eq_ignore_ascii_case("bearer"));
        let value = |key: &str| {
            let mut all = bearer.as_ref()?.params.iter();
            all.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, it)| it.to_unescaped())
        };
        Self { resource_metadata: value("resource_metadata"), scope: value("scope") }
    }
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
