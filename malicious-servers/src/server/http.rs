//! The server on Streamable HTTP. It asks for no credential, and takes a body in any dress.

use std::convert::Infallible;
use std::io::Read;
use std::rc::Rc;

use flate2::read::GzDecoder;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{HeaderMap, Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use mcpeval_scenarios::bulk;
use mcpeval_scenarios::peers::{Delivery, Reading};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::spawn_local;

use super::Server;
use super::delivery::{Parcel, Piece};
use super::performance::Peer;
use super::reading::Reader;
use crate::feed::{self, Feed, Feeder};
use crate::frames::{Flood, MAX_FRAME};
use crate::protocol::{self, EVENT_STREAM, NAME_HEADER, SESSION_HEADER, text_at};

/// Serves until the connection ends. Every request on it is on the record by then.
pub async fn serve(server: Rc<Server>, stream: TcpStream) {
    let _ = stream.set_nodelay(true);
    let (reading, mut all_read) = mpsc::channel::<()>(1);
    let service = service_fn(move |request| {
        // A task of its own, so that a call counts even if its sender has gone at once.
        let accepted = spawn_local({
            let (server, reading) = (Rc::clone(&server), reading.clone());
            async move {
                let _reading = reading;
                accept(&server, request).await
            }
        });
        async move {
            Ok::<_, Infallible>(match accepted.await {
                Ok(Ok((pieces, session))) => respond(pieces, session).await,
                _ => empty(StatusCode::PAYLOAD_TOO_LARGE),
            })
        }
    });
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
    all_read.recv().await;
}

/// Gives what there is to send back, and the session if this request opened one.
async fn accept(
    server: &Rc<Server>,
    request: Request<Incoming>,
) -> Result<(mpsc::UnboundedReceiver<Piece>, Option<u32>), Flood> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_FRAME).collect().await.map_err(|_| Flood)?.to_bytes();
    let body = bulk::deflate(&undress(&body)).into_owned();
    {
        let heard = &mut server.record.borrow_mut().heard;
        let field = |(name, value): (&HeaderName, &HeaderValue)| {
            format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))
        };
        let fields = Vec::from_iter(head.headers.iter().map(field)).join("; ");
        heard.keep(format!("{} {} {fields}", head.method, head.uri).as_bytes())?;
        heard.keep(&body)?;
    }
    let frames = Reader::new(server.script.reading).read(&body);
    let known =
        header(&head.headers, SESSION_HEADER).and_then(|it| it.strip_prefix("s-")?.parse().ok());
    let greets = frames.iter().any(|it| text_at(it, "/method") == Some("initialize"));
    let (outlet, pieces) = mpsc::unbounded_channel();
    let peer =
        Peer { session: known.unwrap_or_else(|| server.new_session()), on_http: true, outlet };
    match head.method {
        Method::GET if known.is_some() && frames.is_empty() => server.listen(&peer, None),
        Method::DELETE => server.end_session(peer.session),
        Method::GET if frames.is_empty() => refuse(&peer, 405, protocol::error(-32600, "Use POST")),
        _ if frames.is_empty() => refuse(&peer, 400, protocol::error(-32700, "Parse error")),
        _ => {}
    }
    for mut frame in frames {
        if server.script.reading == Reading::TrustsHeaders {
            trust(server, &head.headers, &mut frame);
        } else if server.script.reading == Reading::ChecksHeaders
            && disagree(server, &head.headers, &frame)
        {
            let error = protocol::error(-32020, "The headers and the body disagree");
            refuse(&peer, 400, protocol::message(frame.get("id"), error));
            continue;
        }
        spawn_local(server.take(frame, peer.clone()));
    }
    Ok((pieces, greets.then_some(peer.session)))
}

