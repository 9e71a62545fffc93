//! The policy kernel: a process of its own that decides and records, and never dispatches.

mod hearing;
mod service;

use std::future::Future;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_stream::wrappers::UnixListenerStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use self::service::{Admission, Service};
use crate::audit::Log;
use crate::error::{Context, Result, tell};
use crate::policy::Policy;
use crate::state::{self, State};
use crate::yaml::read_text;

/// How long a local kernel outlives its last proxy.
const IDLE_EXIT: Duration = Duration::from_secs(5);
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);
/// Finds the connections of callers whose machines have gone.
const KEEPALIVE: Duration = Duration::from_secs(60);
const STREAMS_PER_CONNECTION: u32 = 16;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Serves callers that hold a certificate, under one policy, until a signal ends it.
pub async fn serve_remote(state: &State, policy: Policy, listen: SocketAddr) -> Result<()> {
    let tls = tls(state)
        .map_err(|error| error.hint("`init` makes the kernel's keys and certificates"))?;
    let server = Server::builder()
        .tls_config(tls)
        .context("cannot use the kernel's certificate and key")?
        .http2_keepalive_interval(Some(KEEPALIVE))
        .max_concurrent_streams(STREAMS_PER_CONNECTION);
    let _lock = state.lock()?;
    let service = Service::new(Admission::Certificate(Arc::new(policy)), Log::open(state)?);
    let stopped = stop_signal()?;
    let incoming = TcpIncoming::bind(listen).context(format_args!("cannot listen on {listen}"))?;
    tell("kernel", format_args!("listening on {}", incoming.local_addr().unwrap_or(listen)));
    let incoming = patiently(incoming.with_nodelay(Some(true)));
    tokio::select! {
        served = server.serve_with_incoming(service.into_grpc(), incoming) => served.context("the kernel stopped"),
        () = stopped => Ok(()),
    }
}

/// Serves this user's proxies, each under the policy that it names, until none is left.
pub async fn serve_local(state: &State) -> Result<()> {
    // Other proxies rely on this kernel, so it must not share the signals of the one that started
    // it. This fails only for a process that already leads a group of its own.
    let _ = rustix::process::setsid();
    let _lock = state.lock()?;
    let service = Service::new(Admission::SameUser, Log::open(state)?);
    let idle = idle(service.open_streams());
    let stopped = stop_signal()?;
    let socket = state.socket();
    // With the lock held, a socket here can only be a dead kernel's.
    let _ = std::fs::remove_file(&socket);
    let listener = UnixListener::bind(&socket)
        .context(format_args!("cannot listen in {}", state.path().display()))?;
    let incoming = patiently(UnixListenerStream::new(listener));
    let server = Server::builder().max_concurrent_streams(STREAMS_PER_CONNECTION);
    let outcome = tokio::select! {
        served = server.serve_with_incoming(service.into_grpc(), incoming) => served.context("the kernel stopped"),
        () = idle => Ok(()),
        () = stopped => Ok(()),
    };
    let _ = std::fs::remove_file(&socket);
    outcome
}

/// Resolves on SIGTERM or SIGINT.
pub fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate()).context("cannot handle signals")?;
    let mut interrupt = signal(SignalKind::interrupt()).context("cannot handle signals")?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn tls(state: &State) -> Result<ServerTlsConfig> {
    let certificate = read_text(&state.file(state::KERNEL_CERTIFICATE))?;
    let key = state::read_secret(&state.file(state::KERNEL_KEY))?;
    Ok(ServerTlsConfig::new()
        .identity(Identity::from_pem(certificate, key))
        .client_ca_root(Certificate::from_pem(read_text(&state.file(state::CA_CERTIFICATE))?))
        .timeout(HANDSHAKE_DEADLINE))
}

/// Pauses after a failed accept, so that running out of descriptors neither ends the kernel nor
/// spins it.
fn patiently<T>(
    incoming: impl Stream<Item = std::io::Result<T>>,
) -> impl Stream<Item = std::io::Result<T>> {
    let paused = incoming.then(|accepted| async {
        if accepted.is_err() {
            tokio::time::sleep(ACCEPT_PAUSE).await;
        }
        accepted
    });
    Box::pin(paused.filter(std::io::Result::is_ok))
}

async fn idle(mut open_streams: watch::Receiver<usize>) {
    while open_streams.wait_for(|&count| count == 0).await.is_ok() {
        if tokio::time::timeout(IDLE_EXIT, open_streams.changed()).await.is_err() {
            return;
        }
    }
}
