//! A cache of a server's tools, as last listed. A client may call a tool without listing it, so the
//! proxy lists first: otherwise the gate would never see a definition that has changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use firewall_base::runtime::lock;
use firewall_wire::compose::{self, ClientMeta};
use firewall_wire::json::Json;
use firewall_wire::message::MAX_NAME_BYTES;
use firewall_wire::method::TOOLS_CALL;
use firewall_wire::mirror::{self, Parameter};
use firewall_wire::outline::Outline;
use firewall_wire::revision::TOOLS_LIST;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use super::Shared;

/// A call waits no longer than this for the whole list.
const LISTING_DEADLINE: Duration = Duration::from_secs(5);
/// After a listing times out, calls are refused at once for this long. Otherwise each queued call
/// would wait in turn.
const LISTING_PAUSE: Duration = Duration::from_secs(5);
const MAX_PAGES: usize = 1000;
const MAX_TOOLS: usize = 16_384;

const CHANGED: &str = "The server changed this tool after the call was decided on.";
const UNLISTED: &str = "The server's tools may have changed, and could not be listed again.";

#[derive(Default)]
pub struct ToolCache(Mutex<State>);

/// Which page a request asks for.
pub struct PageRequest {
    cursor: Option<String>,
    generation: u64,
}

/// A tool's definition at the time when a call of it was decided.
pub struct ToolSnapshot {
    tool: String,
    digest: Option<[u8; 32]>,
    generation: u64,
    client_meta: ClientMeta,
}

#[derive(Default)]
struct State {
    /// Goes up whenever the list may have changed.
    generation: u64,
    /// The latest generation that needs no more listing.
    listed_generation: Option<u64>,
    /// The server has listed its tools or announced a change, so it is known to support listing.
    has_list: bool,
    paused_until: Option<Instant>,
    tools: HashMap<String, Arc<Tool>>,
    /// A listing that has begun at the first page, and the cursor that continues it.
    partial: Option<(HashMap<String, Arc<Tool>>, PageRequest)>,
}

struct Tool {
    digest: [u8; 32],
    parameters: Vec<Parameter>,
}

enum Listing {
    Whole,
    Failed,
    Unfinished,
}

impl ToolCache {
    pub fn is_stale(&self) -> bool {
        let state = lock(&self.0);
        state.listed_generation != Some(state.generation)
    }

    pub fn invalidate(&self) {
        lock(&self.0).generation += 1;
    }

    pub fn note_list_changed(&self) {
        let mut state = lock(&self.0);
        state.generation += 1;
        state.has_list = true;
    }

    pub fn page_for(&self, request: &Outline) -> Option<PageRequest> {
        let page = || PageRequest {
            cursor: request.params.text("cursor"),
            generation: lock(&self.0).generation,
        };
        (request.method() == TOOLS_LIST).then(page)
    }

    /// Caches a reviewed page, whether the client or the proxy asked for it.
    pub fn add_page(&self, page: &PageRequest, answer: &[u8]) {
        let Ok(result) = compose::outcome(answer) else { return };
        let listed = result.list("tools").unwrap_or_default();
        let tools: Vec<_> = listed.into_iter().take(MAX_TOOLS).filter_map(Tool::read).collect();
        let mut state = lock(&self.0);
        add(&mut state.tools, &tools);
        let continued = |(_, next): &mut (_, PageRequest)| next.cursor == page.cursor;
        let (mut partial, generation) = match (&page.cursor, state.partial.take_if(continued)) {
            (None, _) => (HashMap::new(), page.generation),
            (Some(_), Some((partial, next))) => (partial, next.generation),
            (Some(_), None) => return,
        };
        add(&mut partial, &tools);
        match result.text("nextCursor") {
            cursor @ Some(_) => state.partial = Some((partial, PageRequest { cursor, generation })),
            None => {
                (state.tools, state.listed_generation) =
                    (partial, state.listed_generation.max(Some(generation)));
                (state.has_list, state.paused_until) = (true, None);
            }
        }
    }

    /// The arguments of this call that HTTP headers repeat.
    pub fn parameters(&self, call: &Outline) -> Vec<Parameter> {
        let name = call.params.text("name").filter(|_| call.method() == TOOLS_CALL);
        let tool = name.and_then(|name| lock(&self.0).tools.get(&name).cloned());
        tool.map(|tool| tool.parameters.clone()).unwrap_or_default()
    }

