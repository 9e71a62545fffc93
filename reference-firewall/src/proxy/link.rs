//! The proxy's stream to the kernel, and the only source of permits.

use std::collections::HashMap;
use std::time::Duration;

use prost::bytes::Bytes;
use sha2::{Digest, Sha256};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status, Streaming};

use super::route::Route;
use crate::error::{Context, Error, Result, tell};
use crate::policy::Decision;
use crate::rpc::answer::Outcome;
use crate::rpc::kernel_client::KernelClient;
use crate::rpc::question::Subject;
use crate::rpc::{Answer, CALLER_HEADER, LocalPolicy, Question, Ruling, ToolCall, Unreadable};
use crate::wire::Fault;
use crate::wire::reply::Refusal;

/// Room for every undecided call, and for the policy ahead of them.
const QUEUE: usize = 2 * super::MAX_UNDECIDED;

/// Proof that the authenticated kernel allowed exactly this frame, and recorded that it did.
/// It cannot be cloned, so one decision dispatches one call.
pub struct Permit {
    frame: Bytes,
}

pub struct Link {
    route: Route,
    deadline: Duration,
    stream: Mutex<Option<Asker>>,
}

type Asker = mpsc::Sender<(Subject, oneshot::Sender<Outcome>)>;
type Asked = mpsc::Receiver<(Subject, oneshot::Sender<Outcome>)>;

impl Permit {
    pub fn into_frame(self) -> Bytes {
        self.frame
    }

    fn from_ruling(ruling: Ruling, frame: Bytes) -> std::result::Result<Self, Refusal> {
        if ruling.record == 0 || ruling.frame_sha256 != Sha256::digest(&frame).as_slice() {
            return Err(undecided(&Error::new(
                "its answer was not a recorded decision on this call",
            )));
        }
        match Decision::from(ruling.decision()) {
            Decision::Allow | Decision::AllowWithConstraints => Ok(Self { frame }),
            decision @ (Decision::RequireApproval | Decision::Deny) => Err(Refusal {
                decision,
                rule: ruling.rule,
                record: Some(ruling.record),
                reason: ruling.reason,
            }),
        }
    }
}

impl Link {
    pub fn new(route: Route, deadline: Duration) -> Self {
        Self { route, deadline, stream: Mutex::new(None) }
    }

    /// Connects ahead of the first call. A failure is only a warning: each call tries again.
    pub async fn warm_up(&self) {
        if let Err(error) = self.within_deadline(self.asker()).await {
            tell(
                "warning",
                format_args!("calls are refused until the policy kernel answers: {error}"),
            );
        }
    }

    pub async fn decide(&self, frame: Bytes) -> std::result::Result<Permit, Refusal> {
        match self.ask(Subject::ToolCall(ToolCall { frame: frame.clone() })).await {
            Ok(ruling) => Permit::from_ruling(ruling, frame),
            Err(error) => Err(undecided(&error)),
        }
    }

    /// Puts a refused message on record, and returns the record's number.
    pub async fn report(&self, fault: Fault) -> Option<u64> {
        let ruling = self.ask(Subject::Unreadable(Unreadable { reason: fault.to_string() })).await;
        ruling.ok().map(|ruling| ruling.record)
    }

    async fn ask(&self, subject: Subject) -> Result<Ruling> {
        let mut used = None;
        let exchange = async {
            let asker = used.insert(self.asker().await?);
            let (reply, answer) = oneshot::channel();
            asker.send((subject, reply)).await.map_err(|_| lost())?;
            answer.await.map_err(|_| lost())
        };
        match self.within_deadline(exchange).await {
            Ok(Outcome::Ruling(ruling)) => Ok(ruling),
            Ok(Outcome::Failure(cause)) => Err(Error::new(cause)),
            Err(error) => {
                // A silent stream may lead to a machine that is gone, so the next call opens a new
                // one. Calls already on it keep it alive until their own deadlines.
                if let (Some(used), Ok(mut stream)) = (used, self.stream.try_lock()) {
                    stream.take_if(|current| current.same_channel(&used));
                }
                Err(error)
            }
        }
    }

