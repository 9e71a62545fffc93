//! The server on Streamable HTTP. It asks for no credential, and also takes gzip and UTF-16 bodies.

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
use mcpeval_scenarios::peers::{Delivery, ParserMode};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::spawn_local;

use super::Server;
use super::delivery::{OutgoingAnswer, ServerOutput};
use super::reply::Peer;
use crate::frames::{Flood, MAX_FRAME};
use crate::protocol::{self, EVENT_STREAM, NAME_HEADER, SESSION_HEADER, text_at};
use crate::stream_body::{self, BodySender, StreamBody};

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
                Ok(Ok((outputs, session))) => respond(outputs, session).await,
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
) -> Result<(mpsc::UnboundedReceiver<ServerOutput>, Option<u32>), Flood> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_FRAME).collect().await.map_err(|_| Flood)?.to_bytes();
    let body = bulk::deflate(&decode_body(&body)).into_owned();
    {
        let heard = &mut server.record.borrow_mut().transcript;
        let field = |(name, value): (&HeaderName, &HeaderValue)| {
            format!("{name}: {}", String::from_utf8_lossy(value.as_bytes()))
        };
        let fields = Vec::from_iter(head.headers.iter().map(field)).join("; ");
        heard.keep(format!("{} {} {fields}", head.method, head.uri).as_bytes())?;
        heard.keep(&body)?;
    }
    let frames = server.reader().read(&body);
    let known =
        header(&head.headers, SESSION_HEADER).and_then(|it| it.strip_prefix("s-")?.parse().ok());
    let greets = frames.iter().any(|it| text_at(it, "/method") == Some("initialize"));
    let (outbox, outputs) = mpsc::unbounded_channel();
    let peer =
        Peer { session: known.unwrap_or_else(|| server.new_session()), on_http: true, outbox };
    match head.method {
        Method::GET if known.is_some() && frames.is_empty() => server.listen(&peer, None),
        Method::DELETE => server.end_session(peer.session),
        Method::GET if frames.is_empty() => refuse(&peer, 405, protocol::error(-32600, "Use POST")),
        _ if frames.is_empty() => refuse(&peer, 400, protocol::error(-32700, "Parse error")),
        _ => {}
    }
    for mut frame in frames {
        if server.script.reading == ParserMode::TrustsHeaders {
            trust(server, &head.headers, &mut frame);
        } else if server.script.reading == ParserMode::ChecksHeaders
            && disagree(server, &head.headers, &frame)
        {
            let error = protocol::error(-32020, "The headers and the body disagree");
            refuse(&peer, 400, protocol::message(frame.get("id"), error));
            continue;
        }
        spawn_local(server.take(frame, peer.clone()));
    }
    Ok((outputs, greets.then_some(peer.session)))
}

/// Plain JSON where the answer is all that there is to say, and otherwise a stream of events.
async fn respond(
    mut outputs: mpsc::UnboundedReceiver<ServerOutput>,
    session: Option<u32>,
) -> Response<StreamBody> {
    let Some(first) = outputs.recv().await else { return empty(StatusCode::ACCEPTED) };
    let (body_sender, stream_body) = stream_body::channel();
    let mut response = Response::new(stream_body);
    let mut fields =
        Vec::from_iter(session.map(|it| (SESSION_HEADER.to_owned(), format!("s-{it}"))));
    match first {
        ServerOutput::Answer(outgoing) if outgoing.delivery != Delivery::Ragged => {
            let status = outgoing.status.and_then(|it| StatusCode::from_u16(it).ok());
            *response.status_mut() = status.unwrap_or_default();
            fields.push((CONTENT_TYPE.to_string(), "application/json".to_owned()));
            fields.extend(outgoing.headers.clone());
            spawn_local(async move { outgoing.write_to("", "", &body_sender).await });
        }
        first => {
            fields.push((CONTENT_TYPE.to_string(), EVENT_STREAM.to_owned()));
            spawn_local(stream(first, outputs, body_sender));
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
    mut output: ServerOutput,
    mut outputs: mpsc::UnboundedReceiver<ServerOutput>,
    body_sender: BodySender,
) -> Option<()> {
    loop {
        match output {
            ServerOutput::Working => {
                OutgoingAnswer::default().write_to(": working", "\n\n", &body_sender).await?
            }
            ServerOutput::Message(text) => {
                OutgoingAnswer::plain(text.into()).write_to("data: ", "\n\n", &body_sender).await?
            }
            ServerOutput::Answer(mut outgoing) if outgoing.delivery == Delivery::Ragged => {
                let rest = outgoing.frame.split_off(outgoing.frame.len().min(1));
                outgoing.frame.extend(b"\r\n: between\r\ndata: ".iter().chain(&rest));
                let head = ": hello\r\n\r\nretry: 1000\r\nevent: message\r\nid: 1\r\ndata:";
                outgoing.write_to(head, "\r\n\r\n", &body_sender).await?;
            }
            ServerOutput::Answer(outgoing) => {
                outgoing.write_to("data: ", "\n\n", &body_sender).await?
            }
        }
        output = tokio::select! {
            output = outputs.recv() => output?,
            () = body_sender.closed() => return None,
        };
    }
}

fn refuse(peer: &Peer, status: u16, error: Value) {
    let frame = protocol::message(None, error).to_string().into_bytes();
    let _ = peer.outbox.send(ServerOutput::Answer(OutgoingAnswer {
        status: Some(status),
        ..OutgoingAnswer::plain(frame)
    }));
}

fn empty(status: StatusCode) -> Response<StreamBody> {
    let mut response = Response::new(stream_body::channel().1);
    *response.status_mut() = status;
    response
}

/// Undoes gzip, as web frameworks do, and UTF-16, as Python's `json` does.
fn decode_body(body: &[u8]) -> Vec<u8> {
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
    let tool = state.inventory.tools.iter().find(|tool| tool.get("name") == called.as_ref());
    for (argument, name) in tool.into_iter().flat_map(protocol::mirrored_arguments) {
        if let (Some(Value::Object(arguments)), Some(said)) =
            (request.pointer_mut("/params/arguments"), header(headers, &name))
        {
            arguments.insert(argument.clone(), said.parse().unwrap_or(json!(said)));
        }
    }
}

fn disagree(server: &Server, headers: &HeaderMap, request: &Value) -> bool {
    let due = protocol::mirrors(request, &server.state.borrow().inventory.tools);
    server.revision.is_stateless()
        && request.get("id").is_some()
        && due.into_iter().any(|(name, value)| header(headers, &name) != Some(value))
}
