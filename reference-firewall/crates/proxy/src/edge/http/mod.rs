//! The edge for clients on Streamable HTTP.

pub mod access;
mod accounts;
mod connections;
pub mod openid;
mod requests;
mod responses;
mod sessions;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use firewall_base::error::{Context, Result, log_line};
use firewall_base::runtime::{lock, stop_signal};
use firewall_wire::compose::{self, INVALID_REQUEST};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, HeaderName, HeaderValue};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_rustls::TlsAcceptor;

use self::access::SiteAllowlist;
pub use self::accounts::Accounts;
use crate::http::JSON;
use crate::http::tls::TlsFiles;

const PATH: &str = "/mcp";

type Response = hyper::Response<BoxBody<Bytes, std::convert::Infallible>>;

struct Edge {
    sites: SiteAllowlist,
    accounts: Arc<Accounts>,
    tls: Mutex<Option<TlsAcceptor>>,
}

/// Serves until a signal says to stop.
pub async fn serve(
    address: SocketAddr,
    sites: SiteAllowlist,
    tls_files: Option<TlsFiles>,
    accounts: Arc<Accounts>,
) -> Result<ExitCode> {
    let stopped = stop_signal()?;
    let mut hangups = signal(SignalKind::hangup()).context("cannot handle signals")?;
    let tls = tls_files.as_ref().map(TlsFiles::read).transpose()?;
    let doing = format!("cannot listen on {address}");
    let listener = TcpListener::bind(address).await.context(&doing)?;
    let address = listener.local_addr().context(&doing)?;
    if !address.ip().is_loopback() && tls.is_none() {
        log_line(
            "warning",
            "this address is open to other machines, and tokens reach it unencrypted",
        );
    }
    let scheme = if tls.is_some() { "https" } else { "http" };
    log_line("proxy", format_args!("listening on {scheme}://{address}{PATH}"));
    let edge = Arc::new(Edge { sites: sites.served_at(address), accounts, tls: Mutex::new(tls) });
    let reloading = async {
        while hangups.recv().await.is_some() {
            edge.accounts.reload_tokens();
            match tls_files.as_ref().map(TlsFiles::read) {
                Some(Ok(tls)) => {
                    *lock(&edge.tls) = Some(tls);
                    log_line("certificate", "reloaded");
                }
                Some(Err(error)) => {
                    error.report();
                    log_line("certificate", "not reloaded; the old one stays in use");
                }
                None => {}
            }
        }
    };
    tokio::select! {
        () = reloading => {}
        () = connections::accept(listener, Arc::clone(&edge)) => {}
        () = stopped => {}
    }
    let ending: Vec<_> = edge.accounts.all().iter().flat_map(|it| it.sessions.end_all()).collect();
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