    async fn within_deadline<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let late = |_| Error::new(format!("it did not answer within {:?}", self.deadline));
        tokio::time::timeout(self.deadline, work).await.map_err(late)?
    }

    async fn asker(&self) -> Result<Asker> {
        let mut stream = self.stream.lock().await;
        match stream.as_ref().filter(|asker| !asker.is_closed()) {
            Some(asker) => Ok(asker.clone()),
            None => Ok(stream.insert(self.open().await?).clone()),
        }
    }

    async fn open(&self) -> Result<Asker> {
        let mut client = KernelClient::new(self.route.connect().await?);
        let (questions, outgoing) = mpsc::channel(QUEUE);
        let mut request = Request::new(ReceiverStream::new(outgoing));
        if let Route::Local(local) = &self.route {
            let caller = local.caller.to_uri().parse().context("cannot name the caller")?;
            request.metadata_mut().insert(CALLER_HEADER, caller);
            let policy = Subject::LocalPolicy(LocalPolicy { text: local.policy_text.clone() });
            questions.send(Question { id: 0, subject: Some(policy) }).await.map_err(|_| lost())?;
        }
        let answers = client.decide(request).await.map_err(turned_away)?.into_inner();
        let (asker, asked) = mpsc::channel(QUEUE);
        tokio::spawn(exchange(asked, questions, answers));
        Ok(asker)
    }
}

/// Pairs answers with questions. When it ends, every call still waiting learns so at once.
async fn exchange(
    mut asked: Asked,
    questions: mpsc::Sender<Question>,
    mut answers: Streaming<Answer>,
) {
    let mut waiting = HashMap::new();
    for id in 1.. {
        tokio::select! {
            next = asked.recv() => {
                let Some((subject, reply)) = next else { return };
                waiting.insert(id, reply);
                // The queue holds every undecided call, so it is full only if the kernel has
                // stopped reading.
                if questions.try_send(Question { id, subject: Some(subject) }).is_err() {
                    return;
                }
            }
            answer = answers.message() => {
                let Ok(Some(Answer { id, outcome: Some(outcome) })) = answer else { return };
                let Some(reply) = waiting.remove(&id) else { return };
                let _ = reply.send(outcome);
            }
        }
    }
}

fn lost() -> Error {
    Error::new("the connection to it was lost")
}

fn turned_away(status: Status) -> Error {
    Error::new(format!("it did not accept this caller: {}", status.message()))
}

fn undecided(error: &Error) -> Refusal {
    tell(
        "warning",
        format_args!("a call was refused, because the policy kernel gave no decision: {error}"),
    );
    let reason =
        format!("The policy kernel gave no decision: {error}. Try again later, or tell the user.");
    Refusal { decision: Decision::Deny, rule: None, record: None, reason }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rpc;

    #[test]
    fn only_a_recorded_allowance_of_this_frame_is_a_permit() {
        let frame = Bytes::from_static(b"frame");
        let allowed = Ruling {
            decision: rpc::Decision::Allow.into(),
            record: 1,
            frame_sha256: Sha256::digest(&frame).to_vec(),
            ..Ruling::default()
        };
        assert!(Permit::from_ruling(allowed.clone(), frame.clone()).is_ok());
        for confused in [
            Ruling::default(),
            Ruling { record: 0, ..allowed.clone() },
            Ruling { decision: 99, ..allowed.clone() },
            Ruling { decision: rpc::Decision::RequireApproval.into(), ..allowed.clone() },
            Ruling { frame_sha256: Sha256::digest(b"other").to_vec(), ..allowed.clone() },
        ] {
            assert!(Permit::from_ruling(confused, frame.clone()).is_err());
        }
    }
}
