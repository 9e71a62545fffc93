//! The enforcer's copy of the terms on which one server is heard.

use std::time::{Duration, Instant};

use firewall_client::link::Link;
use firewall_detect::screen;
use firewall_protocol::rpc::{Action, Terms, ToolCall};
use tokio::sync::Mutex;

/// How soon a kernel that gave no terms is asked again, unless a call reaches it first.
const RETRY_WITH_NONE: Duration = Duration::from_secs(1);
const RETRY_WITH_OLD: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct KnownTerms(Mutex<Known>);

#[derive(Default)]
struct Known {
    terms: Option<Terms>,
    /// The link's, when the kernel was last asked.
    epoch: Option<u64>,
    failed: Option<Instant>,
}

impl KnownTerms {
    /// While the kernel is away its last terms stand, so that calls which it allowed keep their
    /// results.
    pub async fn get(&self, link: &Link, about: &ToolCall) -> Option<Terms> {
        let mut known = self.0.lock().await;
        let pause = if known.terms.is_some() { RETRY_WITH_OLD } else { RETRY_WITH_NONE };
        let epoch = link.epoch();
        if known.epoch != Some(epoch) || known.failed.is_some_and(|time| time.elapsed() > pause) {
            *known = match link.terms(about.clone()).await {
                Ok(terms) => Known { terms: Some(terms), epoch: Some(epoch), failed: None },
                Err(_) => {
                    Known { terms: known.terms, epoch: Some(epoch), failed: Some(Instant::now()) }
                }
            };
        }
        known.terms
    }
}

/// An action from a newer kernel reads as the default, and so blocks.
pub fn screen_rules(terms: &Terms) -> screen::Rules {
    let action = |action| match action {
        Action::Block => screen::Action::Block,
        Action::Redact => screen::Action::Redact,
        Action::Mark => screen::Action::Mark,
        Action::Allow => screen::Action::Allow,
    };
    screen::Rules {
        instructions: action(terms.instructions()),
        hidden: action(terms.hidden()),
        credentials: action(terms.credentials()),
    }
}
