//! What a gate remembers from one message to the next.

use std::collections::VecDeque;

use super::allowance::Allowance;
use super::definitions::Definitions;
use super::exchanges::Exchanges;

#[derive(Default)]
pub struct Memory {
    pub exchanges: Exchanges,
    pub definitions: Definitions,
    /// How many tools have been withheld from the pages of the current list.
    pub withheld: u32,
    /// The same count for the previous list.
    pub withheld_before: u32,
    /// Limits the server's requests for sampling, elicitation and roots.
    pub solicitations: Allowance,
    /// Limits its other requests, such as pings.
    pub other_requests: Allowance,
    /// Digests of the tasks' requests that the kernel has allowed, each with the link's epoch.
    pub allowed: VecDeque<([u8; 32], u64)>,
}
