//! One enforcer's stream. Its questions are answered in turn, so that a caller's records are in the
//! order of its calls.
//!
//! Handing a question to another thread takes longer than deciding most calls. So only what could
//! hold up other callers is handed over, and quick calls that arrive together share one commit.

use firewall_telemetry::metrics;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use firewall_base::error::{Error, Result, log_line};
use firewall_base::runtime::off_thread;
use firewall_protocol::rpc::answer::Outcome;
use firewall_protocol::rpc::question::Subject;
use firewall_protocol::rpc::{Answer, Question};
use firewall_protocol::transport::Incoming;
use tokio::sync::mpsc;
use tokio_stream::StreamExt;

use super::authentication::LivePolicy;
use super::caller_context::CallerContext;
use super::decide::ParsedCall;

/// Calls in one commit. The enforcer dispatches these while the next ones are decided.
const MAX_BATCH: usize = 16;
/// Answers that may wait for a slow proxy before its questions stop being read.
pub const ANSWER_BACKLOG: usize = 64;

pub struct CallerStream {
    pub caller_context: Arc<CallerContext>,
    pub policy: LivePolicy,
    pub questions: Incoming<Question>,
    pub answers: mpsc::Sender<Answer>,
    /// Leads to the analyser, if the caller is its own.
    pub reports: Option<std::sync::mpsc::SyncSender<bytes::Bytes>>,
}

impl CallerStream {
    /// Returns once the enforcer has gone.
    pub async fn run(mut self) -> Option<()> {
        let mut has_server_policy = false;
        loop {
            let question = tokio::select! {
                biased;
                Ok(()) = self.policy.changed(), if has_server_policy => {
                    self.send(0, Ok(Outcome::PolicyChanged(true))).await?;
                    continue;
                }
                question = self.questions.next() => question?,
            };
            if let Some(Question { id, subject }) = self.decide_quick_calls(question).await? {
                has_server_policy |= matches!(subject, Some(Subject::Terms(_)));
                let caller_context = self.caller_context();
                let answering = off_thread(move || caller_context.answer(subject));
                let outcome = self.passing_reports_on(answering).await?;
                self.send(id, outcome).await?;
            }
        }
    }

    /// A caller that analyses its own calls asks one question at a time.
    async fn passing_reports_on<T>(&mut self, work: impl Future<Output = T>) -> Option<T> {
        let Some(reports) = &self.reports else { return Some(work.await) };
        tokio::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Some(done),
                next = self.questions.next() => match next?.subject? {
                    Subject::Analysis(report) => reports.try_send(report).ok()?,
                    _ => return None,
                },
            }
        }
    }

    /// Decides this call and those that have arrived behind it, up to a question that is no quick
    /// call. That one is returned.
    async fn decide_quick_calls(&mut self, first: Question) -> Option<Option<Question>> {
        let caller_context = self.caller_context();
        let (mut ids, mut calls, mut next) = (Vec::new(), Vec::new(), Some(first));
        while let Some(question) = &next
            && let Some(Subject::ToolCall(asked)) = &question.subject
            && let Ok(Some(parsed)) = on_this_thread(|| Ok(caller_context.parse_if_quick(asked)))
        {
            ids.push(question.id);
            calls.push(parsed);
            next = tokio::select! {
                biased;
                // The end of the stream is met again when the next question is awaited.
                question = self.questions.next(), if calls.len() < MAX_BATCH => question,
                () = std::future::ready(()) => None,
            };
        }
        if !calls.is_empty() {
            let is_full = calls.len() == MAX_BATCH;
            for (id, outcome) in ids.into_iter().zip(decide(caller_context, calls).await) {
                self.send(id, outcome).await?;
            }
            if is_full {
                tokio::task::yield_now().await;
            }
        }
        Some(next)
    }

    /// Under the policy that is in force now.
    fn caller_context(&mut self) -> Arc<CallerContext> {
        let policy = self.policy.borrow();
        if !Arc::ptr_eq(&policy, &self.caller_context.policy) {
            Arc::make_mut(&mut self.caller_context).policy = Arc::clone(&policy);
        }
        Arc::clone(&self.caller_context)
    }

    async fn send(&mut self, id: u64, outcome: Result<Outcome>) -> Option<()> {
        let outcome = outcome.unwrap_or_else(|error| {
            log_line("error", &error);
            metrics::kernel().map(|it| it.failures.inc());
            Outcome::Failure(error.to_string())
        });
        self.answers.send(Answer { id, outcome: Some(outcome) }).await.ok()
    }
}

/// One outcome for each case.
async fn decide(
    caller_context: Arc<CallerContext>,
    calls: Vec<ParsedCall>,
) -> Vec<Result<Outcome>> {
    let (count, commits_at_once) = (calls.len(), caller_context.kernel.commits_at_once());
    let work = move || Ok(caller_context.decide_batch(&calls));
    match if commits_at_once { on_this_thread(work) } else { off_thread(work).await } {
        Ok(rulings) => rulings.into_iter().map(|ruling| ruling.map(Outcome::Ruling)).collect(),
        Err(error) => (0..count).map(|_| Err(Error::new(error.to_string()))).collect(),
    }
}

/// Turns a panic into an error, as another thread would. One in a transaction poisons the store.
fn on_this_thread<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::new("it failed unexpectedly")))
}
