//! The servers behind the proxy, and the only ways to write to them.

pub mod process;
pub mod remote;
pub mod supervisor;

use std::sync::Arc;

use bytes::Bytes;
use firewall_client::permit::Permit;
use firewall_wire::message::OtherMessage;

use self::process::Launch;
use crate::http::client::Endpoint;

pub struct Server {
    /// What rules match as `server`.
    pub name: Option<String>,
    pub transport: ServerTransport,
}

pub enum ServerTransport {
    Process(Launch),
    Http(Arc<Endpoint>),
}

/// A frame that may be sent to a server. It is made only from a permit, or from a message that is
/// known not to be a call.
pub struct Admitted(Bytes);

impl From<Permit> for Admitted {
    fn from(permit: Permit) -> Self {
        Self(permit.into_frame())
    }
}

impl From<OtherMessage> for Admitted {
    fn from(message: OtherMessage) -> Self {
        Self(Bytes::copy_from_slice(message.frame()))
    }
}

impl Admitted {
    pub fn frame(&self) -> &Bytes {
        &self.0
    }
}
