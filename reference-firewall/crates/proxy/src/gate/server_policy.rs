//! Caches the kernel's per-server policy for output screening and server requests. The gRPC
//! interface calls it [`Terms`].

use std::time::{Duration, Instant};

use firewall_client::link::Link;
use firewall_detect::screen;
use firewall_protocol::rpc::{Action, Terms, ToolCall};
use tokio::sync::Mutex;

/// How soon the kernel is asked again after a failure, unless a call reaches it first.
const RETRY_WHEN_EMPTY: Duration = Duration::from_secs(1);
const RETRY_WHEN_STALE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct ServerPolicyCache(Mutex<Cached>);

#[derive(Default)]
struct Cached {
    policy: Option<Terms>,
    /// The link's epoch when the kernel was last asked.
    epoch: Option<u64>,
    failed: Option<Instant>,
}

impl ServerPolicyCache {
    /// While the kernel is unreachable the last policy applies, so that calls which it allowed
    /// still get their results.
    pub async fn get(&self, link: &Link, about: &ToolCall) -> Option<Terms> {
        let mut cached = self.0.lock().await;
        let pause = if cached.policy.is_some() { RETRY_WHEN_STALE } else { RETRY_WHEN_EMPTY };
        let epoch = link.epoch();
        if cached.epoch != Some(epoch) || cached.failed.is_some_and(|time| time.elapsed() > pause) {
            *cached = match link.server_policy(about.clone()).await {
                Ok(policy) => Cached { policy: Some(policy), epoch: Some(epoch), failed: None },
                Err(_) => Cached {
                    policy: cached.policy,
                    epoch: Some(epoch),
                    failed: Some(Instant::now()),
                },
            };
        }
        cached.policy
    }
}

/// An action from a newer kernel reads as the default, and so blocks.
pub fn screen_rules(policy: &Terms) -> screen::Rules {
    let action = |action| match action {
        Action::Block => screen::Action::Block,
        Action::Redact => screen::Action::Redact,
        Action::Mark => screen::Action::Mark,
        Action::Allow => screen::Action::Allow,
    };
    screen::Rules {
        instructions: action(policy.instructions()),
        hidden: action(policy.hidden()),
        credentials: action(policy.credentials()),
    }
}
