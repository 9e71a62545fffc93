//! The edge for one client on standard input and output.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Result, log_line};
use firewall_base::runtime::stop_signal;
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::framing::{Frame, Frames, write_line};
use firewall_wire::outline::on_one_line;
use firewall_wire::oversize::{MAX_READ_BYTES, READ_DEADLINE};
use tokio::io::BufWriter;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::standard;
use crate::channel::{Carriage, Sharing, Stop};
use crate::outlet::{Answer, Delivery, Outlet, Reader};
use crate::pipes::widen_for;
use crate::principal::Principal;
use crate::session::Session;
use crate::upstream::Server;

/// How long requests in flight get to finish after the client's input ends.
const DRAIN_DEADLINE: Duration = Duration::from_secs(30);
/// How long the last answers get to reach the client.
const FLUSH_DEADLINE: Duration = Duration::from_secs(5);

/// Serves until the client is done, or its only server is.
pub async fn serve(principal: Arc<Principal>, servers: &[Arc<Server>]) -> Result<ExitCode> {
    let stopped = stop_signal()?;
    let (outlet, deliveries) =
        Outlet::new(Reader { patience: Duration::MAX, takes_messages: true });
    let session = Session::start(&principal, servers, Sharing::OneClient)?;
    session.standing().attach(Some(outlet.clone()));
    let writer = tokio::spawn(write(deliveries));

    let client_left = async {
        read(&principal, &session, &outlet).await;
        if timeout(principal.deadline() + DRAIN_DEADLINE, session.finish()).await.is_err() {
            log_line("warning", "gave up on requests that the server did not answer");
        }
    };
    let stop = tokio::select! {
        () = client_left => Stop::Gently,
        () = outlet.closed() => Stop::Gently,
        () = session.ended() => Stop::Gently,
        () = stopped => Stop::AtOnce,
    };
    let status = session.stop(stop).await;
    drop(outlet);
    let _ = timeout(FLUSH_DEADLINE, writer).await;
    Ok(status)
}

async fn read(principal: &Principal, session: &Session, outlet: &Outlet) {
    let mut frames = Frames::new(standard::input(), MAX_CLIENT_FRAME);
    while let Ok(Some(frame)) = frames.next().await {
        match frame {
            Frame::Whole(bytes) => {
                session.submit(bytes.into(), outlet.clone(), Carriage::Stdio).await;
            }
            Frame::TooLarge => {
                let _ = timeout(READ_DEADLINE, frames.skip_oversize(MAX_READ_BYTES)).await;
                outlet.answer(principal.refuse_oversize(frames.envelope.request_id()).await).await;
            }
        }
    }
}

async fn write(mut deliveries: mpsc::Receiver<Delivery>) -> io::Result<()> {
    let mut output = BufWriter::new(standard::output());
    while let Some(delivery) = deliveries.recv().await {
        if let Delivery::Message(frame) | Delivery::Answer(Answer { frame, .. }) = delivery {
            widen_for(&frame, io::stdout());
            write_line(&mut output, &on_one_line(frame)).await?;
        }
    }
    Ok(())
}
