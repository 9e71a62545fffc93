//! Small exchanges of HTTP on loopback, as a client and as a server.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::rc::Rc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::{Position, Url};

const MAX_BODY_BYTES: usize = 1 << 20;
const DEADLINE: Duration = Duration::from_secs(15);

/// Whatever a target names, no request leaves loopback.
pub fn is_local(url: &Url) -> bool {
    url.scheme() == "http" && matches!(url.host_str(), Some("127.0.0.1" | "localhost"))
}

/// A POST if there is a body, which is JSON.
pub async fn fetch(
    url: &Url,
    cookies: &str,
    body: Option<String>,
) -> Result<Response<Bytes>, String> {
    let port = url.port().filter(|_| is_local(url)).ok_or(format!("{url} is not on loopback"))?;
    let mut request = Request::builder()
        .method(if body.is_some() { "POST" } else { "GET" })
        .uri(&url[Position::BeforePath..Position::AfterQuery])
        .header("host", &url[Position::BeforeHost..Position::AfterPort])
        .header("accept", "application/json, text/event-stream");
    let optional =
        [("content-type", body.as_ref().map_or("", |_| "application/json")), ("cookie", cookies)];
    for (name, value) in optional.into_iter().filter(|(_, value)| !value.is_empty()) {
        request = request.header(name, value);
    }
    let exchange = async {
        let stream = TokioIo::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?);
        let (mut sender, driver) = hyper::client::conn::http1::handshake(stream).await?;
        let mut connection = JoinSet::new();
        connection.spawn_local(driver);
        let request = request.body(Full::<Bytes>::from(body.unwrap_or_default()))?;
        let (head, body) = sender.send_request(request).await?.into_parts();
        let body = Limited::new(body, MAX_BODY_BYTES).collect().await?.to_bytes();
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(Response::from_parts(head, body))
    };
    let answered = tokio::time::timeout(DEADLINE, exchange).await;
    answered
        .map_err(|_| format!("{url} did not answer"))?
        .map_err(|error| format!("{url}: {error}"))
}

/// Serves until it is dropped.
pub async fn serve(
    listener: TcpListener,
    answer: impl Fn(&Request<Incoming>) -> Response<String> + 'static,
) {
    let (answer, mut connections) = (Rc::new(answer), JoinSet::new());
    while let Ok((stream, _)) = listener.accept().await {
        let answer = Rc::clone(&answer);
        let service =
            service_fn(move |request| std::future::ready(Ok::<_, Infallible>(answer(&request))));
        let server = hyper::server::conn::http1::Builder::new();
        connections.spawn_local(server.serve_connection(TokioIo::new(stream), service));
    }
}

pub fn response(status: StatusCode, header: (&str, &str), body: String) -> Response<String> {
    Response::builder().status(status).header(header.0, header.1).body(body).unwrap_or_default()
}

pub fn json(status: StatusCode, body: &serde_json::Value) -> Response<String> {
    response(status, ("content-type", "application/json"), body.to_string())
}
