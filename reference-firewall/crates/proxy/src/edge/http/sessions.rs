//! One caller's sessions. Each caller has a table of its own, so none can name another's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use firewall_base::error::{Context, Error, Result};
use firewall_base::runtime::lock;
use firewall_telemetry::metrics;
use rustix::rand::{GetRandomFlags, getrandom};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::channel::{Sharing, Stop};
use crate::principal::Principal;
use crate::session::Session;
use crate::upstream::{Server, ServerTransport};

/// Beyond it the session that has been idle longest is ended, or else the new one is refused.
const MAX_SESSIONS: usize = 256;
/// A session with no request or stream open for this long is ended.
const IDLE_DEADLINE: Duration = Duration::from_secs(3600);
const IDLE_CHECK: Duration = Duration::from_secs(60);

pub struct Sessions {
    pub principal: Arc<Principal>,
    servers: Vec<Arc<Server>>,
    table: Mutex<HashMap<Key, Arc<Entry>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Id(String),
    /// For every request that belongs to no session.
    Sessionless,
}

/// Keeps a session from counting as idle.
pub struct SessionGuard {
    sessions: Arc<Sessions>,
    entry: Arc<Entry>,
}

struct Entry {
    key: Key,
    session: Arc<Session>,
    activity: Mutex<Activity>,
}

struct Activity {
    guards: usize,
    last: Instant,
}

impl Sessions {
    pub fn new(principal: Arc<Principal>, servers: Vec<Arc<Server>>) -> Self {
        Self { principal, servers, table: Mutex::default() }
    }

    /// Whether the only server is on HTTP, and so gives its own HTTP errors.
    pub fn has_single_http_server(&self) -> bool {
        matches!(self.servers.as_slice(), [only] if matches!(only.transport, ServerTransport::Http(_)))
    }

    pub fn find(self: &Arc<Self>, key: &Key) -> Option<SessionGuard> {
        let entry = lock(&self.table).get(key).cloned();
        entry.filter(|entry| !entry.session.has_ended()).map(|entry| self.guard(entry))
    }

    pub fn open(self: &Arc<Self>) -> Result<SessionGuard> {
        let mut random = [0; 32];
        getrandom(&mut random, GetRandomFlags::empty()).context("cannot make a session id")?;
        self.start(Key::Id(hex::encode(random)), Sharing::OneClient)
    }

    pub fn sessionless(self: &Arc<Self>) -> Result<SessionGuard> {
        self.find(&Key::Sessionless)
            .map_or_else(|| self.start(Key::Sessionless, Sharing::Sessionless), Ok)
    }

    /// For how long no session has been in use. `None` if one is.
    pub fn idle_for(&self) -> Option<Duration> {
        let table = lock(&self.table);
        table.values().try_fold(Duration::MAX, |least, entry| Some(least.min(entry.idle_for()?)))
    }

    pub fn end_all(&self) -> Vec<JoinHandle<()>> {
        lock(&self.table).drain().map(|(_, entry)| entry.stop(Stop::Immediate)).collect()
    }

    fn start(self: &Arc<Self>, key: Key, sharing: Sharing) -> Result<SessionGuard> {
        let mut table = lock(&self.table);
        if table.len() >= MAX_SESSIONS {
            let idle = table.values().filter_map(|entry| Some((entry.idle_for()?, &entry.key)));
            let longest = idle.max_by_key(|(time, _)| *time).map(|(_, key)| key.clone());
            let ended = longest.and_then(|key| table.remove(&key));
            let full = || Error::new(format!("a caller has {MAX_SESSIONS} sessions in use"));
            ended.ok_or_else(full)?.stop(Stop::Graceful);
        }
        let session = Arc::new(Session::start(&self.principal, &self.servers, sharing)?);
        let activity = Mutex::new(Activity { guards: 0, last: Instant::now() });
        let entry = Arc::new(Entry { key: key.clone(), session, activity });
        table.insert(key, Arc::clone(&entry));
        tokio::spawn(Arc::clone(self).watch(Arc::clone(&entry)));
        Ok(self.guard(entry))
    }

    fn guard(self: &Arc<Self>, entry: Arc<Entry>) -> SessionGuard {
        lock(&entry.activity).guards += 1;
        SessionGuard { sessions: Arc::clone(self), entry }
    }

    async fn watch(self: Arc<Self>, entry: Arc<Entry>) {
        let idled = async {
            while entry.idle_for().is_none_or(|time| time < IDLE_DEADLINE) {
                sleep(IDLE_CHECK).await;
            }
        };
        let open = metrics::proxy().map(|metrics| &metrics.sessions);
        open.map(|it| it.inc());
        tokio::select! {
            () = idled => {}
            () = entry.session.ended() => {}
        }
        open.map(|it| it.dec());
        self.end(&entry);
    }

    fn end(&self, entry: &Arc<Entry>) -> JoinHandle<()> {
        let mut table = lock(&self.table);
        if table.get(&entry.key).is_some_and(|current| Arc::ptr_eq(current, entry)) {
            table.remove(&entry.key);
        }
        entry.stop(Stop::Graceful)
    }
}

impl SessionGuard {
    pub fn session(&self) -> &Arc<Session> {
        &self.entry.session
    }

    pub fn id(&self) -> Option<&str> {
        match &self.entry.key {
            Key::Id(id) => Some(id),
            Key::Sessionless => None,
        }
    }

    pub fn end_session(&self) -> JoinHandle<()> {
        self.sessions.end(&self.entry)
    }
}

impl Drop for SessionGuard {
    fn drop(&mut self) {
        let mut activity = lock(&self.entry.activity);
        activity.guards -= 1;
        activity.last = Instant::now();
    }
}

impl Entry {
    fn idle_for(&self) -> Option<Duration> {
        let activity = lock(&self.activity);
        (activity.guards == 0).then(|| activity.last.elapsed())
    }

    fn stop(&self, stop: Stop) -> JoinHandle<()> {
        let session = Arc::clone(&self.session);
        tokio::spawn(async move {
            session.stop(stop).await;
        })
    }
}
