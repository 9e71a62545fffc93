//! An enforcer's stream to the kernel, and the only source of permits.

use firewall_base::runtime::lock;
use firewall_protocol::caller::Caller;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_protocol::rpc::answer::Outcome;
use firewall_protocol::rpc::kernel_client::KernelClient;
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{
    Answer, Decision, Incident, Listing, LocalPolicy, MAX_MESSAGE_BYTES, ON_BEHALF_OF_HEADER,
    Question, Ruling, Screening, ServerRequest, Terms, ToolCall, ToolOutput, Unreadable,
    Visibility,
};
use firewall_protocol::transport::{self, Incoming};
use firewall_wire::reply::Refusal;
use tokio::net::UnixStream;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Request;

use crate::kernels::Kernels;
use crate::permit::{Held, Permit, Verdict, undecided};
use crate::route::Route;

/// Room for every undecided call, and for asking after every held one.
const QUEUE: usize = 1024;
/// How often the kernel is asked after a held call. Asking, unlike being told, needs no repair
/// when the kernel restarts.
const RESUME_INTERVAL: Duration = Duration::from_millis(200);

pub struct Link {
    route: Route,
    deadline: Duration,
    stream: Mutex<Option<QuestionSender>>,
    epoch: Epoch,
    is_hook: bool,
    analyser: Option<Analyser>,
    on_behalf_of: Option<Caller>,
    /// The links that were made from this one, for other callers.
    derived: std::sync::Mutex<Vec<Weak<Link>>>,
}

/// Goes up whenever the policy may have become another.
#[derive(Clone, Default)]
struct Epoch(Arc<AtomicU64>);

/// Takes the calls that a kernel wants analysed in a sandbox, each with the place for its report.
pub type Analyser = mpsc::Sender<(Bytes, oneshot::Sender<Bytes>)>;

type QuestionSender = mpsc::Sender<(Subject, oneshot::Sender<Outcome>)>;
type QuestionReceiver = mpsc::Receiver<(Subject, oneshot::Sender<Outcome>)>;

impl Link {
    pub fn new(route: Route, deadline: Duration) -> Self {
        let (stream, epoch, derived) = Default::default();
        Self {
            route,
            deadline,
            stream,
            epoch,
            is_hook: false,
            analyser: None,
            on_behalf_of: None,
            derived,
        }
    }

    /// A link to the same kernel, for a client that this gateway has signed in.
    pub fn on_behalf_of(&self, caller: Caller) -> Arc<Self> {
        let link = Self::new(self.route.clone(), self.deadline);
        let link = Arc::new(Self { on_behalf_of: Some(caller), ..link });
        let mut derived = lock(&self.derived);
        derived.retain(|other| other.strong_count() > 0);
        derived.push(Arc::downgrade(&link));
        link
    }

    /// Connects for one event of a coding agent.
    pub async fn for_hook(
        route: Route,
        deadline: Duration,
        analyser: Option<Analyser>,
    ) -> Result<Self> {
        let link = Self { is_hook: true, analyser, ..Self::new(route, deadline) };
        // An idle kernel may leave just as it is reached. The second try starts another.
        if link.within_deadline(link.question_sender()).await.is_err() {
            link.within_deadline(link.question_sender()).await?;
        }
        Ok(link)
    }

    pub fn deadline(&self) -> Duration {
        self.deadline
    }

    /// What the kernel said of its policy holds for as long as this stays the same.
    pub fn epoch(&self) -> u64 {
        self.epoch.0.load(Ordering::Acquire)
    }

    /// Connects ahead of the first call. A failure is only a warning: each call tries again.
    pub async fn warm_up(&self) {
        if let Err(error) = self.within_deadline(self.question_sender()).await {
            log_line(
                "warning",
                format_args!("calls are refused until the policy kernel answers: {error}"),
            );
        }
    }

    pub async fn decide(&self, asked: ToolCall) -> Verdict {
        let frame = asked.frame.clone();
        match self.ask(Subject::ToolCall(asked)).await {
            Ok(ruling) => Verdict::of(ruling, frame),
            Err(error) => Verdict::Stop(undecided(&error)),
        }
    }

    /// Waits until a held call is released or refused, through any outage of the kernel.
    pub async fn wait(&self, held: &Held) -> std::result::Result<Permit, Refusal> {
        let mut last_error = Error::new("it held the call beyond its expiry");
        let asking = async {
            loop {
                tokio::time::sleep(RESUME_INTERVAL).await;
                let ruling = self.ask(Subject::Resume(held.id.clone())).await;
                match ruling.map(|ruling| Verdict::of(ruling, held.frame.clone())) {
                    Ok(Verdict::Go(permit)) => return Ok(permit),
                    Ok(Verdict::Stop(refusal)) => return Err(refusal),
                    Ok(Verdict::Wait(_)) => {}
                    Err(error) => last_error = error,
                }
            }
        };
        let longest = held.expires_in.saturating_add(RESUME_INTERVAL + self.deadline);
        let waited = tokio::time::timeout(longest, asking).await;
        waited.unwrap_or_else(|_| Err(undecided(&last_error)))
    }

