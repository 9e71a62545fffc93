//! The analyser of a caller that is in a sandbox, which is that caller itself.
//!
//! It sees the files that the call would see. And the kernel reads no file for it, so no answer can
//! tell it what the sandbox hides. It could lie, but could as well not have asked.

use std::sync::{Mutex, mpsc};

use bytes::Bytes;
use firewall_base::error::{Context, Error, Result};
use firewall_base::runtime::lock;
use firewall_protocol::analysis::history::History;
use firewall_protocol::rpc::Answer;
use firewall_protocol::rpc::answer::Outcome;

use super::messages::{Query, Report, SessionHistory};
use super::process::DEADLINE;

type Answers = tokio::sync::mpsc::Sender<Answer>;

pub struct OwnAnalyser {
    answers: Answers,
    reports: Mutex<mpsc::Receiver<Bytes>>,
}

impl OwnAnalyser {
    /// The stream hands each report to the sender.
    pub fn new(answers: Answers) -> (Self, mpsc::SyncSender<Bytes>) {
        let (sender, reports) = mpsc::sync_channel(1);
        (Self { answers, reports: Mutex::new(reports) }, sender)
    }

    pub fn ask(&self, query: &Query, history: History) -> Result<Report> {
        const FAILED: &str = "the call could not be analysed";
        let query = serde_json::to_vec(&(query, SessionHistory::from(history))).context(FAILED)?;
        let asking = Answer { id: 0, outcome: Some(Outcome::Analyse(query.into())) };
        self.answers.blocking_send(asking).map_err(|_| Error::new(FAILED))?;
        let report = lock(&self.reports).recv_timeout(DEADLINE).context(FAILED)?;
        serde_json::from_slice(&report).context(FAILED)
    }
}
