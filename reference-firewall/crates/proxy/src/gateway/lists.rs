//! Every page of every server's list, as one page.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use firewall_base::error::log_line;
use firewall_base::runtime::lock;
use firewall_wire::compose::{self, ClientMeta, INTERNAL_ERROR, METHOD_NOT_FOUND};
use firewall_wire::edit::{self, Members};
use firewall_wire::revision::{TOOLS_CHANGED, TOOLS_LIST};
use serde_json::Value;

use super::backend::{Backend, FanOut};
use super::shortfall::{Cause, Shortfall};
use super::{Gateway, Responder};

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
    Skills,
    Tasks,
}

/// One server's part of a list.
#[derive(Default, PartialEq, Eq)]
pub struct Entries {
    items: Vec<String>,
    is_cut: bool,
}

/// One server's entries, or its `error` as JSON.
type Listing = Result<Entries, Option<String>>;

impl List {
    const ALL: [Self; 6] =
        [Self::Tools, Self::Prompts, Self::Resources, Self::Templates, Self::Skills, Self::Tasks];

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
            Self::Skills => "skills",
            Self::Tasks => "tasks",
        }
    }

    pub fn change_notification(self) -> Option<&'static str> {
        match self {
            Self::Tools => Some(TOOLS_CHANGED),
            Self::Prompts => Some("notifications/prompts/list_changed"),
            Self::Resources | Self::Templates => Some("notifications/resources/list_changed"),
            Self::Skills | Self::Tasks => None,
        }
    }

    fn method(self) -> &'static str {
        match self {
            Self::Tools => TOOLS_LIST,
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
            Self::Skills => "skills/list",
            Self::Tasks => "tasks/list",
        }
    }

    fn capability(self) -> &'static str {
        match self {
            Self::Tools => "/tools",
            Self::Prompts => "/prompts",
            Self::Resources | Self::Templates => "/resources",
            Self::Skills => "/extensions/io.modelcontextprotocol~1skills",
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
        let (mut items, shortfall) = self.merge(list, &results);
        let mut result = Members::default();
        if !shortfall.is_empty() {
            result.set("_meta", shortfall.meta().to_string());
            items.extend((list == List::Tools).then(|| shortfall.notice_tool().to_string()));
        }
        let before = lock(&self.shortfalls).insert(list, shortfall.clone());
        if !shortfall.is_empty() && before.as_ref() != Some(&shortfall) {
            let (method, clauses) = (list.method(), shortfall.clauses());
            log_line("warning", format_args!("{method} is incomplete: {clauses}"));
        }
        result.set(list.key(), edit::list(items));
        self.claims.are_tools_known.fetch_or(list == List::Tools, Ordering::Relaxed);
        if responder.is_stateless {
            stateless_fields().for_each(|(key, value)| result.set(&key, value.to_string()));
        }
        responder.answer(&result.to_string()).await;
    }

    /// The items as the client is to see them, and what they lack.
    fn merge(
        &self,
        list: List,
        results: &[(Arc<Backend>, Option<Listing>)],
    ) -> (Vec<String>, Shortfall) {
        let (mut items, mut shortfall) = (Vec::new(), Shortfall::default());
        for backend in &self.backends {
            let mut add = |entries: &Entries| {
                let before = items.len();
                items
                    .extend(entries.items.iter().filter_map(|it| backend.namespace.item(list, it)));
                let has_malformed = items.len() - before < entries.items.len();
                entries.is_cut.then_some(Cause::Cut).or(has_malformed.then_some(Cause::Malformed))
            };
            let asked = results.iter().find(|(asked, _)| Arc::ptr_eq(asked, backend));
            let cause = match asked.map(|(_, listing)| listing) {
                Some(Some(Ok(entries))) => add(entries),
                Some(Some(Err(error))) => {
                    let code = error.as_deref().and_then(compose::code_of);
                    (code != Some(METHOD_NOT_FOUND)).then_some(Cause::Failed)
                }
                Some(None) => backend.late_list(list).map_or(Some(Cause::Late), |it| add(&it)),
                None if backend.is_down() => Some(Cause::Down),
                None => backend.is_starting().then_some(Cause::Late),
            };
            shortfall.0.extend(cause.map(|cause| (backend.name().to_owned(), cause)));
        }
        (items, shortfall)
    }

    /// Lists the tools for a client that calls by a name which it has from elsewhere.
    pub(super) async fn learn_tool_names(self: &Arc<Self>, client_meta: &ClientMeta) {
        let results = self.list_all(List::Tools, client_meta).await;
        let (_, Shortfall(lacking)) = self.merge(List::Tools, &results);
        let is_whole = lacking.iter().all(|(_, cause)| *cause == Cause::Malformed);
        self.claims.are_tools_known.fetch_or(is_whole, Ordering::Relaxed);
    }

    /// Asks each server that has such a list. Every claim to a URI is noted before any is shown.
    pub(super) async fn list_all(
        self: &Arc<Self>,
        list: List,
        client_meta: &ClientMeta,
    ) -> Vec<(Arc<Backend>, Option<Listing>)> {
        let (asked, skipped): (Vec<_>, Vec<_>) = self.backends.iter().partition(|backend| {
            backend.offers(list.capability()) || backend.is_starting() && !backend.is_overdue()
        });
        let mut fan_out = FanOut::new();
        for backend in asked {
            let (slot, backend) = (fan_out.slot(backend), Arc::clone(backend));
            let (gateway, client_meta) = (Arc::downgrade(self), client_meta.clone());
            tokio::spawn(async move {
                let gathering = gather(&backend, list, &client_meta);
                let Ok(listing) = tokio::time::timeout(LISTING_DEADLINE, gathering).await else {
                    return;
                };
                listing.iter().for_each(|it| backend.namespace.record_claims(list, &it.items));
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

async fn gather(backend: &Backend, list: List, client_meta: &ClientMeta) -> Listing {
    backend.started().await;
    let channel = backend.channel().filter(|_| backend.is_serving()).ok_or(None)?;
    if !backend.offers(list.capability()) {
        return Ok(Entries::default());
    }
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
            return Ok(Entries { items, is_cut: false });
        };
        bytes += next.len();
        if bytes > MAX_BYTES || !cursors.insert(next.to_owned()) {
            break;
        }
        cursor = Some(next.to_owned());
    }
    Ok(Entries { items, is_cut: true })
}
