//! The kernel's gRPC server, over TLS for remote callers or on a Unix socket for its own user.

mod analysis;
mod authentication;
mod caller_context;
mod decide;
mod hooks;
mod pending_approvals;
mod pinning;
mod retention;
mod server_policy;
mod service;
mod shared;
mod stream;
pub mod webhook;

use firewall_protocol::files::raise_file_limit;
use firewall_telemetry::metrics;
use std::future::Future;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::runtime::{off_thread, stop_signal};
use firewall_base::text_file::read_text;
use firewall_protocol::state::{self, State};
use tokio::net::UnixListener;
use tokio::sync::watch;
use tokio_stream::wrappers::UnixListenerStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use self::authentication::{Authenticator, LivePolicy, LocalCallers};
pub use self::caller_context::sanitised;
use self::service::Service;
use self::shared::Kernel;
use self::webhook::Webhook;
use crate::analyser::Pool;
use crate::store::{Durability, Store};

/// How long a local kernel outlives its last proxy.
const IDLE_EXIT: Duration = Duration::from_secs(5);
/// And its last hook: longer than a model usually takes between two calls.
const HOOK_IDLE_EXIT: Duration = Duration::from_secs(30);
const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(10);
/// Finds the connections of callers whose machines have gone.
const KEEPALIVE: Duration = Duration::from_secs(60);
const STREAMS_PER_CONNECTION: u32 = 16;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// Serves callers and approvers that hold a certificate until a signal ends it.
pub async fn serve_remote(
    state: &State,
    policy: LivePolicy,
    listen: SocketAddr,
    admin: Option<SocketAddr>,
    store: Store,
    analysers: Pool,
) -> Result<()> {
    let tls = tls(state)?;
    let server = Server::builder()
        .tls_config(tls)
        .context("cannot use the kernel's certificate and key")?
        .http2_keepalive_interval(Some(KEEPALIVE))
        .max_concurrent_streams(STREAMS_PER_CONNECTION);
    let kernel = Kernel::open(store, Webhook::from_environment()?, analysers);
    let live = policy.clone();
    retention::keep(Arc::clone(&kernel), move || live.borrow().retention());
    let service = Service::new(Authenticator::Certificate(policy), Arc::clone(&kernel));
    raise_file_limit();
    let stopped = stop_signal()?;
    let incoming = TcpIncoming::bind(listen).context(format_args!("cannot listen on {listen}"))?;
    if let Some(address) = admin {
        let probe = move || {
            let kernel = Arc::clone(&kernel);
            off_thread(move || kernel.probe())
        };
        firewall_telemetry::admin::start(address, metrics::enable_for_kernel(), probe).await?;
    }
    log_line("kernel", format_args!("listening on {}", incoming.local_addr().unwrap_or(listen)));
    let incoming = with_backoff(incoming.with_nodelay(Some(true)));
    tokio::select! {
        served = server.serve_with_incoming(service.into_grpc(), incoming) => served.context("the kernel stopped"),
        () = stopped => Ok(()),
    }
}

/// Serves this user's proxies and hooks, each under the policy that it names, until none is left.
/// If a hook has started the kernel, what its first call needs is made ready at once.
pub async fn serve_local(state: &State, analysers: Pool, for_hook: bool) -> Result<()> {
    // Other proxies rely on this kernel, so it must not share the signals of the one that started
    // it. This fails only for a process that already leads a group of its own.
    let _ = rustix::process::setsid();
    let local_callers = if for_hook {
        analysers.warm_up();
        LocalCallers::expecting_a_hook()
    } else {
        LocalCallers::default()
    };
    serve_callers(state, analysers, Arc::new(local_callers), stop_signal()?).await
}

pub async fn serve_socket(
    state: &State,
    analysers: Pool,
    stopped: impl Future<Output = ()>,
) -> Result<()> {
    serve_callers(state, analysers, Arc::default(), stopped).await
}

async fn serve_callers(
    state: &State,
    analysers: Pool,
    local_callers: Arc<LocalCallers>,
    stopped: impl Future<Output = ()>,
) -> Result<()> {
    if crate::store::is_shared(state) {
        return Err(Error::new(format!(
            "{} belongs to kernels that share a store",
            state.path().display()
        ))
        .hint("reach them with a bundle's --config, or choose another folder with --state"));
    }
    let _lock = state.lock()?;
    let (kernel, known) = (
        Kernel::open(Store::open(state, Durability::Crash)?, None, analysers),
        Arc::clone(&local_callers),
    );
    retention::keep(Arc::clone(&kernel), move || known.retention());
    let service = Service::new(Authenticator::SameUser(Arc::clone(&local_callers)), kernel);
    let idle = idle(service.open_streams(), &local_callers);
    raise_file_limit();
    let socket = state.socket();
    // With the lock held, a socket here can only be a dead kernel's.
    let _ = std::fs::remove_file(&socket);
    let listener = UnixListener::bind(&socket)
        .context(format_args!("cannot listen in {}", state.path().display()))?;
    let incoming = with_backoff(UnixListenerStream::new(listener));
    let server = Server::builder().max_concurrent_streams(STREAMS_PER_CONNECTION);
    let outcome = tokio::select! {
        served = server.serve_with_incoming(service.into_grpc(), incoming) => served.context("the kernel stopped"),
        () = idle => Ok(()),
        () = stopped => Ok(()),
    };
    let _ = std::fs::remove_file(&socket);
    outcome
}

fn tls(state: &State) -> Result<ServerTlsConfig> {
    let certificate = read_text(&state.file(state::KERNEL_CERTIFICATE))?;
    let key = crate::keys::read_secret(&state.file(state::KERNEL_KEY))?;
    Ok(ServerTlsConfig::new()
        .identity(Identity::from_pem(certificate, key))
        .client_ca_root(Certificate::from_pem(read_text(&state.file(state::CA_CERTIFICATE))?))
        .timeout(HANDSHAKE_DEADLINE))
}

/// Pauses after a failed accept, so that running out of descriptors neither ends the kernel nor
/// spins it.
fn with_backoff<T>(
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

async fn idle(mut open_streams: watch::Receiver<usize>, local_callers: &LocalCallers) {
    while open_streams.wait_for(|&count| count == 0).await.is_ok() {
        let for_hooks =
            local_callers.since_last_hook().map(|since| HOOK_IDLE_EXIT.saturating_sub(since));
        let patience = IDLE_EXIT.max(for_hooks.unwrap_or_default());
        if tokio::time::timeout(patience, open_streams.changed()).await.is_err() {
            return;
        }
    }
}
