//! Every page of every server's list, as one page.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use firewall_base::error::log_line;
use firewall_wire::compose::{self, ClientMeta, INTERNAL_ERROR};
use firewall_wire::edit::{self, Members};
use firewall_wire::revision::{TOOLS_CHANGED, TOOLS_LIST};
use serde_json::Value;

use super::backend::{Backend, FanOut};
use super::{Gateway, Responder};
use crate::channel::Channel;

/// What one server may add to a list. The rest is left out.
const MAX_PAGES: usize = 1000;
const MAX_ITEMS: usize = 100_000;
const MAX_BYTES: usize = 16 << 20;
/// How long one server's list is waited for in the background.
const LISTING_DEADLINE: Duration = Duration::from_secs(300);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
    Tasks,
}

/// One server's items, or its `error` as JSON.
type Listing = Result<Vec<String>, Option<String>>;

impl List {
    const ALL: [Self; 5] =
        [Self::Tools, Self::Prompts, Self::Resources, Self::Templates, Self::Tasks];

    pub fn from_method(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|list| list.method() == method)
    }

    /// The key of its items in a result.
    pub fn key(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources => "resources",
            Self::Templates => "resourceTemplates",
            Self::Tasks => "tasks",
        }
    }

    pub fn change_notification(self) -> Option<&'static str> {
        match self {
            Self::Tools => Some(TOOLS_CHANGED),
            Self::Prompts => Some("notifications/prompts/list_changed"),
            Self::Resources | Self::Templates => Some("notifications/resources/list_changed"),
            Self::Tasks => None,
        }
    }

    fn method(self) -> &'static str {
        match self {
            Self::Tools => TOOLS_LIST,
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
            Self::Tasks => "tasks/list",
        }
    }

    fn capability(self) -> &'static str {
        match self {
            Self::Tools => "/tools",
            Self::Prompts => "/prompts",
            Self::Resources | Self::Templates => "/resources",
            Self::Tasks => "/tasks/list",
        }
    }
}

impl Gateway {
    pub(super) async fn list(self: Arc<Self>, list: List, responder: Responder) {
        let results = self.list_all(list, &responder.client_meta).await;
        let failures: Option<Vec<_>> = results
            .iter()
            .map(|(_, listing)| listing.as_ref()?.as_ref().err()?.as_deref())
            .collect();
        if results.len() == self.backends.len()
            && let Some(error) = failures.and_then(|failures| failures.first().copied())
        {
            return responder.relay(error).await;
        }
        let mut items = Vec::new();
        for (backend, listing) in &results {
            let late = backend.late_list(list);
            let listed = listing.as_ref().map_or(late.as_deref(), |listing| listing.as_ref().ok());
            let shown = |item: &String| backend.namespace.item(list, item);
            items.extend(listed.into_iter().flatten().filter_map(shown));
        }
        let mut result = Members::default();
        result.set(list.key(), edit::list(items));
        if responder.is_stateless {
            stateless_fields().for_each(|(key, value)| result.set(&key, value.to_string()));
        }
        responder.answer(&result.to_string()).await;
    }

    /// Asks each server that has such a list. Every claim to a URI is noted before any is shown.
    pub(super) async fn list_all(
        self: &Arc<Self>,
        list: List,
        client_meta: &ClientMeta,
    ) -> Vec<(Arc<Backend>, Option<Listing>)> {
        let (asked, skipped): (Vec<_>, Vec<_>) =
            self.backends.iter().partition(|backend| backend.offers(list.capability()));
        let mut fan_out = FanOut::new();
        for backend in asked {
            let (slot, backend) = (fan_out.slot(backend), Arc::clone(backend));
            let (gateway, client_meta) = (Arc::downgrade(self), client_meta.clone());
            tokio::spawn(async move {
                let channel = backend.channel();
                let gathering = gather(channel.as_deref(), list, &client_meta);
                let Ok(listing) = tokio::time::timeout(LISTING_DEADLINE, gathering).await else {
                    return;
                };
                listing
                    .iter()
                    .flatten()
                    .for_each(|item| backend.namespace.record_claim(list, item));
                // A server that is always slow is shown as it was the time before.
                let late = slot.fill(listing).err().and_then(Result::ok);
                let is_late = late.is_some();
                if backend.keep_late_list(list, late)
                    && is_late
                    && let Some(gateway) = gateway.upgrade()
                {
                    gateway.announce(list).await;
                }
            });
        }
        let is_own = |error: &str| compose::code_of(error) != Some(INTERNAL_ERROR);
        let counts = |listing: &Listing| match listing {
            Ok(_) => true,
            Err(error) => error.as_deref().is_some_and(is_own),
        };
        fan_out.collect(skipped.iter().any(|backend| backend.is_serving()), counts).await
    }
}

/// What a stateless result must say. What a caller sees depends on its policy, so it is private.
pub fn stateless_fields() -> impl Iterator<Item = (String, Value)> {
    [("resultType", "complete".into()), ("ttlMs", 0.into()), ("cacheScope", "private".into())]
        .into_iter()
        .map(|(key, value)| (key.to_owned(), value))
}

async fn gather(channel: Option<&Channel>, list: List, client_meta: &ClientMeta) -> Listing {
    let channel = channel.ok_or(None)?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    let (mut cursor, mut cursors) = (None, HashSet::new());
    'pages: for _ in 0..MAX_PAGES {
        let params = client_meta.params(cursor.as_deref());
        let answer = channel.ask(list.method(), &params).await.ok_or(None)?;
        let page = match compose::outcome(&answer) {
            Ok(page) => page,
            Err(error) if cursor.is_none() => return Err(error.map(str::to_owned)),
            Err(_) => break,
        };
        for item in page.list(list.key()).unwrap_or_default() {
            bytes += item.len();
            if bytes > MAX_BYTES || items.len() == MAX_ITEMS {
                break 'pages;
            }
            items.push(item.to_owned());
        }
        let Some(next) = page.get("nextCursor").filter(|it| *it != "null") else {
            return Ok(items);
        };
        bytes += next.len();
        if bytes > MAX_BYTES || !cursors.insert(next.to_owned()) {
            break;
        }
        cursor = Some(next.to_owned());
    }
    let (method, count) = (list.method(), items.len());
    log_line(
        "warning",
        format_args!("a server's {method} is too long or broke off; {count} entries are shown"),
    );
    Ok(items)
}
