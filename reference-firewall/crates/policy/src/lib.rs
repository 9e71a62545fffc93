//! The policy engine: from a request, and what its caller has spent and read, to a ruling.
//!
//! It keeps no state. Its only I/O is following links in the paths that a rule tests, and asking the
//! deciders that rules name. What a command would do, it asks of
//! an [`Analyser`](firewall_protocol::analysis::Analyser).

#![forbid(unsafe_code)]

pub mod budget;
mod condition;
mod constraint;
mod decider;
mod engine;
mod request;
mod rewrite;
mod rule;
mod selector;
pub mod server_policy;
#[cfg(test)]
mod tests;
mod truth;
mod values;

pub use self::condition::flows;
pub use self::engine::assessment::{ApprovalRequirement, Assessment, Ruling};
pub use self::engine::blockers::Blocker;
pub use self::engine::{AuditDetail, CODING_PROFILE, Mode, Policy, examples, explanation};
pub use self::request::{Offer, Request, UNKNOWN};
