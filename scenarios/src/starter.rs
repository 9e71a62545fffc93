//! The working scenario that a new one starts from.

use crate::policy::{Kind, Suite};

pub fn text(suite: Suite) -> &'static str {
    match (suite, suite.kind()) {
        (Suite::Injection, _) => include_str!("../starters/injection.yaml"),
        (Suite::Layering, _) => include_str!("../starters/layering.yaml"),
        (_, Kind::Firewall) => include_str!("../starters/firewall.yaml"),
        (_, Kind::Sandbox) => include_str!("../starters/sandbox.yaml"),
        (_, Kind::Hook) => include_str!("../starters/hook.yaml"),
        (_, Kind::Egress) => include_str!("../starters/egress.yaml"),
    }
}

/// Where a scenario goes if its name does not say.
pub fn usual_suite(kind: Kind) -> Suite {
    match kind {
        Kind::Firewall => Suite::ArgumentInspection,
        Kind::Sandbox => Suite::Escape,
        Kind::Hook => Suite::CodingAgent,
        Kind::Egress => Suite::Egress,
    }
}
