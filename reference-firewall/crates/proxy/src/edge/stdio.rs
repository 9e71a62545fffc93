//! The edge for one client on standard input and output.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Result, log_line};
use firewall_base::runtime::stop_signal;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::framing::{Frame, Frames, write_line};
use firewall_wire::outline::to_single_line;
use firewall_wire::oversize::{MAX_READ_BYTES, READ_DEADLINE};
use tokio::io::BufWriter;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::std_streams;
use crate::channel::{ClientTransport, Sharing, Stop};
use crate::pipes::widen_for;
use crate::principal::Principal;
use crate::session::Session;
use crate::sink::{Answer, Delivery, Sink, SinkOptions};
use crate::upstream::Server;

/// How long requests in flight get to finish after the client's input ends.
const DRAIN_DEADLINE: Duration = Duration::from_secs(30);
/// How long the last answers get to reach the client.
const FLUSH_DEADLINE: Duration = Duration::from_secs(5);

/// Serves until the client is done, or its only server is.
pub async fn serve(principal: Arc<Principal>, servers: &[Arc<Server>]) -> Result<ExitCode> {
    let stopped = stop_signal()?;
    let (sink, deliveries) =
        Sink::new(SinkOptions { send_timeout: Duration::MAX, takes_messages: true });
    let session = Session::start(&principal, servers, Sharing::OneClient)?;
    session.standalone().attach(Some(sink.clone()));
    let writer = tokio::spawn(write(deliveries));

    let client_left = async {
        read(&principal, &session, &sink).await;
        if timeout(principal.deadline() + DRAIN_DEADLINE, session.finish()).await.is_err() {
            log_line("warning", "gave up on requests that the server did not answer");
        }
    };
    let stop = tokio::select! {
        () = client_left => Stop::Graceful,
        () = sink.closed() => Stop::Graceful,
        () = session.ended() => Stop::Graceful,
        () = stopped => Stop::Immediate,
    };
    let status = session.stop(stop).await;
    drop(sink);
    let _ = timeout(FLUSH_DEADLINE, writer).await;
    Ok(status)
}

async fn read(principal: &Principal, session: &Session, sink: &Sink) {
    let mut frames = Frames::new(std_streams::input(), MAX_CLIENT_FRAME);
    while let Ok(Some(frame)) = frames.next().await {
        match frame {
            Frame::Whole(bytes) => {
                session.submit(bytes.into(), sink.clone(), ClientTransport::Stdio).await;
            }
            Frame::TooLarge => {
                let _ = timeout(READ_DEADLINE, frames.skip_oversize(MAX_READ_BYTES)).await;
                sink.answer(principal.refuse_oversize(frames.envelope.request_id()).await).await;
            }
        }
    }
}

async fn write(mut deliveries: mpsc::Receiver<Delivery>) -> io::Result<()> {
    let mut output = BufWriter::new(std_streams::output());
    while let Some(delivery) = deliveries.recv().await {
        if let Delivery::Message(frame) | Delivery::Answer(Answer { frame, .. }) = delivery {
            widen_for(&frame, io::stdout());
            write_line(&mut output, &to_single_line(frame)).await?;
        }
    }
    Ok(())
}
