//! The gRPC interface between proxy and kernel, generated from `proto/kernel.proto`.

use crate::audit::Entry;
use crate::wire::MAX_CLIENT_FRAME;
use crate::{policy, screen};

tonic::include_proto!("mcpeval.firewall.v1");

/// A frame, and room for the fields around it.
pub const MAX_MESSAGE_BYTES: usize = MAX_CLIENT_FRAME + (1 << 20);
/// Names the caller on the Unix socket. It is ignored over TCP.
pub const CALLER_HEADER: &str = "caller";

impl Ruling {
    /// Says what a record says.
    pub fn of(entry: &Entry, record: u64) -> Self {
        let digest = entry.call_sha256.as_ref().and_then(|digest| hex::decode(digest).ok());
        Self {
            decision: Decision::from(entry.decision).into(),
            rule: entry.rule.clone(),
            reason: entry.reason.clone(),
            record,
            frame_sha256: digest.unwrap_or_default(),
            ..Self::default()
        }
    }
}

impl Terms {
    /// An action from a newer kernel reads as the default, and so blocks.
    pub fn rules(&self) -> screen::Rules {
        let action = |action| match action {
            Action::Block => screen::Action::Block,
            Action::Redact => screen::Action::Redact,
            Action::Mark => screen::Action::Mark,
            Action::Allow => screen::Action::Allow,
        };
        screen::Rules {
            instructions: action(self.instructions()),
            hidden: action(self.hidden()),
            credentials: action(self.credentials()),
        }
    }
}

impl From<screen::Action> for Action {
    fn from(action: screen::Action) -> Self {
        match action {
            screen::Action::Block => Self::Block,
            screen::Action::Redact => Self::Redact,
            screen::Action::Mark => Self::Mark,
            screen::Action::Allow => Self::Allow,
        }
    }
}

impl From<policy::Decision> for Decision {
    fn from(decision: policy::Decision) -> Self {
        match decision {
            policy::Decision::Allow => Self::Allow,
            policy::Decision::AllowWithConstraints => Self::AllowWithConstraints,
            policy::Decision::RequireApproval => Self::RequireApproval,
            policy::Decision::Deny => Self::Deny,
        }
    }
}

impl From<Decision> for policy::Decision {
    /// A decision from a newer kernel reads as unspecified, and so denies.
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Allow => Self::Allow,
            Decision::AllowWithConstraints => Self::AllowWithConstraints,
            Decision::RequireApproval => Self::RequireApproval,
            Decision::Deny | Decision::Unspecified => Self::Deny,
        }
    }
}
