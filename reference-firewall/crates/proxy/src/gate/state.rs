//! What a gate remembers from one message to the next.

use std::collections::VecDeque;

use super::definitions::Definitions;
use super::pending::PendingRequests;
use super::rate_limiter::RateLimiter;

#[derive(Default)]
pub struct GateState {
    pub pending: PendingRequests,
    pub definitions: Definitions,
    /// How many tools have been withheld from the pages of the current list.
    pub withheld: u32,
    /// The same count for the previous list.
    pub withheld_before: u32,
    /// Limits the server's requests for sampling, elicitation and roots.
    pub feature_requests: RateLimiter,
    /// Limits its other requests, such as pings.
    pub other_requests: RateLimiter,
    /// Digests of the tasks' requests that the kernel has allowed, each with the link's epoch.
    pub allowed: VecDeque<([u8; 32], u64)>,
}
