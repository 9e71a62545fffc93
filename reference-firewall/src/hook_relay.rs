//! Takes the questions of a hook that runs in a sandbox to its kernel outside.
//!
//! Any code in the sandbox can ask. So the policy and the caller are this process's own, and only a
//! hook's kinds of question pass: no vote, no list of held calls and no pin.

use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::{Context, Error, Result};
use firewall_client::link::Link;
use firewall_client::route::Route;
use firewall_protocol::rpc::answer::Outcome;
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{Answer, Question};
use firewall_protocol::transport::{self, Incoming};
use rustix::process::{self, Signal};
use tokio::net::UnixStream;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::StreamExt;

/// Hooks that are served at once, while the others wait. A client runs one for each of its parallel calls.
const MAX_STREAMS: usize = 64;

/// How a hook reaches its kernel.
#[derive(Clone)]
pub struct HookKernel {
    pub route: Route,
    pub deadline: Duration,
    /// Laid over that of each call.
    pub context: BTreeMap<String, String>,
}

impl HookKernel {
    /// Serves the listener on standard input, for as long as the process `parent` lives.
    pub async fn serve(self, parent: i32) -> Result<()> {
        process::set_parent_process_death_signal(Some(Signal::KILL)).context("cannot start")?;
        if process::getppid().is_none_or(|it| it.as_raw_pid() != parent) {
            return Err(Error::new("the sandbox has ended"));
        }
        let listen = || {
            let listener = std::io::stdin().as_fd().try_clone_to_owned()?;
            let listener = std::os::unix::net::UnixListener::from(listener);
            listener.set_nonblocking(true)?;
            tokio::net::UnixListener::from_std(listener)
        };
        let (listener, places) =
            (listen().context("cannot listen")?, Arc::new(Semaphore::new(MAX_STREAMS)));
        loop {
            let place = Arc::clone(&places).acquire_owned().await.context("cannot serve")?;
            let (socket, _) = listener.accept().await.context("cannot serve")?;
            let relaying = self.clone().relay(socket);
            tokio::spawn(async move {
                relaying.await;
                drop(place);
            });
        }
    }

    /// Returns once the hook has gone.
    async fn relay(self, socket: UnixStream) -> Option<()> {
        let ((answers, outgoing), (analyser, mut queries)) = (mpsc::channel(1), mpsc::channel(1));
        let mut questions: Incoming<Question> = transport::over_socket(socket, outgoing);
        let send = async |id, outcome| answers.send(Answer { id, outcome: Some(outcome) }).await;
        send(0, Outcome::Ready(true)).await.ok()?;
        let link = Link::for_hook(self.route.clone(), self.deadline, Some(analyser)).await;
        loop {
            let Question { id, subject } = questions.next().await?;
            let asking = async {
                let link = link.as_ref().map_err(|error| Error::new(error.to_string()))?;
                link.send_question(self.admit(subject)?).await
            };
            tokio::pin!(asking);
            let outcome = loop {
                let (query, reply) = tokio::select! {
                    outcome = &mut asking => break outcome,
                    Some(asked) = queries.recv() => asked,
                };
                send(0, Outcome::Analyse(query)).await.ok()?;
                let Subject::Analysis(report) = questions.next().await?.subject? else {
                    return None;
                };
                let _ = reply.send(report);
            };
            send(id, outcome.unwrap_or_else(|it| Outcome::Failure(it.to_string()))).await.ok()?;
        }
    }

    fn admit(&self, subject: Option<Subject>) -> Result<Subject> {
        match subject {
            Some(Subject::ToolCall(mut call)) if call.hook.is_some() => {
                call.context.extend(self.context.clone());
                Ok(Subject::ToolCall(call))
            }
            Some(
                subject @ (Subject::ToolOutput(_)
                | Subject::Unreadable(_)
                | Subject::Resume(_)
                | Subject::Withdraw(_)),
            ) => Ok(subject),
            _ => Err(Error::new("a hook has no such question")),
        }
    }
}
