//! One of several servers, and how long the others wait for it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout_at};

use super::lists::List;
use super::namespace::Namespace;
use crate::channel::{Channel, Seat, Stop};
use crate::upstream::Server;

/// How long a silent server is waited for once another has answered.
const STRAGGLER_DEADLINE: Duration = Duration::from_secs(5);
/// The same, for one that has still not answered the last time it was given up on.
const SECOND_CHANCE: Duration = Duration::from_millis(250);
/// How long it is waited for if none answers. Clients tend to give up after a minute.
const SILENCE_DEADLINE: Duration = Duration::from_secs(30);
/// A server that has ended is started again by the next request, but not more often than this.
const RESTART_PAUSE: Duration = Duration::from_secs(5);

pub struct Member {
    pub namespace: Arc<Namespace>,
    server: Arc<Server>,
    state: Mutex<State>,
}

pub enum PinStatus {
    /// It has had no handshake, and a stateless client needs none.
    Ungreeted,
    Greeting,
    /// With its capabilities.
    Joined(Value),
    Declined,
}

struct State {
    channel: Option<Arc<Channel>>,
    /// When it may next be started, if ever.
    restart: Option<Instant>,
    standing: PinStatus,
    is_overdue: bool,
    /// What it listed after it had been given up on.
    late_lists: HashMap<List, Arc<Vec<String>>>,
}

/// Gathers what several servers say, without waiting long for any.
pub struct Poll<T> {
    sender: mpsc::UnboundedSender<(usize, T)>,
    answers: mpsc::UnboundedReceiver<(usize, T)>,
    asked: Vec<Arc<Member>>,
}

/// Where one server's answer to a [`Poll`] goes.
pub struct Ballot<T> {
    sender: mpsc::UnboundedSender<(usize, T)>,
    position: usize,
    member: Arc<Member>,
}

impl Member {
    pub fn start(server: Arc<Server>, namespace: Arc<Namespace>, seat: &Seat) -> Self {
        let state = State {
            channel: None,
            restart: Some(Instant::now()),
            standing: PinStatus::Ungreeted,
            is_overdue: false,
            late_lists: HashMap::new(),
        };
        let member = Self { namespace, server, state: Mutex::new(state) };
        member.revive(seat, Duration::ZERO);
        member
    }

    pub fn name(&self) -> &str {
        self.namespace.server()
    }

    /// `None` if the server has ended.
    pub fn channel(&self) -> Option<Arc<Channel>> {
        lock(&self.state).channel.clone().filter(|channel| !channel.has_ended())
    }

    /// Starts the server if it has ended. `haste` is taken off the pause between starts.
    pub fn revive(&self, seat: &Seat, haste: Duration) -> bool {
        let is_running = self.channel().is_some();
        let mut state = lock(&self.state);
        if is_running || state.restart.is_none_or(|earliest| Instant::now() + haste < earliest) {
            return false;
        }
        let opened = Channel::open(&self.server, seat.clone(), Some(self.namespace.clone()));
        let opened = opened.inspect_err(|error| {
            log_line("warning", format_args!("`{}` is left out: {error}", self.name()));
        });
        state.channel = opened.ok().map(Arc::new);
        state.restart = Some(Instant::now() + RESTART_PAUSE);
        state.standing = PinStatus::Ungreeted;
        state.late_lists.clear();
        state.channel.is_some()
    }

    /// Starts it now if it has ended, as some do when they are probed for a newer revision.
    pub fn revive_for_handshake(&self, seat: &Seat) {
        self.revive(seat, RESTART_PAUSE);
    }

    /// Ends the server, which the next request starts afresh.
    pub fn reset(&self) {
        let mut state = lock(&self.state);
        state.restart = state.restart.map(|_| Instant::now());
        state.channel.take().iter().for_each(|channel| channel.stop(Stop::Gently));
    }

    /// Keeps it from being started again.
    pub fn retire(&self) -> Option<Arc<Channel>> {
        let mut state = lock(&self.state);
        state.restart = None;
        state.channel.take()
    }

    pub fn stand(&self, standing: PinStatus) {
        lock(&self.state).standing = standing;
    }

    pub fn is_serving(&self) -> bool {
        self.offers("")
    }

    /// Whether it is ready, and may have the capability at this JSON pointer.
    pub fn offers(&self, capability: &str) -> bool {
        self.channel().is_some()
            && match &lock(&self.state).standing {
                PinStatus::Ungreeted => true,
                PinStatus::Joined(capabilities) => capabilities.pointer(capability).is_some(),
                PinStatus::Greeting | PinStatus::Declined => false,
            }
    }

    pub fn late_list(&self, list: List) -> Option<Arc<Vec<String>>> {
        lock(&self.state).late_lists.get(&list).cloned()
    }

    /// True if this is news.
    pub fn keep_late_list(&self, list: List, items: Option<Vec<String>>) -> bool {
        let lists = &mut lock(&self.state).late_lists;
        let earlier = lists.remove(&list);
        lists.extend(items.map(|items| (list, Arc::new(items))));
        lists.get(&list) != earlier.as_ref()
    }

    fn is_overdue(&self) -> bool {
        lock(&self.state).is_overdue
    }
}

impl<T> Poll<T> {
    pub fn new() -> Self {
        let (sender, answers) = mpsc::unbounded_channel();
        Self { sender, answers, asked: Vec::new() }
    }

    pub fn ballot(&mut self, member: &Arc<Member>) -> Ballot<T> {
        let position = self.asked.len();
        self.asked.push(Arc::clone(member));
        Ballot { sender: self.sender.clone(), position, member: Arc::clone(member) }
    }

    /// Each server that was asked, in order, with its answer if that came in time. The wait for the
    /// rest begins with the first answer that `counts`, or at once if `is_begun`.
    pub async fn close(
        self,
        is_begun: bool,
        counts: impl Fn(&T) -> bool,
    ) -> Vec<(Arc<Member>, Option<T>)> {
        let Self { sender, mut answers, asked } = self;
        drop(sender);
        let mut tally: Vec<_> = asked.into_iter().map(|member| (member, None)).collect();
        let record = |tally: &mut Vec<(_, Option<T>)>, (position, answer): (usize, T)| {
            tally.get_mut(position).map(|(_, place)| place.replace(answer));
        };
        let (mut deadline, mut is_begun) = (Instant::now() + SILENCE_DEADLINE, is_begun);
        while tally.iter().any(|(_, answer)| answer.is_none()) {
            if is_begun {
                let hopeless = tally.iter().all(|(member, it)| it.is_some() || member.is_overdue());
                let wait = if hopeless { SECOND_CHANCE } else { STRAGGLER_DEADLINE };
                deadline = deadline.min(Instant::now() + wait);
            }
            let Ok(Some(answer)) = timeout_at(deadline, answers.recv()).await else { break };
            is_begun |= counts(&answer.1);
            record(&mut tally, answer);
        }
        answers.close();
        while let Ok(answer) = answers.try_recv() {
            record(&mut tally, answer);
        }
        for (member, _) in tally.iter().filter(|(_, answer)| answer.is_none()) {
            if !std::mem::replace(&mut lock(&member.state).is_overdue, true) {
                let name = member.name();
                log_line(
                    "warning",
                    format_args!("the server `{name}` is left out until it answers"),
                );
            }
        }
        tally
    }
}

impl<T> Ballot<T> {
    /// Gives the answer back if it is too late.
    pub fn cast(self, answer: T) -> Result<(), T> {
        lock(&self.member.state).is_overdue = false;
        self.sender.send((self.position, answer)).map_err(|late| late.0.1)
    }
}
