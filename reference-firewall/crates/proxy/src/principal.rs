//! One caller's link to the kernel and its state, which all its sessions share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use firewall_client::link::Link;
use firewall_protocol::caller::Caller;
use firewall_protocol::rpc::ToolCall;
use firewall_wire::compose::{self, INVALID_REQUEST};
use firewall_wire::message::Id;
use tokio::sync::Semaphore;

use crate::gate::handles::Handles;
use crate::gate::write_back::ReadHistory;
use crate::gate::{Admission, Gate};
use crate::oauth::Logins;

/// How many of a caller's messages may await the kernel's decision at once. The rest queue, and
/// their deadline does not run meanwhile.
const MAX_UNDECIDED: usize = 64;

/// An authenticated caller.
pub struct Principal {
    pub(crate) link: Arc<Link>,
    pub(crate) caller: Caller,
    /// Absent if there is no state folder.
    pub(crate) logins: Option<Logins>,
    /// The server and the call context, which every request to the kernel carries.
    pub(crate) call_template: ToolCall,
    pub(crate) slots: Semaphore,
    pub(crate) reads: Arc<Mutex<ReadHistory>>,
    handles: OnceLock<Arc<Mutex<Handles>>>,
}

impl Principal {
    pub fn new(
        link: Arc<Link>,
        caller: Caller,
        call_template: ToolCall,
        state: Option<PathBuf>,
    ) -> Arc<Self> {
        let warming = Arc::clone(&link);
        tokio::spawn(async move { warming.warm_up().await });
        Arc::new(Self {
            link,
            logins: state.map(|state| Logins { state, caller: caller.clone() }),
            caller,
            call_template,
            slots: Semaphore::new(MAX_UNDECIDED),
            reads: Arc::default(),
            handles: OnceLock::new(),
        })
    }

    /// A client that this gateway has signed in.
    pub(crate) fn on_behalf_of(&self, caller: Caller) -> Arc<Self> {
        let state = self.logins.as_ref().map(|logins| logins.state.clone());
        Self::new(self.link.on_behalf_of(caller.clone()), caller, self.call_template.clone(), state)
    }

    /// For one of several callers: it may give back only the handles that it was given.
    pub(crate) fn keep_apart(&self) {
        self.handles.get_or_init(Arc::default);
    }

    pub fn deadline(&self) -> Duration {
        self.link.deadline()
    }

    /// Records and answers a frame that is too unclear to be routed to any server.
    pub async fn refuse(&self, frame: Bytes) -> Option<Bytes> {
        let _slot = self.slots.acquire().await;
        match self.gate(None).admit(frame).await {
            Admission::Refuse(answer) => answer.map(Bytes::from),
            _ => Some(compose::error(None, INVALID_REQUEST, "The message cannot be routed.")),
        }
    }

    /// Records and answers a message that was too large to keep.
    pub async fn refuse_oversize(&self, id: Option<Id>) -> Bytes {
        let _slot = self.slots.acquire().await;
        self.gate(None).refuse_oversize(id.as_ref()).await
    }

    pub(crate) fn gate(&self, server: Option<&str>) -> Gate {
        let server = self.call_template.server.clone().or(server.map(str::to_owned));
        let template = ToolCall { server, ..self.call_template.clone() };
        let mut gate = Gate::new(Arc::clone(&self.link), template, Arc::clone(&self.reads));
        gate.caller = Some(self.caller.clone());
        gate.handles = self.handles.get().cloned();
        gate
    }
}
