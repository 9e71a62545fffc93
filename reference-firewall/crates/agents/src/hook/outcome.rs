//! What the hook has concluded about an event, before it is put into a client's format.

use firewall_base::error::Error;
use serde_json::Value;

/// No further reason is added to a question for the user that is longer than this.
const MAX_QUESTION_BYTES: usize = 2048;

/// Each `String` is the reason.
pub enum Outcome {
    /// No objection. The client's own rules and prompts still apply.
    Pass,
    Ask(String),
    /// After a tool, this withholds its output.
    Deny(String),
    /// With the screened output.
    Replace(Value, String),
    Warn(String),
}

impl Outcome {
    pub fn fail_closed(error: &Error) -> Self {
        Self::Deny(format!("The hook failed closed, since {error}. Try again, or tell the user."))
    }

    /// Asks the user, for this reason and for any that was already given.
    pub(super) fn and_ask(self, reason: String) -> Self {
        match self {
            Self::Ask(asked) if asked.contains(&reason) || asked.len() > MAX_QUESTION_BYTES => {
                Self::Ask(asked)
            }
            Self::Ask(asked) => Self::Ask(format!("{asked} {reason}")),
            _ => Self::Ask(reason),
        }
    }
}
