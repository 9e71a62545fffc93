//! The kernel's server, over TLS for remote callers or on Unix sockets for its own user.

mod analysis;
mod authentication;
mod caller_context;
mod decide;
mod hooks;
mod local_callers;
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
use tokio_stream::wrappers::UnixListenerStream;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Certificate, Identity, Server, ServerTlsConfig};

use self::authentication::{Authenticator, LivePolicy};
pub use self::caller_context::sanitised;
use self::local_callers::LocalCallers;
use self::service::Service;
use self::shared::Kernel;
use self::webhook::Webhook;
use crate::analyser::Pool;
use crate::store::{Durability, Store};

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
    raise_file_limit();
    let listen = |name| {
        // With the lock held, a socket here can only be a dead kernel's.
        let _ = std::fs::remove_file(state.socket(name));
        let listener = UnixListener::bind(state.socket(name))
            .context(format_args!("cannot listen in {}", state.path().display()))?;
        Ok::<_, Error>(with_backoff(UnixListenerStream::new(listener)))
    };
    let (approvers, mut enforcers) = (listen(state::APPROVALS_SOCKET)?, listen(state::SOCKET)?);
    let approvals = Service::new(Authenticator::SameUser, Arc::clone(&kernel)).into_grpc();
    let server = Server::builder().max_concurrent_streams(STREAMS_PER_CONNECTION);
    let serve_enforcers = async {
        while let Some(Ok(socket)) = enforcers.next().await {
            tokio::spawn(Arc::clone(&local_callers).serve(socket, Arc::clone(&kernel)));
        }
    };
    let outcome = tokio::select! {
        served = server.serve_with_incoming(approvals, approvers) => served.context("the kernel stopped"),
        () = serve_enforcers => Ok(()),
        () = local_callers.idle() => Ok(()),
        () = stopped => Ok(()),
    };
    for name in [state::SOCKET, state::APPROVALS_SOCKET] {
        let _ = std::fs::remove_file(state.socket(name));
    }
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
) -> impl Stream<Item = std::io::Result<T>> + Unpin {
    let paused = incoming.then(|accepted| async {
        if accepted.is_err() {
            tokio::time::sleep(ACCEPT_PAUSE).await;
        }
        accepted
    });
    Box::pin(paused.filter(std::io::Result::is_ok))
}
