//! The page on loopback to which the browser returns after a sign-in.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use subtle::ConstantTimeEq;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::timeout;
use url::Url;

const PATH: &str = "/callback";
const DEADLINE: Duration = Duration::from_secs(600);
const CONNECTION_DEADLINE: Duration = Duration::from_secs(10);
/// A browser opens some that it never uses.
const MAX_CONNECTIONS: usize = 32;

pub type Parameters = HashMap<String, String>;

pub struct Callback {
    listener: TcpListener,
    pub url: Url,
}

impl Callback {
    pub async fn listen(port: u16) -> Result<Self> {
        let doing = format!("cannot listen on 127.0.0.1:{port} for the browser");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.context(&doing)?;
        let url = format!("http://{}{PATH}", listener.local_addr().context(&doing)?);
        Ok(Self { listener, url: url.parse().context(&doing)? })
    }

    /// The query of the first request that has this `state`. Any web page can send others.
    pub async fn wait(&self, state: &str) -> Result<Parameters> {
        let mut connections = JoinSet::new();
        let waiting = async {
            loop {
                tokio::select! {
                    accepted = self.listener.accept(), if connections.len() < MAX_CONNECTIONS => {
                        let (socket, _) = accepted.context("cannot accept the browser's connection")?;
                        connections.spawn(serve(socket, state.to_owned()));
                    }
                    Some(served) = connections.join_next() => {
                        if let Ok(Some(parameters)) = served {
                            return Ok(parameters);
                        }
                    }
                }
            }
        };
        let late = |_| Error::new("nobody signed in within 10 minutes");
        timeout(DEADLINE, waiting).await.map_err(late)?
    }
}

async fn serve(socket: TcpStream, state: String) -> Option<Parameters> {
    let found = std::sync::OnceLock::new();
    let service = service_fn(|request: Request<Incoming>| {
        let query = request.uri().query().unwrap_or_default().as_bytes();
        let parameters: Parameters = url::form_urlencoded::parse(query).into_owned().collect();
        let is_ours = |given: &String| given.as_bytes().ct_eq(state.as_bytes()).into();
        let mut page = Response::new(Full::<Bytes>::from(
            "Return to the terminal. You can close this page.\n",
        ));
        if request.uri().path() == PATH && parameters.get("state").is_some_and(is_ours) {
            let _ = found.set(parameters);
        } else {
            page =
                Response::new("This is not the sign-in that mcpeval-firewall waits for.\n".into());
            *page.status_mut() = StatusCode::BAD_REQUEST;
        }
        page.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
        std::future::ready(Ok::<_, Infallible>(page))
    });
    let serving =
        http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
    let _ = timeout(CONNECTION_DEADLINE, serving).await;
    found.into_inner()
}
