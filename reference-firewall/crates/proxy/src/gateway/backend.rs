//! One of a gateway's servers, and the fan-out of a request to several of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};

use super::lists::{Entries, List};
use super::namespace::Namespace;
use crate::channel::{Channel, ClientContext, Stop};
use crate::upstream::Server;

/// How long a silent server is waited for once another has answered.
const STRAGGLER_DEADLINE: Duration = Duration::from_secs(5);
/// The same, for a server that has not answered since it last timed out.
const OVERDUE_DEADLINE: Duration = Duration::from_millis(250);
/// How long it is waited for if none answers. Clients tend to give up after a minute.
const SILENCE_DEADLINE: Duration = Duration::from_secs(30);
/// A server that has ended, or turned down the handshake, is started again by the next request, but
/// not more often than this.
const RESTART_PAUSE: Duration = Duration::from_secs(5);

pub struct Backend {
    pub namespace: Arc<Namespace>,
    server: Arc<Server>,
    state: Mutex<State>,
    /// Changes when a handshake ends, in any way.
    handshakes: watch::Sender<()>,
}

pub enum HandshakeState {
    /// It has had no handshake, and a stateless client needs none.
    NotStarted,
    InProgress,
    /// With its capabilities.
    Complete(Value),
    Failed,
}

struct State {
    channel: Option<Arc<Channel>>,
    /// When it may next be started, if ever.
    next_start: Option<Instant>,
    handshake: HandshakeState,
    is_overdue: bool,
    /// The lists that arrived after their deadline.
    late_lists: HashMap<List, Arc<Entries>>,
}

/// Collects the answers of several servers, without waiting long for any.
pub struct FanOut<T> {
    sender: mpsc::UnboundedSender<(usize, T)>,
    answers: mpsc::UnboundedReceiver<(usize, T)>,
    asked: Vec<Arc<Backend>>,
}

/// Where one server's answer to a [`FanOut`] goes.
pub struct ResultSlot<T> {
    sender: mpsc::UnboundedSender<(usize, T)>,
    position: usize,
    backend: Arc<Backend>,
}

impl Backend {
    pub fn start(server: Arc<Server>, namespace: Arc<Namespace>, client: &ClientContext) -> Self {
        let state = State {
            channel: None,
            next_start: Some(Instant::now()),
            handshake: HandshakeState::NotStarted,
            is_overdue: false,
            late_lists: HashMap::new(),
        };
        let (state, handshakes) = (Mutex::new(state), watch::Sender::default());
        let backend = Self { namespace, server, state, handshakes };
        if backend.restart(client, Duration::ZERO) {
            // The pause is between restarts, and this was none.
            lock(&backend.state).next_start = Some(Instant::now());
        }
        backend
    }

    pub fn name(&self) -> &str {
        self.namespace.server()
    }

    /// `None` if the server has ended.
    pub fn channel(&self) -> Option<Arc<Channel>> {
        lock(&self.state).channel.clone().filter(|channel| !channel.has_ended())
    }

    /// Whether it needs to be started again.
    pub fn is_down(&self) -> bool {
        self.channel().is_none() || matches!(lock(&self.state).handshake, HandshakeState::Failed)
    }

    pub fn is_starting(&self) -> bool {
        !self.is_down() && matches!(lock(&self.state).handshake, HandshakeState::InProgress)
    }

    /// Waits until its handshake is over.
    pub async fn started(&self) {
        let _ = self.handshakes.subscribe().wait_for(|()| !self.is_starting()).await;
    }

    pub fn note_handshake_over(&self) {
        self.handshakes.send_replace(());
    }

    pub fn next_start(&self) -> Option<Instant> {
        lock(&self.state).next_start
    }

    /// Starts the server if it is down. The pause between starts is shortened by `skipped_pause`.
    pub fn restart(&self, client: &ClientContext, skipped_pause: Duration) -> bool {
        let is_running = !self.is_down();
        let mut state = lock(&self.state);
        if is_running
            || state.next_start.is_none_or(|earliest| Instant::now() + skipped_pause < earliest)
        {
            return false;
        }
        state.channel.take().iter().for_each(|channel| channel.stop(Stop::Graceful));
        let opened = Channel::open(&self.server, client.clone(), Some(self.namespace.clone()));
        let opened = opened.inspect_err(|error| {
            log_line("warning", format_args!("`{}` is left out: {error}", self.name()));
        });
        state.channel = opened.ok().map(Arc::new);
        state.next_start = Some(Instant::now() + RESTART_PAUSE);
        state.handshake = HandshakeState::NotStarted;
        state.late_lists.clear();
        state.channel.is_some()
    }

