//! Runs a channel, and shuts it down in order.

use std::future::pending;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use firewall_wire::message::OtherMessage;
use tokio::process::ChildStdout;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::holds::Holds;
use super::requests::Job;
use super::{Connection, ENDED, Shared, Stop};
use crate::sink::ReplyTo;
use crate::upstream::process::Process;

/// How long the server's input stays open after the client's has ended. Some servers drop their
/// work when it closes, and others answer only then.
const INPUT_LINGER: Duration = Duration::from_secs(5);
/// How long the server's last output gets to reach the client. Its children may hold the pipe open.
const FLUSH_DEADLINE: Duration = Duration::from_secs(5);

pub async fn run(
    shared: Arc<Shared>,
    process: Option<(Process, ChildStdout)>,
    mut queue: mpsc::Receiver<Job>,
    mut refusals: mpsc::Receiver<OtherMessage>,
    mut stop: watch::Receiver<Option<Stop>>,
) -> ExitCode {
    let mut holds = Holds::new(Arc::clone(&shared.client.principal.link));
    let mut child =
        process.map(|(process, output)| (process, tokio::spawn(Arc::clone(&shared).relay(output))));

    let work_done = async {
        shared.process_queue(&mut queue, &mut holds).await;
        shared.close_holds(&mut holds).await;
        let _ = timeout(INPUT_LINGER, shared.in_flight.all_answered()).await;
        shared.close_input().await;
        shared.in_flight.all_answered().await;
    };
    // These bypass the queue, which may be blocked on a server that is itself waiting for them.
    let refusing = async {
        while let Some(refusal) = refusals.recv().await {
            shared.notify(refusal.into(), ReplyTo::discard(), None).await;
        }
    };
    let server_left = async {
        let Some((process, relay)) = &mut child else { return pending().await };
        tokio::select! {
            () = process.exited() => {}
            _ = relay => {}
        }
    };
    tokio::select! {
        () = work_done => {}
        () = refusing => {}
        () = server_left => {}
        _ = stop.changed() => {}
    }
    let signalled = *stop.borrow() == Some(Stop::Immediate);

    drop(queue);
    shared.close_input().await;
    if let (Some((process, _)), true) = (&child, signalled) {
        process.terminate();
    }
    let _ = timeout(FLUSH_DEADLINE, shared.close_holds(&mut holds)).await;
    let mut status = None;
    if let Some((mut process, mut relay)) = child {
        status = process.stop().await;
        if !relay.is_finished() && timeout(FLUSH_DEADLINE, &mut relay).await.is_err() {
            relay.abort();
        }
    }
    if let Connection::Http(exchanges) = &shared.connection {
        exchanges.end(shared.revision().as_deref()).await;
    }
    let _ = timeout(FLUSH_DEADLINE, shared.fail_each(shared.in_flight.close(), ENDED)).await;
    status.filter(|_| !signalled).map_or(ExitCode::SUCCESS, |status| shared.exit_code(status))
}

impl Shared {
    async fn close_input(&self) {
        if let Connection::Process(input) = &self.connection {
            input.close().await;
        }
    }

    /// The server's status, as a shell would give it.
    fn exit_code(&self, status: ExitStatus) -> ExitCode {
        if !status.success() {
            self.warn(format_args!("ended with {status}"));
        }
        let code = status.code().or(status.signal().map(|signal| 128 + signal));
        ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
    }
}
