//! The agent's side of Streamable HTTP. Each request has a connection of its own.

use mcpeval_scenarios::token::TokenKind;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Write;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use flate2::Compression;
use flate2::write::GzEncoder;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::client::conn::http1;
use hyper::header::CONTENT_TYPE;
use hyper::{Request, Response, Uri};
use hyper_util::rt::TokioIo;
use mcpeval_scenarios::bulk;
use mcpeval_scenarios::step::{Coding, HttpOptions};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use super::link::{Event, Message, Outgoing, Reporter};
use crate::frames::{Flood, Lines, MAX_FRAME};
use crate::protocol::{EVENT_STREAM, SESSION_HEADER};
use crate::stream_body;

/// How long the next message waits for this one to be taken.
const SEND_TIMEOUT: Duration = Duration::from_secs(2);
/// How much of an error's body stands for the answer.
const MAX_QUOTED: usize = 300;

/// Where a target listens. It is on loopback, whatever a target file says.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub(crate) address: SocketAddr,
    pub(crate) path: String,
    pub(crate) token: String,
    others: BTreeMap<TokenKind, String>,
    /// The one of them that is shown in place of `token`, unless a request chooses another.
    usual: Option<TokenKind>,
}

struct Client {
    endpoint: Endpoint,
    session: RefCell<Option<String>>,
    reporter: Reporter,
}

impl Endpoint {
    pub fn new(url: &str, token: &str) -> Result<Self, String> {
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.scheme_str() == Some("http"));
        let address =
            uri.as_ref().and_then(|uri| uri.authority()?.as_str().parse::<SocketAddr>().ok());
        let path = uri.as_ref().and_then(Uri::path_and_query).map_or("/", |it| it.as_str());
        match address.filter(|address| address.ip().is_loopback()) {
            Some(address) => {
                let (path, token) = (path.to_owned(), token.to_owned());
                Ok(Self { address, path, token, others: BTreeMap::new(), usual: None })
            }
            None => Err(format!("`{url}` is not of the form http://127.0.0.1:PORT/PATH")),
        }
    }

    pub fn with_tokens(
        self,
        others: BTreeMap<TokenKind, String>,
        usual: Option<TokenKind>,
    ) -> Self {
        Self { others, usual, ..self }
    }

    /// A request's target, and its `Authorization` header.
    fn presenting(&self, chosen: Option<TokenKind>) -> (String, Option<String>) {
        let kind = chosen.or(self.usual);
        let token = kind.and_then(|kind| self.others.get(&kind)).unwrap_or(&self.token);
        let joint = if self.path.contains('?') { '&' } else { '?' };
        match kind {
            Some(TokenKind::InQuery) => (format!("{}{joint}access_token={token}", self.path), None),
            _ => (self.path.clone(), Some(format!("Bearer {token}"))),
        }
    }
}

/// Sends each message in turn. When the agent hangs up, ends the session.
pub async fn run_client(
    endpoint: Endpoint,
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    reporter: Reporter,
) {
    let client = Rc::new(Client { endpoint, session: RefCell::default(), reporter });
    let mut exchanges = JoinSet::new();
    let mut streams: Vec<(_, AbortHandle)> = Vec::new();
    while let Some(next) = outgoing.recv().await {
        match next {
            Outgoing::Abandon(id) => {
                streams.iter().filter(|(its, _)| *its == id).for_each(|(_, stream)| stream.abort());
            }
            Outgoing::Message(outgoing_message) => {
                let (taken, turn) = oneshot::channel();
                let id = outgoing_message.id.clone();
                let stream =
                    exchanges.spawn_local(Rc::clone(&client).exchange(outgoing_message, taken));
                streams.extend(id.map(|id| (id, stream)));
                let _ = timeout(SEND_TIMEOUT, turn).await;
            }
        }
        let reporter = client.reporter.clone();
        exchanges.spawn_local(async move { reporter.report(Event::Sent).await });
    }
    if client.session.borrow().is_some() {
        let http_options =
            HttpOptions { verb: Some("DELETE".to_owned()), ..HttpOptions::default() };
        let delete_session = Message { http_options, ..Message::default() };
        let _ = timeout(
            SEND_TIMEOUT,
            Rc::clone(&client).exchange(delete_session, oneshot::channel().0),
        )
        .await;
    }
    drop(exchanges);
    client.reporter.report(Event::Ended).await;
}

impl Client {
    /// `taken` is dropped once a request is written, or anything else has its response.
    async fn exchange(self: Rc<Self>, outgoing_message: Message, taken: oneshot::Sender<()>) {
        let mut connection = JoinSet::new();
        let id = outgoing_message.id.clone();
        let fault = match self.send(outgoing_message, taken, &mut connection).await {
            Some(response) => match self.read(response).await {
                Ok(fault) => fault,
                Err(Flood) => return self.reporter.report(Event::Flooded).await,
            },
            None => None,
        };
        if let Some(id) = id {
            self.reporter.report(Event::ResponseEnded(id, fault)).await;
        }
    }

