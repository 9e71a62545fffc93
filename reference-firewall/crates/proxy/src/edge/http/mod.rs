//! The edge for clients on Streamable HTTP.

pub mod access;
mod connections;
mod requests;
mod responses;
mod sessions;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use bytes::Bytes;
use firewall_base::error::{Context, Result, log_line};
use firewall_base::runtime::stop_signal;
use firewall_wire::compose::{self, INVALID_REQUEST};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use self::access::{SiteAllowlist, TokenFile};
use self::sessions::Sessions;
use crate::http::JSON;
use crate::http::body::LargeBodySlots;
use crate::principal::Principal;
use crate::upstream::Server;

const PATH: &str = "/mcp";

type Response = hyper::Response<BoxBody<Bytes, std::convert::Infallible>>;

/// One identity, with all that belongs to it.
pub struct Account {
    /// Absent only if authentication is turned off.
    token: Option<TokenFile>,
    sessions: Arc<Sessions>,
    large_body_slots: LargeBodySlots,
}

struct Edge {
    sites: SiteAllowlist,
    accounts: Vec<Account>,
}

impl Account {
    pub fn new(
        token: Option<TokenFile>,
        principal: Arc<Principal>,
        servers: &[Arc<Server>],
    ) -> Self {
        let sessions = Arc::new(Sessions::new(principal, servers.to_vec()));
        Self { token, sessions, large_body_slots: LargeBodySlots::default() }
    }
}

/// Serves until a signal says to stop.
pub async fn serve(
    address: SocketAddr,
    sites: SiteAllowlist,
    accounts: Vec<Account>,
) -> Result<ExitCode> {
    let stopped = stop_signal()?;
    let mut hangups = signal(SignalKind::hangup()).context("cannot handle signals")?;
    let doing = format!("cannot listen on {address}");
    let listener = TcpListener::bind(address).await.context(&doing)?;
    let address = listener.local_addr().context(&doing)?;
    if !address.ip().is_loopback() {
        log_line(
            "warning",
            "this address is open to other machines, and tokens reach it unencrypted",
        );
    }
    log_line("proxy", format_args!("listening on http://{address}{PATH}"));
    let edge = Arc::new(Edge { sites: sites.served_at(address), accounts });
    let reloading = async {
        let files =
            Vec::from_iter(edge.accounts.iter().filter_map(|account| account.token.as_ref()));
        while hangups.recv().await.is_some() {
            TokenFile::reload_all(&files);
        }
    };
    tokio::select! {
        () = reloading => {}
        () = connections::accept(listener, Arc::clone(&edge)) => {}
        () = stopped => {}
    }
    let ending: Vec<_> = edge.accounts.iter().flat_map(|it| it.sessions.end_all()).collect();
    for session in ending {
        let _ = session.await;
    }
    Ok(ExitCode::SUCCESS)
}

fn json(status: StatusCode, body: Bytes) -> Response {
    let mut response = Response::new(Full::new(body).boxed());
    *response.status_mut() = status;
    with_header(response, CONTENT_TYPE, JSON)
}

fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

/// Turns down an HTTP request, of which nothing has gone to a server.
fn denial(status: StatusCode, why: &str) -> Response {
    json(status, compose::error(None, INVALID_REQUEST, why))
}

fn with_header(mut response: Response, name: HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
