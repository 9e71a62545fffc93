//! A channel from its start to its end.

use std::future::pending;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, ExitStatus};
use std::sync::Arc;
use std::time::Duration;

use firewall_wire::message::Ungoverned;
use tokio::process::ChildStdout;
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;

use super::holds::Holds;
use super::requests::Job;
use super::{ENDED, Line, Stop, Transport};
use crate::outlet::Reply;
use crate::upstream::process::Process;

/// How long the server's input stays open after the client's has ended. Some servers drop their
/// work when it closes, and others answer only then.
const INPUT_LINGER: Duration = Duration::from_secs(5);
/// How long the server's last words get to reach the client. Its children may hold the pipe open.
const FLUSH_DEADLINE: Duration = Duration::from_secs(5);

pub async fn run(
    line: Arc<Line>,
    process: Option<(Process, ChildStdout)>,
    mut queue: mpsc::Receiver<Job>,
    mut refusals: mpsc::Receiver<Ungoverned>,
    mut stop: watch::Receiver<Option<Stop>>,
) -> ExitCode {
    let mut holds = Holds::new(Arc::clone(&line.seat.principal.link));
    let mut child =
        process.map(|(process, output)| (process, tokio::spawn(Arc::clone(&line).relay(output))));

    let work_done = async {
        line.carry_out(&mut queue, &mut holds).await;
        line.close_holds(&mut holds).await;
        let _ = timeout(INPUT_LINGER, line.in_flight.all_answered()).await;
        line.close_input().await;
        line.in_flight.all_answered().await;
    };
    // Apart from the queue, which may be waiting for the very server that waits for these.
    let refusing = async {
        while let Some(refusal) = refusals.recv().await {
            line.notify(refusal.into(), Reply::unwanted(), None).await;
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
    let signalled = *stop.borrow() == Some(Stop::AtOnce);

    drop(queue);
    line.close_input().await;
    if let (Some((process, _)), true) = (&child, signalled) {
        process.terminate();
    }
    let _ = timeout(FLUSH_DEADLINE, line.close_holds(&mut holds)).await;
    let mut status = None;
    if let Some((mut process, mut relay)) = child {
        status = process.stop().await;
        if !relay.is_finished() && timeout(FLUSH_DEADLINE, &mut relay).await.is_err() {
            relay.abort();
        }
    }
    if let Transport::Http(exchanges) = &line.transport {
        exchanges.end(line.revision().as_deref()).await;
    }
    let _ = timeout(FLUSH_DEADLINE, line.fail_each(line.in_flight.close(), ENDED)).await;
    status.filter(|_| !signalled).map_or(ExitCode::SUCCESS, |status| line.exit_code(status))
}

impl Line {
    async fn close_input(&self) {
        if let Transport::Process(input) = &self.transport {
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
