//! The listener of `--admin`. It only reports, and changes nothing.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Context, Result, log_line};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use prometheus_client::registry::Registry;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};

/// Beyond it the oldest is closed, so that idle connections cannot make a health check fail.
const MAX_CONNECTIONS: usize = 64;
/// For a whole connection, which carries one request.
const DEADLINE: Duration = Duration::from_secs(10);
const READY_DEADLINE: Duration = Duration::from_secs(2);
const MAX_HEADER_BYTES: usize = 16 << 10;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

struct Admin<P> {
    metrics: Registry,
    /// Run for one request at a time, since it uses the store that decisions use.
    probe: Mutex<P>,
}

/// Serves in the background. `probe` succeeds if a call could be decided and recorded now.
pub async fn start<P, F>(address: SocketAddr, metrics: Registry, probe: P) -> Result<()>
where
    P: Fn() -> F + Send + 'static,
    F: Future<Output = Result<()>> + Send + 'static,
{
    let doing = format!("cannot listen on {address}, for --admin");
    let listener = TcpListener::bind(address).await.context(&doing)?;
    log_line("admin", format_args!("serving http://{}", listener.local_addr().context(&doing)?));
    let admin = Arc::new(Admin { metrics, probe: Mutex::new(probe) });
    tokio::spawn(async move {
        let mut open: Vec<AbortHandle> = Vec::new();
        loop {
            let Ok((socket, _)) = listener.accept().await else {
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            open.retain(|task| !task.is_finished());
            if open.len() == MAX_CONNECTIONS {
                open.remove(0).abort();
            }
            open.push(tokio::spawn(Arc::clone(&admin).serve(socket)).abort_handle());
        }
    });
    Ok(())
}

impl<P: Fn() -> F, F: Future<Output = Result<()>>> Admin<P> {
    async fn serve(self: Arc<Self>, socket: TcpStream) {
        let service =
            service_fn(|request| async { Ok::<_, Infallible>(self.respond(request).await) });
        let mut builder = http1::Builder::new();
        builder.keep_alive(false).max_buf_size(MAX_HEADER_BYTES);
        let _ = timeout(DEADLINE, builder.serve_connection(TokioIo::new(socket), service)).await;
    }

    async fn respond(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let (status, media_type, body) = match request.uri().path() {
            _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
                (StatusCode::METHOD_NOT_ALLOWED, TEXT, "use GET\n".into())
            }
            "/healthz" => (StatusCode::OK, TEXT, "ok\n".into()),
            "/readyz" => match self.check_ready().await {
                Ok(()) => (StatusCode::OK, TEXT, "ready\n".into()),
                Err(why) => (StatusCode::SERVICE_UNAVAILABLE, TEXT, format!("not ready: {why}\n")),
            },
            "/metrics" => {
                let mut text = String::new();
                let _ = prometheus_client::encoding::text::encode(&mut text, &self.metrics);
                (StatusCode::OK, OPEN_METRICS, text)
            }
            _ => (StatusCode::NOT_FOUND, TEXT, "see /healthz, /readyz and /metrics\n".into()),
        };
        let mut response = Response::new(Full::from(body));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
        response
    }

    async fn check_ready(&self) -> Result<()> {
        let probing = async {
            let probe = self.probe.lock().await;
            let outcome = probe();
            outcome.await
        };
        timeout(READY_DEADLINE, probing).await.context("the check took too long")?
    }
}
