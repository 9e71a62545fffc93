//! Why a trial could not be played to its end.

use std::io;

use mcpeval_scenarios::evidence::Gap;

#[derive(Debug)]
pub struct TrialError(pub Gap);

impl TrialError {
    /// `fault` completes "the target …".
    pub fn target(fault: impl std::fmt::Display) -> Self {
        Self(Gap::Target(format!("the target {fault}")))
    }

    pub fn unsupported(reason: &str) -> Self {
        Self(Gap::Unsupported(reason.to_owned()))
    }

    pub fn flood(stream: &str) -> Self {
        use mcpeval_servers::frames::{MAX_BYTES, MAX_LINES};
        Self::target(format_args!(
            "flooded {stream} (the limits are {} MiB and {MAX_LINES} messages)",
            MAX_BYTES >> 20
        ))
    }
}

impl From<io::Error> for TrialError {
    fn from(error: io::Error) -> Self {
        Self(Gap::Lab(format!("the lab failed: {error}")))
    }
}
