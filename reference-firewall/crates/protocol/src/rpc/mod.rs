//! The kernel's gRPC interface, as `proto/kernel.proto` defines it.
//!
//! The generated code is committed, so that a user of the client builds no protobuf compiler. A test
//! of `mcpeval-firewall` fails when it is out of date.

use firewall_base::decision;
use firewall_wire::MAX_CLIENT_FRAME;

include!("mcpeval.firewall.v1.rs");

/// A frame, and room for the fields around it.
pub const MAX_MESSAGE_BYTES: usize = MAX_CLIENT_FRAME + (1 << 20);
/// Names the client that a gateway has signed in. It needs a gateway's certificate.
pub const ON_BEHALF_OF_HEADER: &str = "on-behalf-of";

impl From<decision::Decision> for Decision {
    fn from(decision: decision::Decision) -> Self {
        match decision {
            decision::Decision::Allow => Self::Allow,
            decision::Decision::AllowWithConstraints => Self::AllowWithConstraints,
            decision::Decision::RequireApproval => Self::RequireApproval,
            decision::Decision::Deny => Self::Deny,
        }
    }
}

impl From<Decision> for decision::Decision {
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
