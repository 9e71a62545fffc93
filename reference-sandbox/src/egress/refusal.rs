//! Why the proxy refused a connection, and a rate-limited log of refusals.

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::console;
use crate::policy::{Destination, HostName, HostPattern};

/// At most this many lines are shown in any window, and none twice.
const MAX_LINES: usize = 20;
const WINDOW: Duration = Duration::from_secs(10);

/// Why a connection was refused. The messages repeat nothing that the command sent, but for a
/// parsed host name, and the method and path of a request that a rule must name.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("refused {0}; allow it with --allow-host {0}")]
    NotListed(Destination),
    #[error("refused {asked}: it leads to a {kind} address; allow that with --allow-host {direct}")]
    NotPublic { asked: Destination, direct: Destination, kind: &'static str },
    #[error(
        "refused a tunnel to {tunnel}: its TLS ClientHello names another server; \
         allow that with --allow-host {named}"
    )]
    ServerName { tunnel: Destination, named: Destination },
    #[error("refused a look-up of {0}; allow it with --allow-host {0}[:PORT]")]
    NotLookedUp(HostName),
    #[error("refused {0}; allow it with --allow-request {quoted}", quoted = shell_words::quote(.0))]
    Request(String),
    #[error(
        "a program broke off TLS with {0}; it must speak HTTP/1.1, and trust the authority in \
         SSL_CERT_FILE"
    )]
    Distrusted(Destination),
    /// This is not logged.
    #[error("a host that has a secret, or is narrowed, takes no WebSocket")]
    WebSocket,
    #[error("refused a request to the proxy: {0}")]
    Malformed(&'static str),
    #[error("cannot reach {0}: {1}")]
    Unreachable(Destination, io::Error),
    /// One side hung up or timed out. This is not logged.
    #[error("the connection broke")]
    Broken(#[from] io::Error),
}

impl Refusal {
    /// The flag that would allow it.
    fn remedy(&self) -> Option<String> {
        match self {
            Self::NotListed(host)
            | Self::NotPublic { direct: host, .. }
            | Self::ServerName { named: host, .. } => Some(console::flag("allow-host", host)),
            Self::NotLookedUp(host) => Some(console::flag("allow-host", host)),
            Self::Request(request) => Some(console::flag("allow-request", request)),
            _ => None,
        }
    }
}

impl From<&'static str> for Refusal {
    fn from(why: &'static str) -> Self {
        Self::Malformed(why)
    }
}

pub struct Log<'a> {
    /// Hosts that are refused without a word.
    quiet: &'a [HostPattern],
    recent: Mutex<Recent>,
}

impl<'a> Log<'a> {
    pub fn new(quiet: &'a [HostPattern]) -> Self {
        Self { quiet, recent: Mutex::default() }
    }

    /// Call this before answering the command, which may exit at once and take the proxy with it.
    pub fn refusal(&self, refusal: &Refusal) {
        match refusal {
            Refusal::Broken(_) | Refusal::WebSocket => {}
            Refusal::NotListed(Destination { host, .. }) | Refusal::NotLookedUp(host)
                if self.quiet.iter().any(|it| it.covers(host)) => {}
            _ => {
                refusal.remedy().inspect(|flag| console::remedy(flag));
                self.warn(refusal.to_string());
            }
        }
    }

    pub fn warn(&self, line: String) {
        let mut recent = self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = recent.admit(line, Instant::now()) {
            console::warning(line);
        }
    }
}

#[derive(Default)]
struct Recent {
    shown: VecDeque<(Instant, String)>,
    suppressed: u64,
}

impl Recent {
    fn admit(&mut self, line: String, now: Instant) -> Option<String> {
        self.shown.retain(|(then, _)| now.duration_since(*then) < WINDOW);
        if self.shown.iter().any(|(_, shown)| *shown == line) {
            return None;
        }
        if self.shown.len() == MAX_LINES {
            self.suppressed += 1;
            return (self.suppressed == 1).then(|| "too many refusals to show each one".to_owned());
        }
        self.shown.push_back((now, line.clone()));
        Some(match std::mem::take(&mut self.suppressed) {
            0 => line,
            count => format!("{line} ({count} earlier refusals were not shown)"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_short_and_counted() {
        let (mut recent, start) = (Recent::default(), Instant::now());
        let shown: Vec<_> =
            (0..200).filter_map(|n| recent.admit((n / 2).to_string(), start)).collect();
        assert_eq!(shown[..2], ["0", "1"]);
        assert_eq!(shown[MAX_LINES..], ["too many refusals to show each one"]);
        let later = recent.admit("0".into(), start + WINDOW).unwrap();
        assert_eq!(later, "0 (160 earlier refusals were not shown)");
    }
}
