//! The stdio proxy: it enforces the kernel's decisions, and makes none.

mod client;
mod holds;
mod requests;
mod responses;
mod upstream;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use self::client::Client;
use self::holds::Holds;
use crate::enforcer::gate::Gate;
use crate::enforcer::link::Link;
use crate::error::{Result, tell};
use crate::kernel::stop_signal;
use crate::rpc::ToolCall;

/// Messages that may wait for a decision at once. Beyond it the client's input is not read.
const MAX_UNDECIDED: usize = 64;
/// How long requests in flight get to finish after the client's input ends.
const DRAIN_DEADLINE: Duration = Duration::from_secs(30);
/// How much of that time the server's input stays open. Some servers drop their work when it
/// closes, and others answer only then.
const INPUT_LINGER: Duration = Duration::from_secs(5);
/// How long the server's last words get to reach the client. Its children may hold the pipe open.
const FLUSH_DEADLINE: Duration = Duration::from_secs(5);

/// Runs `command` behind the firewall until the client or the server is done.
pub async fn run(link: Arc<Link>, blank: ToolCall, command: &[OsString]) -> Result<ExitCode> {
    let stopped = stop_signal()?;
    let (mut server, mut input, output) = upstream::start(command)?;
    let (mut holds, deadline) = (Holds::new(Arc::clone(&link)), link.deadline());
    let client = Arc::new(Client::new());
    tokio::spawn({
        let link = Arc::clone(&link);
        async move { link.warm_up().await }
    });
    let mut relay = tokio::spawn({
        let client = Arc::clone(&client);
        async move { responses::relay(output, &client).await }
    });

    let (queue, mut queued) = mpsc::channel(MAX_UNDECIDED);
    let client_left = async {
        requests::read(Arc::new(Gate::new(link, blank)), queue).await;
        sleep(deadline + DRAIN_DEADLINE).await;
    };
    let work_done = async {
        if requests::carry_out(&mut queued, &mut holds, &mut input, &client).await.is_ok() {
            holds.close(&client).await;
            let _ = timeout(INPUT_LINGER, client.all_answered()).await;
            drop(input);
            client.all_answered().await;
        }
    };
    let (mut relaying, mut signalled) = (true, false);
    tokio::select! {
        () = client_left => tell("warning", "gave up on requests that the server did not answer"),
        () = work_done => {}
        () = server.exited() => {}
        _ = &mut relay => relaying = false,
        () = stopped => signalled = true,
    }

    // `work_done` owned the server's input, so that is closed by now.
    if signalled {
        server.terminate();
    }
    let _ = timeout(FLUSH_DEADLINE, holds.close(&client)).await;
    let status = server.stop().await;
    if relaying && timeout(FLUSH_DEADLINE, &mut relay).await.is_err() {
        relay.abort();
    }
    let _ = timeout(FLUSH_DEADLINE, client.fail_all("The server ended without answering.")).await;
    Ok(status.filter(|_| !signalled).map_or(ExitCode::SUCCESS, exit_code))
}

/// The server's status, as a shell would give it.
fn exit_code(status: ExitStatus) -> ExitCode {
    if !status.success() {
        tell("warning", format_args!("the server ended with {status}"));
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