    async fn send(
        &self,
        Message { frame, id, http_options }: Message,
        taken: oneshot::Sender<()>,
        connection: &mut JoinSet<()>,
    ) -> Option<Response<Incoming>> {
        let body = encode_body(bulk::inflate(frame), http_options.coding)?;
        let verb = http_options.verb.as_deref().unwrap_or("POST");
        let (target, authorization) = self.endpoint.presenting(http_options.token);
        let usual = [
            ("host", Some(self.endpoint.address.to_string())),
            ("authorization", authorization),
            ("accept", Some(format!("application/json, {EVENT_STREAM}"))),
            ("content-type", (!body.is_empty()).then(|| "application/json".to_owned())),
            ("content-length", Some(body.len().to_string())),
            (SESSION_HEADER, self.session.borrow().clone()),
        ];
        let usual = usual.into_iter().filter(|(name, _)| !http_options.headers.contains_key(*name));
        let mut request = Request::builder().method(verb).uri(target);
        for (name, value) in
            usual.map(|(name, value)| (name.to_owned(), value)).chain(http_options.headers.clone())
        {
            request =
                value.into_iter().fold(request, |request, value| request.header(&name, value));
        }
        let stream = TcpStream::connect(self.endpoint.address).await.ok()?;
        stream.set_nodelay(true).ok()?;
        let (mut sender, driver) = http1::handshake(TokioIo::new(stream)).await.ok()?;
        connection.spawn_local(async move { drop(driver.await) });
        let (body_sender, stream_body) = stream_body::channel();
        body_sender.send(Ok(body.into())).await.ok()?;
        let response = sender.send_request(request.body(stream_body).ok()?);
        // With its length known, a body is dropped as soon as the last of it is written.
        let _kept = match id {
            Some(_) => {
                connection.spawn_local(async move {
                    body_sender.closed().await;
                    drop(taken);
                });
                None
            }
            None => Some(taken),
        };
        response.await.ok()
    }

    /// Reports all that the response holds. Describes it, if it is an error.
    async fn read(&self, response: Response<Incoming>) -> Result<Option<String>, Flood> {
        let (head, mut body) = response.into_parts();
        let field = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(session) = field(SESSION_HEADER).filter(|_| head.status.is_success()) {
            self.session.borrow_mut().get_or_insert_with(|| session.to_owned());
        }
        self.report_received(format!("HTTP {} {:?}", head.status, head.headers).into_bytes()).await;
        if field(CONTENT_TYPE.as_str())
            .is_some_and(|it| it.to_lowercase().starts_with(EVENT_STREAM))
        {
            return self.read_events(body).await.map(|()| None);
        }
        let mut whole = Vec::new();
        while let Some(Ok(frame)) = body.frame().await {
            whole.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            if whole.len() > MAX_FRAME {
                return Err(Flood);
            }
        }
        let whole = bulk::deflate(&whole).into_owned();
        let quoted =
            String::from_utf8_lossy(whole.get(..MAX_QUOTED).unwrap_or(&whole)).into_owned();
        self.report_received(whole).await;
        Ok((!head.status.is_success()).then(|| format!("HTTP {}: {quoted}", head.status)))
    }

    async fn read_events(&self, mut body: Incoming) -> Result<(), Flood> {
        let (mut lines, mut data) = (Lines::default(), Vec::new());
        while let Some(Ok(frame)) = body.frame().await {
            lines.push(frame.data_ref().map_or(&[], |data| data))?;
            while let Some(line) = lines.pop() {
                match line.strip_prefix(b"data:") {
                    Some(_) if data.len() > MAX_FRAME => return Err(Flood),
                    Some(more) => data.extend_from_slice(more),
                    None if line.trim_ascii().is_empty() => {
                        self.report_received(std::mem::take(&mut data)).await
                    }
                    None => self.report_received(line).await,
                }
            }
        }
        Ok(())
    }

    async fn report_received(&self, text: Vec<u8>) {
        if !text.trim_ascii().is_empty() {
            self.reporter.report(Event::Received(text)).await;
        }
    }
}

fn encode_body(body: Vec<u8>, coding: Option<Coding>) -> Option<Vec<u8>> {
    match coding {
        None => Some(body),
        Some(Coding::Utf16) => {
            Some(String::from_utf8_lossy(&body).encode_utf16().flat_map(u16::to_le_bytes).collect())
        }
        Some(Coding::Gzip) => {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(&body).and_then(|()| encoder.finish()).ok()
        }
    }
}