    /// If this fails, the kernel withdraws the call itself once nobody asks after it.
    pub async fn withdraw(&self, id: String) {
        let _ = self.ask(Subject::Withdraw(id)).await;
    }

    /// Puts later calls to a local kernel under another policy.
    pub async fn replace_policy(&self, text: String) {
        if let Route::Local(local) = &self.route {
            let mut stream = self.stream.lock().await;
            *local.policy_text.lock().await = text;
            *stream = None;
            self.epoch.advance();
            let derived = Vec::from_iter(lock(&self.derived).iter().filter_map(Weak::upgrade));
            for link in derived {
                *link.stream.lock().await = None;
                link.epoch.advance();
            }
        }
    }

    pub async fn report_failed_sign_in(&self, why: String) {
        let _ = self.ask(Subject::FailedSignIn(why)).await;
    }

    /// Succeeds if the kernel could decide and record a call now.
    pub async fn probe(&self) -> Result<()> {
        match self.send_question(Subject::Probe(true)).await? {
            Outcome::Ready(true) => Ok(()),
            _ => Err(wrong_answer()),
        }
    }

    /// Puts a refused message on record, and returns the record's number.
    pub async fn report(&self, fault: impl std::fmt::Display) -> Option<u64> {
        let ruling = self.ask(Subject::Unreadable(Unreadable { reason: fault.to_string() })).await;
        ruling.ok().map(|ruling| ruling.record)
    }

    pub async fn screen(&self, output: ToolOutput) -> Result<Screening> {
        match self.send_question(Subject::ToolOutput(output)).await? {
            Outcome::Screening(screening) => Ok(screening),
            _ => Err(wrong_answer()),
        }
    }

    pub async fn record_incident(&self, incident: Incident) -> Option<u64> {
        self.ask(Subject::Incident(incident)).await.ok().map(|ruling| ruling.record)
    }

    pub async fn server_policy(&self, about: ToolCall) -> Result<Terms> {
        match self.send_question(Subject::Terms(about)).await? {
            Outcome::Terms(terms) => Ok(terms),
            _ => Err(wrong_answer()),
        }
    }

    /// What the user adds to a command, for it to find this kernel's store.
    pub fn state_flag(&self) -> String {
        match &self.route {
            Route::Local(local) => {
                format!("--state {}", shell_words::quote(&local.state.path().to_string_lossy()))
            }
            Route::Remote(_) | Route::Relayed(_) => "--state DIR".into(),
        }
    }

    pub async fn filter(&self, listing: Listing) -> Result<Visibility> {
        match self.send_question(Subject::Listing(listing)).await? {
            Outcome::Visibility(visibility) => Ok(visibility),
            _ => Err(wrong_answer()),
        }
    }

    /// Gets a recorded allowance for a server's request.
    pub async fn permit(&self, request: ServerRequest) -> std::result::Result<(), Refusal> {
        match self.ask(Subject::ServerRequest(request)).await {
            Ok(ruling) if ruling.decision() == Decision::Allow && ruling.record > 0 => Ok(()),
            Ok(Ruling { reason, record, .. }) => {
                Err(Refusal { record: Some(record), ..Refusal::unrecorded(reason) })
            }
            Err(error) => Err(undecided(&error)),
        }
    }

    async fn ask(&self, subject: Subject) -> Result<Ruling> {
        match self.send_question(subject).await? {
            Outcome::Ruling(ruling) => Ok(ruling),
            _ => Err(wrong_answer()),
        }
    }

    pub async fn send_question(&self, subject: Subject) -> Result<Outcome> {
        let mut used = None;
        let exchange = async {
            // Only the answer that arrives makes a permit, so a call that is put twice goes out once.
            for _ in 1..self.route.kernel_count() {
                match self.ask_current_kernel(subject.clone(), &mut used).await {
                    Ok(Outcome::Failure(_)) => self.leave(used.take()),
                    Err(_) if used.is_some() => self.leave(used.take()),
                    answered => return answered,
                }
            }
            self.ask_current_kernel(subject, &mut used).await
        };
        match self.within_deadline(exchange).await {
            Ok(Outcome::Failure(cause)) => Err(Error::new(cause)),
            Ok(outcome) => Ok(outcome),
            Err(error) => {
                // A silent stream may lead to a machine that is gone.
                self.leave(used);
                Err(error)
            }
        }
    }

    async fn ask_current_kernel(
        &self,
        subject: Subject,
        used: &mut Option<QuestionSender>,
    ) -> Result<Outcome> {
        let question_sender = used.insert(self.question_sender().await?);
        let (reply, answer) = oneshot::channel();
        question_sender.send((subject, reply)).await.map_err(|_| lost())?;
        answer.await.map_err(|_| lost())
    }

    /// Has the next question open a new stream. Calls already on this one keep it alive until their
    /// own deadlines.
    fn leave(&self, used: Option<QuestionSender>) {
        if let (Some(used), Ok(mut stream)) = (used, self.stream.try_lock()) {
            stream.take_if(|current| current.same_channel(&used));
        }
    }

