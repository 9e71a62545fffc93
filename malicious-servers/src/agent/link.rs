//! The agent's connection to one target or server.

use mcpeval_scenarios::bulk;
use mcpeval_scenarios::step::HttpOptions;
use serde_json::Value;
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::http::{self, Endpoint};
use crate::frames::{Flood, Frames};

#[derive(Debug)]
pub enum Connection {
    /// The other end's stdin and stdout.
    Pipes(Sender, Receiver),
    Http(Endpoint),
}

#[derive(Debug)]
pub struct Link {
    pub on_http: bool,
    /// `None` once the agent has hung up.
    pub outbox: Option<mpsc::UnboundedSender<Outgoing>>,
    /// Messages that the other end has not taken yet.
    pub unsent: usize,
    pub ended: bool,
    _tasks: JoinSet<()>,
}

#[derive(Debug)]
pub enum Outgoing {
    Message(Message),
    /// On HTTP: close this request's stream.
    Abandon(Value),
}

#[derive(Debug, Default)]
pub struct Message {
    pub frame: Vec<u8>,
    /// The id under which an answer is expected.
    pub id: Option<Value>,
    pub http_options: HttpOptions,
}

#[derive(Debug)]
pub enum Event {
    Sent,
    /// A message, or on HTTP anything else that came back.
    Received(Vec<u8>),
    /// On HTTP, the response to this request is over; with its status and body if it was an error.
    ResponseEnded(Value, Option<String>),
    Ended,
    Flooded,
}

/// Reports to the agent, and waits while the agent is not reading.
#[derive(Clone, Debug)]
pub struct Reporter {
    pub connection: usize,
    pub events: mpsc::Sender<(usize, Event)>,
}

impl Link {
    pub fn open(connection: Connection, reporter: Reporter) -> Self {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let (mut tasks, on_http) = (JoinSet::new(), matches!(connection, Connection::Http(_)));
        match connection {
            Connection::Pipes(input, output) => {
                tasks.spawn_local(write(outgoing, input, reporter.clone()));
                tasks.spawn_local(read(output, reporter));
            }
            Connection::Http(endpoint) => {
                drop(tasks.spawn_local(http::run_client(endpoint, outgoing, reporter)))
            }
        }
        Self { on_http, outbox: Some(outbox), unsent: 0, ended: false, _tasks: tasks }
    }

    pub fn send(&mut self, outgoing: Outgoing) {
        if self.outbox.as_ref().is_some_and(|outbox| outbox.send(outgoing).is_ok()) {
            self.unsent += 1;
        }
    }
}

impl Reporter {
    pub async fn report(&self, event: Event) {
        // The agent may have gone.
        let _ = self.events.send((self.connection, event)).await;
    }
}

async fn write(
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    mut input: Sender,
    reporter: Reporter,
) {
    while let Some(next) = outgoing.recv().await {
        if let Outgoing::Message(Message { mut frame, .. }) = next {
            frame.push(b'\n');
            // A target that has stopped reading shows as silence or a closed output.
            let _ = input.write_all(&bulk::inflate(frame)).await;
        }
        // Not awaited here, or the input could close only while the agent reads.
        let reporter = reporter.clone();
        tokio::task::spawn_local(async move { reporter.report(Event::Sent).await });
    }
}

async fn read(output: Receiver, reporter: Reporter) {
    let mut frames = Frames::new(output);
    loop {
        match frames.next().await {
            Ok(Some(line)) => reporter.report(Event::Received(line)).await,
            Ok(None) => return reporter.report(Event::Ended).await,
            Err(Flood) => return reporter.report(Event::Flooded).await,
        }
    }
}
