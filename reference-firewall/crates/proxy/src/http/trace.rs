//! The trace context that goes from a client's request to the server's.

use firewall_detect::inspect::credential;
use firewall_wire::outline::Outline;
use firewall_wire::trace::{PARENT, STATE, id_in};
use hyper::header::{HeaderMap, HeaderName};

/// What W3C Trace Context asks every system to pass on.
const MAX_STATE_BYTES: usize = 512;

#[derive(Clone)]
pub struct TraceContext {
    pub parent: String,
    state: Option<String>,
}

impl TraceContext {
    /// From the message's `_meta`, or else from the headers that it came with.
    pub fn of(message: &Outline, headers: &HeaderMap) -> Option<Self> {
        let header = |name| Some(headers.get(name)?.to_str().ok()?.to_owned());
        let (parent, state) = match message.meta.text(PARENT) {
            Some(parent) => (parent, message.meta.text(STATE)),
            None => (header(PARENT)?, header(STATE)),
        };
        id_in(&parent)?;
        // The state is free text, and the policy never sees a header.
        let is_harmless = |state: &String| {
            state.len() <= MAX_STATE_BYTES
                && credential::in_text(state.clone().into()) == Some(false)
        };
        Some(Self { parent, state: state.filter(is_harmless) })
    }

    pub fn headers(&self) -> HeaderMap {
        let values = [(PARENT, Some(&self.parent)), (STATE, self.state.as_ref())].into_iter();
        let header = |(name, value): (_, Option<&String>)| {
            Some((HeaderName::from_static(name), value?.parse().ok()?))
        };
        values.filter_map(header).collect()
    }
}
