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
use firewall_protocol::rpc::kernel_server::{Kernel, KernelServer};
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{
    Answer, MAX_MESSAGE_BYTES, Pending, PendingQuery, Question, Receipt, Vote,
};
use rustix::process::{self, Signal};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::{ReceiverStream, UnixListenerStream};
use tonic::transport::Server;
use tonic::{Request, Response, Status, Streaming};

/// Hooks that are served at once. A client runs one for each of its parallel calls.
const MAX_STREAMS: usize = 64;

type Answers = mpsc::Sender<std::result::Result<Answer, Status>>;

/// How a hook reaches its kernel.
#[derive(Clone)]
pub struct HookKernel {
    pub route: Route,
    pub deadline: Duration,
    /// Laid over that of each call.
    pub context: BTreeMap<String, String>,
}

struct Service {
    relay: HookKernel,
    places: Arc<Semaphore>,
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
        let incoming = UnixListenerStream::new(listen().context("cannot listen")?);
        let service = Service { relay: self, places: Arc::new(Semaphore::new(MAX_STREAMS)) };
        let service = KernelServer::new(service).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Server::builder().serve_with_incoming(service, incoming).await.context("cannot serve")
    }

    /// Returns once the hook has gone.
    async fn relay(self, mut questions: Streaming<Question>, answers: Answers) -> Option<()> {
        let (analyser, mut queries) = mpsc::channel(1);
        let link = Link::for_hook(self.route.clone(), self.deadline, Some(analyser)).await;
        let send =
            async |id, outcome| answers.send(Ok(Answer { id, outcome: Some(outcome) })).await;
        loop {
            let Question { id, subject } = questions.message().await.ok()??;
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
                let Subject::Analysis(report) = questions.message().await.ok()??.subject? else {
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

#[tonic::async_trait]
impl Kernel for Service {
    type DecideStream = ReceiverStream<std::result::Result<Answer, Status>>;
    type ListPendingStream = ReceiverStream<std::result::Result<Pending, Status>>;

    async fn decide(
        &self,
        request: Request<Streaming<Question>>,
    ) -> std::result::Result<Response<Self::DecideStream>, Status> {
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| Status::resource_exhausted("too many hooks are running"))?;
        let (answers, stream) = mpsc::channel(1);
        let relaying = self.relay.clone().relay(request.into_inner(), answers);
        tokio::spawn(async move {
            relaying.await;
            drop(place);
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn list_pending(
        &self,
        _: Request<PendingQuery>,
    ) -> std::result::Result<Response<Self::ListPendingStream>, Status> {
        Err(not_from_a_sandbox())
    }

    async fn cast(&self, _: Request<Vote>) -> std::result::Result<Response<Receipt>, Status> {
        Err(not_from_a_sandbox())
    }
}

fn not_from_a_sandbox() -> Status {
    Status::permission_denied("calls are approved outside the sandbox")
}
