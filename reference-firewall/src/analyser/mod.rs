//! The analyser process: it works out what a call would do, for a kernel that must not.

mod confinement;
mod write_back;

use std::io::{self, stdin, stdout};
use std::path::PathBuf;
use std::sync::mpsc;

use firewall_client::link::Analyser;
use firewall_detect::inspect::credential;
use firewall_kernel::analyser::messages::{
    ClosedFolders, Learned, Query, Ready, Reply, Report, SessionHistory, receive, send,
};
use firewall_protocol::analysis::history::{Fact, History, LazyHistory};
use firewall_protocol::analysis::places::CodingLists;
use firewall_wire::message::ClientMessage;
use rustix::time::{ClockId, clock_gettime};

/// Answers the kernel on standard input and output until it leaves. `secrets` are the files to shut
/// itself out of, or `None` to stay unconfined. Call it while the process has one thread.
pub fn serve(secrets: Option<&[PathBuf]>) -> io::Result<()> {
    let now = clock_gettime(ClockId::RealtimeCoarse);
    let ready = match secrets.map(confinement::confine) {
        Some(Ok(folders)) => Ready::Confined(ClosedFolders {
            paths: folders.into_iter().map(Into::into).collect(),
            listed: (now.tv_sec, now.tv_nsec),
        }),
        Some(Err(error)) => Ready::Unconfined(error.to_string()),
        None => Ready::Unconfined("a system call filter forbids Landlock or seccomp".to_owned()),
    };
    send(stdout(), &ready)?;
    let (sender, ended) = mpsc::channel();
    firewall_shell::spawn_reader(move || drop(sender.send(answer_all())))?;
    ended.recv().map_err(io::Error::other)?
}

/// For a hook in a sandbox, which analyses its own calls. Its runtime's thread has the stack for that.
pub fn in_this_process() -> Analyser {
    let (analyser, mut queries): (Analyser, _) = tokio::sync::mpsc::channel(1);
    let answer = |asked: &[u8]| -> io::Result<Vec<u8>> {
        let (mut query, history): (Query, SessionHistory) = serde_json::from_slice(asked)?;
        let (lists, history) = (query.lists.take(), History::from(history));
        let lists = lists.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(serde_json::to_vec(&analyse(query, &lists, Box::new(move || history))?)?)
    };
    tokio::spawn(async move {
        while let Some((asked, reply)) = queries.recv().await {
            // With no report the kernel decides nothing, and the hook blocks.
            let _ = answer(&asked).map(|report| reply.send(report.into()));
        }
    });
    analyser
}

fn answer_all() -> io::Result<()> {
    // Most commands need the credential scanner. The first scan builds it, while the kernel is still
    // starting.
    credential::plain_spans(b"warm-up", 1);
    let mut known_lists = None;
    loop {
        let mut query: Query = receive(stdin().lock())?;
        known_lists = query.lists.take().or(known_lists);
        let lists = known_lists.as_deref().ok_or(io::ErrorKind::InvalidInput)?;
        send(stdout(), &Reply::Done(analyse(query, lists, Box::new(ask_for_history))?))?;
    }
}

fn analyse(
    Query { frame, folders, write_back, .. }: Query,
    lists: &CodingLists,
    history: Box<dyn FnOnce() -> History + Send>,
) -> io::Result<Report> {
    let Ok(ClientMessage::Call(call)) = ClientMessage::read(frame.into_owned().into()) else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let history = LazyHistory::new(history);
    let analysis =
        firewall_shell::analyse(call.name(), call.arguments(), &folders.resolve(), lists, &history);
    let learned = |(fact, &time): (&Fact, _)| Learned {
        digest: fact.digest(),
        time,
        is_provenance: matches!(fact, Fact::Made(_) | Fact::Changed(_)),
    };
    Ok(Report {
        findings: analysis.findings(),
        facts: analysis.facts.iter().map(learned).collect(),
        writes_back: write_back.is_some_and(|check| write_back::finds(&call, &analysis, &check)),
    })
}

/// A kernel that does not answer has gone, and so reads no report.
fn ask_for_history() -> History {
    let answer = send(stdout(), &Reply::NeedsHistory).and_then(|()| receive(stdin().lock()));
    answer.map(SessionHistory::into).unwrap_or_default()
}