    async fn within_deadline<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let late = |_| Error::new(format!("it did not answer within {:?}", self.deadline));
        tokio::time::timeout(self.deadline, work).await.map_err(late)?
    }

    async fn question_sender(&self) -> Result<QuestionSender> {
        let mut stream = self.stream.lock().await;
        match stream.as_ref().filter(|question_sender| !question_sender.is_closed()) {
            Some(question_sender) => Ok(question_sender.clone()),
            // Boxed, or every question would carry and copy the room for making a connection.
            None => Ok(stream.insert(Box::pin(self.open()).await?).clone()),
        }
    }

    async fn open(&self) -> Result<QuestionSender> {
        let (questions, outgoing) = mpsc::channel(QUEUE);
        let answers = match &self.route {
            Route::Remote(kernels) => self.open_grpc(kernels, outgoing).await?,
            Route::Local(local) => {
                let socket = local.reach().await;
                let socket = socket.context("it cannot be reached or is not authentic")?;
                let policy = Subject::LocalPolicy(LocalPolicy {
                    text: local.policy_text.lock().await.clone(),
                    returns: self.is_hook,
                    caller: self.on_behalf_of.as_ref().unwrap_or(&local.caller).to_uri(),
                    analyses: self.analyser.is_some(),
                });
                questions
                    .send(Question { id: 0, subject: Some(policy) })
                    .await
                    .map_err(|_| lost())?;
                open_socket(socket, outgoing).await?
            }
            Route::Relayed(path) => {
                let socket = UnixStream::connect(path).await;
                let socket = socket.context("the relay out of the sandbox cannot be reached")?;
                open_socket(socket, outgoing).await?
            }
        };
        let (question_sender, asked) = mpsc::channel(QUEUE);
        let (epoch, analyser) = (self.epoch.clone(), self.analyser.clone());
        epoch.advance();
        tokio::spawn(async move {
            exchange(asked, questions, answers, &epoch, analyser).await;
            epoch.advance();
        });
        Ok(question_sender)
    }

    async fn open_grpc(
        &self,
        kernels: &Kernels,
        questions: mpsc::Receiver<Question>,
    ) -> Result<Incoming<Answer>> {
        let mut client = KernelClient::new(kernels.connect().await?)
            .max_decoding_message_size(MAX_MESSAGE_BYTES);
        let mut request = Request::new(ReceiverStream::new(questions));
        if let Some(caller) = &self.on_behalf_of {
            let caller = caller.to_uri().parse().context("cannot name the caller")?;
            request.metadata_mut().insert(ON_BEHALF_OF_HEADER, caller);
        }
        let response = client.decide(request).await.map_err(|it| rejected(it.message()))?;
        Ok(transport::from_grpc(response.into_inner()))
    }
}

async fn open_socket(
    socket: UnixStream,
    questions: mpsc::Receiver<Question>,
) -> Result<Incoming<Answer>> {
    let mut answers: Incoming<Answer> = transport::over_socket(socket, questions);
    match answers.next().await.and_then(|first| first.outcome) {
        Some(Outcome::Ready(true)) => Ok(answers),
        Some(Outcome::Failure(cause)) => Err(rejected(&cause)),
        _ => Err(Error::new("it has just stopped, or is of another version")),
    }
}

impl Epoch {
    fn advance(&self) {
        self.0.fetch_add(1, Ordering::AcqRel);
    }
}

/// Pairs answers with questions. When it ends, every call still waiting learns so at once.
async fn exchange(
    mut asked: QuestionReceiver,
    questions: mpsc::Sender<Question>,
    mut answers: Incoming<Answer>,
    epoch: &Epoch,
    analyser: Option<Analyser>,
) {
    let mut waiting = HashMap::new();
    for id in 1.. {
        tokio::select! {
            next = asked.recv() => {
                let Some((subject, reply)) = next else { return };
                waiting.insert(id, reply);
                // With the queue full, this one call is refused and those ahead of it go on.
                if questions.try_send(Question { id, subject: Some(subject) }).is_err() {
                    waiting.remove(&id);
                }
            }
            answer = answers.next() => {
                let Some(Answer { id, outcome: Some(outcome) }) = answer else { return };
                if let Outcome::PolicyChanged(_) = outcome {
                    epoch.advance();
                    continue;
                }
                if let (Outcome::Analyse(query), Some(analyser)) = (&outcome, &analyser) {
                    let (reply, report) = oneshot::channel();
                    let _ = analyser.send((query.clone(), reply)).await;
                    let Ok(report) = report.await else { return };
                    let subject = Some(Subject::Analysis(report));
                    let _ = questions.send(Question { id: 0, subject }).await;
                    continue;
                }
                let Some(reply) = waiting.remove(&id) else { return };
                let _ = reply.send(outcome);
            }
        }
    }
}

fn lost() -> Error {
    Error::new("the connection to it was lost")
}

fn wrong_answer() -> Error {
    Error::new("it answered another kind of question")
}

fn rejected(cause: &str) -> Error {
    Error::new(format!("it did not accept this caller: {cause}"))
}