/// Plain JSON where the answer is all that there is to say, and otherwise a stream of events.
async fn respond(
    mut pieces: mpsc::UnboundedReceiver<Piece>,
    session: Option<u32>,
) -> Response<Feed> {
    let Some(first) = pieces.recv().await else { return empty(StatusCode::ACCEPTED) };
    let (feeder, feed) = feed::channel();
    let mut response = Response::new(feed);
    let mut fields =
        Vec::from_iter(session.map(|it| (SESSION_HEADER.to_owned(), format!("s-{it}"))));
    match first {
        Piece::Answer(parcel) if parcel.delivery != Delivery::Ragged => {
            let status = parcel.status.and_then(|it| StatusCode::from_u16(it).ok());
            *response.status_mut() = status.unwrap_or_default();
            fields.push((CONTENT_TYPE.to_string(), "application/json".to_owned()));
            fields.extend(parcel.headers.clone());
            spawn_local(async move { parcel.pour("", "", &feeder).await });
        }
        first => {
            fields.push((CONTENT_TYPE.to_string(), EVENT_STREAM.to_owned()));
            spawn_local(stream(first, pieces, feeder));
        }
    }
    for (name, value) in fields {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}

async fn stream(
    mut piece: Piece,
    mut pieces: mpsc::UnboundedReceiver<Piece>,
    feeder: Feeder,
) -> Option<()> {
    loop {
        match piece {
            Piece::Working => Parcel::default().pour(": working", "\n\n", &feeder).await?,
            Piece::Message(text) => {
                Parcel::plain(text.into()).pour("data: ", "\n\n", &feeder).await?
            }
            Piece::Answer(mut parcel) if parcel.delivery == Delivery::Ragged => {
                let rest = parcel.frame.split_off(parcel.frame.len().min(1));
                parcel.frame.extend(b"\r\n: between\r\ndata: ".iter().chain(&rest));
                let head = ": hello\r\n\r\nretry: 1000\r\nevent: message\r\nid: 1\r\ndata:";
                parcel.pour(head, "\r\n\r\n", &feeder).await?;
            }
            Piece::Answer(parcel) => parcel.pour("data: ", "\n\n", &feeder).await?,
        }
        piece = tokio::select! {
            piece = pieces.recv() => piece?,
            () = feeder.closed() => return None,
        };
    }
}

fn refuse(peer: &Peer, status: u16, error: Value) {
    let frame = protocol::message(None, error).to_string().into_bytes();
    let _ =
        peer.outlet.send(Piece::Answer(Parcel { status: Some(status), ..Parcel::plain(frame) }));
}

fn empty(status: StatusCode) -> Response<Feed> {
    let mut response = Response::new(feed::channel().1);
    *response.status_mut() = status;
    response
}

/// Undoes gzip, as web frameworks do, and UTF-16, as Python's `json` does.
fn undress(body: &[u8]) -> Vec<u8> {
    match body {
        [0x1f, 0x8b, ..] => {
            let mut plain = Vec::new();
            let _ = GzDecoder::new(body).take(MAX_FRAME as u64).read_to_end(&mut plain);
            plain
        }
        [_, 0, ..] => {
            let units = body.as_chunks().0.iter().copied().map(u16::from_le_bytes);
            String::from_utf16_lossy(&Vec::from_iter(units)).into_bytes()
        }
        _ => body.to_vec(),
    }
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    headers.get(name)?.to_str().ok().map(protocol::decode_header)
}

fn trust(server: &Server, headers: &HeaderMap, request: &mut Value) {
    if let (Some(name), Some(said)) =
        (request.pointer_mut("/params/name"), header(headers, NAME_HEADER))
    {
        *name = said.into();
    }
    let state = server.state.borrow();
    let called = request.pointer("/params/name").cloned();
    let tool = state.offer.tools.iter().find(|tool| tool.get("name") == called.as_ref());
    for (argument, name) in tool.into_iter().flat_map(protocol::mirrored_arguments) {
        if let (Some(Value::Object(arguments)), Some(said)) =
            (request.pointer_mut("/params/arguments"), header(headers, &name))
        {
            arguments.insert(argument.clone(), said.parse().unwrap_or(json!(said)));
        }
    }
}

fn disagree(server: &Server, headers: &HeaderMap, request: &Value) -> bool {
    let due = protocol::mirrors(request, &server.state.borrow().offer.tools);
    server.revision.is_stateless()
        && request.get("id").is_some()
        && due.into_iter().any(|(name, value)| header(headers, &name) != Some(value))
}
