//! The proxies and hooks of a local kernel. Each names its own caller and policy, since their user has
//! the rights to edit either anyway.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use firewall_base::error::{Context, Error, Result};
use firewall_base::runtime::{lock, off_thread};
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::answer::Outcome;
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{Answer, LocalPolicy, Question};
use firewall_protocol::transport::{self, Incoming};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio_stream::StreamExt;

use super::authentication::{OTHER_USER, is_same_user};
use super::caller_context::CallerContext;
use super::shared::Kernel;
use super::stream::{ANSWER_BACKLOG, CallerStream};
use crate::analyser::OwnAnalyser;

/// How many policies a local kernel keeps parsed.
const KEPT_POLICIES: usize = 8;
/// How long a local kernel outlives its last proxy.
const IDLE_EXIT: Duration = Duration::from_secs(5);
/// And its last hook: longer than a model usually takes between two calls.
const HOOK_IDLE_EXIT: Duration = Duration::from_secs(30);

/// What a local kernel remembers between streams, since a hook opens one for each event.
#[derive(Default)]
pub struct LocalCallers {
    /// By their text, the latest first.
    policies: Mutex<VecDeque<(String, Arc<Policy>)>>,
    last_hook: Mutex<Option<Instant>>,
    open_streams: watch::Sender<usize>,
    /// The coding profile, while it is being parsed for a hook that has yet to connect.
    early_profile: Mutex<Option<JoinHandle<Result<Policy>>>>,
}

impl LocalCallers {
    /// Parses a hook's usual policy while the kernel opens its store.
    pub fn expecting_a_hook() -> Self {
        let parsing = tokio::task::spawn_blocking(|| Policy::parse(CODING_PROFILE));
        Self { early_profile: Mutex::new(Some(parsing)), ..Self::default() }
    }

    /// Serves one proxy or hook, until it has gone.
    pub async fn serve(self: Arc<Self>, socket: UnixStream, kernel: Arc<Kernel>) {
        self.open_streams.send_modify(|count| *count += 1);
        let (answers, outgoing) = mpsc::channel(ANSWER_BACKLOG);
        let is_same_user = is_same_user(socket.peer_cred().ok());
        let questions = transport::over_socket(socket, outgoing);
        let admitted = if is_same_user {
            self.admit(questions, answers.clone(), kernel).await
        } else {
            Err(Error::new(OTHER_USER))
        };
        let greeting = match &admitted {
            Ok(_) => Outcome::Ready(true),
            Err(error) => Outcome::Failure(error.to_string()),
        };
        let _ = answers.send(Answer { id: 0, outcome: Some(greeting) }).await;
        if let Ok(stream) = admitted {
            stream.run().await;
        }
        self.open_streams.send_modify(|count| *count -= 1);
    }

    async fn admit(
        &self,
        mut questions: Incoming<Question>,
        answers: mpsc::Sender<Answer>,
        kernel: Arc<Kernel>,
    ) -> Result<CallerStream> {
        let first = questions.next().await.and_then(|first| first.subject);
        let Some(Subject::LocalPolicy(LocalPolicy { text, returns, caller, analyses })) = first
        else {
            return Err(Error::new("a local stream must start with its policy"));
        };
        let caller = Caller::from_uri(&caller).ok_or_else(|| Error::new("no caller is named"))?;
        if returns && lock(&self.last_hook).replace(Instant::now()).is_none() {
            // Every call of a hook needs an analyser, which can start while the policy is parsed.
            kernel.analysers.warm_up();
        }
        let policy = self.policy(text).await.context("it cannot load the policy")?;
        let (own_analyser, reports) = analyses.then(|| OwnAnalyser::new(answers.clone())).unzip();
        let caller_context = Arc::new(CallerContext {
            caller,
            policy: Arc::clone(&policy),
            kernel,
            is_local: true,
            own_analyser: own_analyser.map(Arc::new),
        });
        let policy = watch::channel(policy).1;
        Ok(CallerStream { caller_context, policy, questions, answers, reports })
    }

    /// Resolves once nobody has needed the kernel for a while.
    pub async fn idle(&self) {
        let mut open_streams = self.open_streams.subscribe();
        while open_streams.wait_for(|&count| count == 0).await.is_ok() {
            let last_hook = *lock(&self.last_hook);
            let for_hooks = last_hook.map(|time| HOOK_IDLE_EXIT.saturating_sub(time.elapsed()));
            let patience = IDLE_EXIT.max(for_hooks.unwrap_or_default());
            if tokio::time::timeout(patience, open_streams.changed()).await.is_err() {
                return;
            }
        }
    }

    /// The shortest that a policy in recent use asks for.
    pub fn retention(&self) -> Option<Duration> {
        lock(&self.policies).iter().filter_map(|(_, policy)| policy.retention()).min()
    }

    async fn policy(&self, text: String) -> Result<Arc<Policy>> {
        let known =
            lock(&self.policies).iter().find(|(it, _)| *it == text).map(|it| Arc::clone(&it.1));
        if let Some(policy) = known.filter(|policy| policy.has_current_files()) {
            return Ok(policy);
        }
        let early = lock(&self.early_profile).take_if(|_| text == CODING_PROFILE);
        let (text, policy) = match early {
            Some(parsing) => (text, parsing.await.context("the policy could not be parsed")??),
            None => off_thread(move || Policy::parse(&text).map(|policy| (text, policy))).await?,
        };
        let policy = Arc::new(policy);
        let mut policies = lock(&self.policies);
        policies.push_front((text, Arc::clone(&policy)));
        policies.truncate(KEPT_POLICIES);
        Ok(policy)
    }
}
