//! Accepts connections, and keeps unauthenticated ones from using up the limit.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use firewall_base::runtime::lock;
use firewall_protocol::files::raise_file_limit;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::Edge;

/// Beyond it the oldest connection that has shown no token is closed, or else the new one.
const MAX_CONNECTIONS: usize = 2048;
pub const MAX_HEADER_BYTES: usize = 64 << 10;
/// How long a connection may stay without showing a token.
const AUTHENTICATION_DEADLINE: Duration = Duration::from_secs(10);
/// How long an authenticated connection may be idle between requests.
const IDLE_DEADLINE: Duration = Duration::from_secs(120);
/// A socket that is closed on unread input is reset, and its client may never see why.
const LINGER: Duration = Duration::from_secs(2);
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub async fn accept(listener: TcpListener, edge: Arc<Edge>) {
    raise_file_limit();
    let mut connections = JoinSet::new();
    let mut unauthenticated = VecDeque::<(AbortHandle, Arc<AtomicBool>)>::new();
    loop {
        let Ok((socket, peer)) = listener.accept().await else {
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        unauthenticated.retain(|(task, is_authenticated)| {
            !task.is_finished() && !is_authenticated.load(Ordering::Relaxed)
        });
        if connections.len() >= MAX_CONNECTIONS {
            let Some((oldest, _)) = unauthenticated.pop_front() else { continue };
            oldest.abort();
        }
        let is_authenticated = Arc::<AtomicBool>::default();
        let task = connections.spawn(handle_connection(
            socket,
            peer.ip(),
            Arc::clone(&edge),
            Arc::clone(&is_authenticated),
        ));
        unauthenticated.push_back((task, is_authenticated));
    }
}

async fn handle_connection(
    socket: TcpStream,
    peer: IpAddr,
    edge: Arc<Edge>,
    is_authenticated: Arc<AtomicBool>,
) {
    let _ = socket.set_nodelay(true);
    let tls = lock(&edge.tls).clone();
    let Some(tls) = tls else { return serve(socket, peer, edge, is_authenticated).await };
    if let Ok(Ok(stream)) = timeout(AUTHENTICATION_DEADLINE, tls.accept(socket)).await {
        serve(stream, peer, edge, is_authenticated).await;
    }
}

async fn serve(
    mut socket: impl AsyncRead + AsyncWrite + Unpin,
    peer: IpAddr,
    edge: Arc<Edge>,
    is_authenticated: Arc<AtomicBool>,
) {
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(edge.respond(request, peer, &is_authenticated).await)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(IDLE_DEADLINE);
    builder.max_buf_size(MAX_HEADER_BYTES);
    let never_authenticated = async {
        sleep(AUTHENTICATION_DEADLINE).await;
        if is_authenticated.load(Ordering::Relaxed) {
            std::future::pending::<()>().await;
        }
    };
    tokio::select! {
        _ = builder.serve_connection(TokioIo::new(&mut socket), service) => {}
        () = never_authenticated => return,
    }
    let _ = timeout(LINGER, socket.shutdown()).await;
    let mut discarded = vec![0; MAX_HEADER_BYTES];
    let draining = async { while socket.read(&mut discarded).await.is_ok_and(|read| read > 0) {} };
    let _ = timeout(LINGER, draining).await;
}