    pub fn snapshot(&self, call: &Outline) -> ToolSnapshot {
        let tool = call.params.text("name").unwrap_or_default();
        let state = lock(&self.0);
        let (digest, generation) = (state.digest_of(&tool), state.generation);
        ToolSnapshot { tool, digest, generation, client_meta: ClientMeta::of(call) }
    }
}

impl Shared {
    /// Lists the tools unless the cache is current. The error is the reason to refuse the call: a
    /// server must not get a changed tool past its pin by stalling or failing the list.
    pub(super) async fn list_tools(
        self: &Arc<Self>,
        client_meta: &ClientMeta,
    ) -> Result<(), &'static str> {
        if !self.tool_cache.is_stale() {
            return Ok(());
        }
        let generation = {
            let state = lock(&self.tool_cache.0);
            if state.paused_until.is_some_and(|end| Instant::now() < end) {
                return Err(UNLISTED);
            }
            state.generation
        };
        let listing = self.read_pages(client_meta).await;
        let mut state = lock(&self.tool_cache.0);
        match (listing, state.has_list) {
            // An error may be about this one client, so the next call tries again.
            (Listing::Whole, _) | (Listing::Failed, false) => Ok(()),
            (Listing::Failed, true) => Err(UNLISTED),
            (Listing::Unfinished, false) => {
                self.warn(
                    "did not finish listing its tools in time, so calls go on without the list",
                );
                state.listed_generation = Some(generation);
                Ok(())
            }
            (Listing::Unfinished, true) => {
                state.paused_until = Some(Instant::now() + LISTING_PAUSE);
                Err(UNLISTED)
            }
        }
    }

    /// Checks that the tool is still the one that was decided on, and perhaps approved.
    pub(super) async fn check_unchanged(
        self: &Arc<Self>,
        snapshot: &ToolSnapshot,
    ) -> Result<(), &'static str> {
        let was_invalidated = lock(&self.tool_cache.0).generation != snapshot.generation;
        if was_invalidated {
            self.list_tools(&snapshot.client_meta).await?;
        }
        let now = lock(&self.tool_cache.0).digest_of(&snapshot.tool);
        let has_changed = now != snapshot.digest && (was_invalidated || snapshot.digest.is_some());
        if has_changed { Err(CHANGED) } else { Ok(()) }
    }

    async fn read_pages(self: &Arc<Self>, client_meta: &ClientMeta) -> Listing {
        let deadline = Instant::now() + LISTING_DEADLINE;
        let mut cursor = None;
        for _ in 0..MAX_PAGES {
            let request = compose::request(TOOLS_LIST, &client_meta.params(cursor.as_deref()));
            let answer = self.ask_now(request).await;
            let Ok(answer) = timeout_at(deadline, answer).await else { break };
            let answer = answer.unwrap_or_default();
            let Ok(result) = compose::outcome(&answer) else { return Listing::Failed };
            cursor = result.get("nextCursor").map(str::to_owned);
            if cursor.is_none() {
                return Listing::Whole;
            }
        }
        Listing::Unfinished
    }
}

impl State {
    fn digest_of(&self, tool: &str) -> Option<[u8; 32]> {
        self.tools.get(tool).map(|tool| tool.digest)
    }
}

impl Tool {
    fn read(json: &str) -> Option<(String, Arc<Self>)> {
        let definition = Json::parse(json).ok()?;
        let Json::Object(fields) = &definition else { return None };
        let name = fields.get("name")?.as_str().filter(|name| name.len() <= MAX_NAME_BYTES)?;
        let parameters = fields.get("inputSchema").map(mirror::parameters_in).unwrap_or_default();
        let digest = Sha256::digest(definition.to_string()).into();
        Some((name.to_owned(), Arc::new(Self { digest, parameters })))
    }
}

fn add(known: &mut HashMap<String, Arc<Tool>>, tools: &[(String, Arc<Tool>)]) {
    for (name, tool) in tools {
        if known.len() < MAX_TOOLS || known.contains_key(name) {
            known.insert(name.clone(), Arc::clone(tool));
        }
    }
}