    /// Starts it now if it has ended, as some do when they are probed for a newer revision.
    pub fn restart_for_handshake(&self, client: &ClientContext) {
        self.restart(client, RESTART_PAUSE);
    }

    /// Ends the server, which the next request starts afresh.
    pub fn reset(&self) {
        let mut state = lock(&self.state);
        state.next_start = state.next_start.map(|_| Instant::now());
        state.channel.take().iter().for_each(|channel| channel.stop(Stop::Graceful));
    }

    /// Keeps it from being started again.
    pub fn retire(&self) -> Option<Arc<Channel>> {
        let mut state = lock(&self.state);
        state.next_start = None;
        state.channel.take()
    }

    pub fn set_handshake(&self, handshake: HandshakeState) {
        lock(&self.state).handshake = handshake;
    }

    pub fn is_serving(&self) -> bool {
        self.offers("")
    }

    /// Whether it is ready, and may have the capability at this JSON pointer.
    pub fn offers(&self, capability: &str) -> bool {
        self.channel().is_some()
            && match &lock(&self.state).handshake {
                HandshakeState::NotStarted => true,
                HandshakeState::Complete(capabilities) => {
                    capabilities.pointer(capability).is_some()
                }
                HandshakeState::InProgress | HandshakeState::Failed => false,
            }
    }

    pub fn late_list(&self, list: List) -> Option<Arc<Entries>> {
        lock(&self.state).late_lists.get(&list).cloned()
    }

    /// True if the list differs from the one kept before.
    pub fn keep_late_list(&self, list: List, items: Option<Entries>) -> bool {
        let lists = &mut lock(&self.state).late_lists;
        let earlier = lists.remove(&list);
        lists.extend(items.map(|items| (list, Arc::new(items))));
        lists.get(&list) != earlier.as_ref()
    }

    pub fn is_overdue(&self) -> bool {
        lock(&self.state).is_overdue
    }
}

impl<T> FanOut<T> {
    pub fn new() -> Self {
        let (sender, answers) = mpsc::unbounded_channel();
        Self { sender, answers, asked: Vec::new() }
    }

    pub fn slot(&mut self, backend: &Arc<Backend>) -> ResultSlot<T> {
        let position = self.asked.len();
        self.asked.push(Arc::clone(backend));
        ResultSlot { sender: self.sender.clone(), position, backend: Arc::clone(backend) }
    }

    /// Each server that was asked, in order, with its answer if that came in time. The wait for the
    /// rest begins with the first answer that `counts`, or at once if `is_begun`.
    pub async fn collect(
        self,
        is_begun: bool,
        counts: impl Fn(&T) -> bool,
    ) -> Vec<(Arc<Backend>, Option<T>)> {
        let Self { sender, mut answers, asked } = self;
        drop(sender);
        let mut results: Vec<_> = asked.into_iter().map(|backend| (backend, None)).collect();
        let record = |results: &mut Vec<(_, Option<T>)>, (position, answer): (usize, T)| {
            results.get_mut(position).map(|(_, target)| target.replace(answer));
        };
        let (mut deadline, mut is_begun) = (Instant::now() + SILENCE_DEADLINE, is_begun);
        while results.iter().any(|(_, answer)| answer.is_none()) {
            if is_begun {
                let all_overdue =
                    results.iter().all(|(backend, it)| it.is_some() || backend.is_overdue());
                let wait = if all_overdue { OVERDUE_DEADLINE } else { STRAGGLER_DEADLINE };
                deadline = deadline.min(Instant::now() + wait);
            }
            let Ok(Some(answer)) = timeout_at(deadline, answers.recv()).await else { break };
            is_begun |= counts(&answer.1);
            record(&mut results, answer);
        }
        answers.close();
        while let Ok(answer) = answers.try_recv() {
            record(&mut results, answer);
        }
        for (backend, _) in results.iter().filter(|(_, answer)| answer.is_none()) {
            if !std::mem::replace(&mut lock(&backend.state).is_overdue, true) {
                let name = backend.name();
                log_line(
                    "warning",
                    format_args!("the server `{name}` is left out until it answers"),
                );
            }
        }
        results
    }
}

impl<T> ResultSlot<T> {
    /// Gives the answer back if it is too late.
    pub fn fill(self, answer: T) -> Result<(), T> {
        lock(&self.backend.state).is_overdue = false;
        self.sender.send((self.position, answer)).map_err(|late| late.0.1)
    }
}
