//! The gRPC service.

use firewall_telemetry::metrics;
use std::sync::Arc;

use firewall_base::error::Error;
use firewall_base::runtime::off_thread;
use firewall_protocol::rpc::kernel_server::{self, KernelServer};
use firewall_protocol::rpc::{
    Answer, MAX_MESSAGE_BYTES, Pending, PendingQuery, Question, Receipt, Vote,
};
use firewall_protocol::transport;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status, Streaming};

use super::authentication::Authenticator;
use super::caller_context::CallerContext;
use super::shared::Kernel;
use super::stream::{ANSWER_BACKLOG, CallerStream};

pub struct Service {
    authenticator: Authenticator,
    kernel: Arc<Kernel>,
}

impl Service {
    pub fn new(authenticator: Authenticator, kernel: Arc<Kernel>) -> Self {
        Self { authenticator, kernel }
    }

    pub fn into_grpc(self) -> KernelServer<Self> {
        KernelServer::new(self).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }
}

#[tonic::async_trait]
impl kernel_server::Kernel for Service {
    type DecideStream = BoxStream<Answer>;
    type ListPendingStream = ReceiverStream<Result<Pending, Status>>;

    async fn decide(
        &self,
        request: Request<Streaming<Question>>,
    ) -> Result<Response<Self::DecideStream>, Status> {
        let (caller, policy) = self.authenticator.caller(&request)?;
        let (answers, outgoing) = mpsc::channel(ANSWER_BACKLOG);
        let caller_context = Arc::new(CallerContext {
            caller,
            policy: Arc::clone(&policy.borrow()),
            kernel: Arc::clone(&self.kernel),
            is_local: false,
            own_analyser: None,
        });
        let questions = transport::from_grpc(request.into_inner());
        let stream = CallerStream { caller_context, policy, questions, answers, reports: None };
        let gauge = metrics::kernel().map(|metrics| &metrics.streams);
        gauge.map(|it| it.inc());
        tokio::spawn(async move {
            stream.run().await;
            gauge.map(|it| it.dec());
        });
        Ok(Response::new(Box::pin(ReceiverStream::new(outgoing).map(Ok))))
    }

    async fn list_pending(
        &self,
        request: Request<PendingQuery>,
    ) -> Result<Response<Self::ListPendingStream>, Status> {
        let (voter, policy) = self.authenticator.voter(&request, &self.kernel)?;
        let kernel = Arc::clone(&self.kernel);
        let awaiting = off_thread(move || kernel.awaiting(&voter.approver, policy.as_deref()));
        let mut holds = awaiting.await.map_err(failed)?;
        holds.retain(|hold| request.get_ref().id.as_ref().is_none_or(|id| *id == hold.id));
        let (shown, stream) = mpsc::channel(1);
        let kernel = Arc::clone(&self.kernel);
        tokio::spawn(async move {
            for hold in holds {
                let kernel = Arc::clone(&kernel);
                let pending = off_thread(move || kernel.show(hold)).await.map_err(failed);
                if let Some(pending) = pending.transpose()
                    && shown.send(pending).await.is_err()
                {
                    return;
                }
            }
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }

    async fn cast(&self, request: Request<Vote>) -> Result<Response<Receipt>, Status> {
        let (voter, policy) = self.authenticator.voter(&request, &self.kernel)?;
        let (kernel, vote) = (Arc::clone(&self.kernel), request.into_inner());
        let counted = off_thread(move || kernel.count_vote(voter, &vote, policy.as_deref()));
        counted.await.map(Response::new).map_err(failed)
    }
}

fn failed(error: Error) -> Status {
    Status::failed_precondition(error.to_string())
}
