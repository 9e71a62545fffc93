//! The gRPC service: who may open a stream, and as whom.

use std::sync::{Arc, Mutex};

use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Response, Status, Streaming};

use super::hearing::Hearing;
use crate::audit::Log;
use crate::caller::Caller;
use crate::deployment::certificates::caller_in;
use crate::error::tell;
use crate::policy::Policy;
use crate::rpc::answer::Outcome;
use crate::rpc::kernel_server::{Kernel, KernelServer};
use crate::rpc::question::Subject;
use crate::rpc::{Answer, CALLER_HEADER, MAX_QUESTION_BYTES, Question};

/// Answers that may wait for a slow proxy before its questions stop being read.
const ANSWER_BACKLOG: usize = 64;

type Answers = mpsc::Sender<Result<Answer, Status>>;

pub enum Admission {
    /// The certificate names the caller, and this policy decides.
    Certificate(Arc<Policy>),
    /// The kernel's own user names both, having the rights to edit either anyway.
    SameUser,
}

pub struct Service {
    admission: Admission,
    log: Arc<Mutex<Log>>,
    open_streams: watch::Sender<usize>,
}

impl Service {
    pub fn new(admission: Admission, log: Log) -> Self {
        Self { admission, log: Arc::new(Mutex::new(log)), open_streams: watch::Sender::new(0) }
    }

    pub fn open_streams(&self) -> watch::Receiver<usize> {
        self.open_streams.subscribe()
    }

    pub fn into_grpc(self) -> KernelServer<Self> {
        KernelServer::new(self).max_decoding_message_size(MAX_QUESTION_BYTES)
    }

    async fn admit(&self, request: &mut Request<Streaming<Question>>) -> Result<Hearing, Status> {
        let (caller, policy) = match &self.admission {
            Admission::Certificate(policy) => {
                let caller = request.peer_certs().and_then(|chain| caller_in(chain.first()?));
                let caller = caller
                    .ok_or_else(|| Status::unauthenticated("the certificate names no caller"))?;
                (caller, Arc::clone(policy))
            }
            Admission::SameUser => {
                (local_caller(request)?, Arc::new(local_policy(request.get_mut()).await?))
            }
        };
        Ok(Hearing { caller, policy, log: Arc::clone(&self.log) })
    }
}

#[tonic::async_trait]
impl Kernel for Service {
    type DecideStream = ReceiverStream<Result<Answer, Status>>;

    async fn decide(
        &self,
        mut request: Request<Streaming<Question>>,
    ) -> Result<Response<Self::DecideStream>, Status> {
        let hearing = Arc::new(self.admit(&mut request).await?);
        let (answers, stream) = mpsc::channel(ANSWER_BACKLOG);
        let open_streams = self.open_streams.clone();
        open_streams.send_modify(|count| *count += 1);
        tokio::spawn(async move {
            converse(hearing, request.into_inner(), answers).await;
            open_streams.send_modify(|count| *count -= 1);
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

/// One question at a time, so that a caller's records are in the order of its calls.
async fn converse(hearing: Arc<Hearing>, mut questions: Streaming<Question>, answers: Answers) {
    while let Ok(Some(Question { id, subject })) = questions.message().await {
        let hearing = Arc::clone(&hearing);
        let outcome = match tokio::task::spawn_blocking(move || hearing.rule_on(subject)).await {
            Ok(Ok(ruling)) => Outcome::Ruling(ruling),
            Ok(Err(error)) => {
                tell("error", &error);
                Outcome::Failure(error.to_string())
            }
            Err(_) => Outcome::Failure("it failed while deciding".into()),
        };
        if answers.send(Ok(Answer { id, outcome: Some(outcome) })).await.is_err() {
            return;
        }
    }
}

fn local_caller<T>(request: &Request<T>) -> Result<Caller, Status> {
    let peer = request.extensions().get::<UdsConnectInfo>().and_then(|info| info.peer_cred);
    if peer.map(|peer| peer.uid()) != Some(rustix::process::geteuid().as_raw()) {
        return Err(Status::permission_denied("this kernel serves only the user who started it"));
    }
    let header = request.metadata().get(CALLER_HEADER).and_then(|value| value.to_str().ok());
    header.and_then(Caller::from_uri).ok_or_else(|| Status::invalid_argument("no caller is named"))
}

async fn local_policy(questions: &mut Streaming<Question>) -> Result<Policy, Status> {
    let Some(Subject::LocalPolicy(policy)) =
        questions.message().await?.and_then(|first| first.subject)
    else {
        return Err(Status::invalid_argument("a local stream must start with its policy"));
    };
    match tokio::task::spawn_blocking(move || Policy::parse(&policy.text)).await {
        Ok(parsed) => parsed.map_err(|error| {
            Status::invalid_argument(format!("it cannot load the policy: {error}"))
        }),
        Err(_) => Err(Status::internal("it failed while loading the policy")),
    }
}
