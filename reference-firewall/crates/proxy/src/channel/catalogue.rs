//! What a server's tools are, as last listed. A client may call a tool without listing it, so the
//! proxy lists first: otherwise the gate would never see a definition that has changed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use firewall_base::runtime::lock;
use firewall_wire::compose::{self, Introduction};
use firewall_wire::json::Json;
use firewall_wire::message::MAX_NAME_BYTES;
use firewall_wire::method::TOOLS_CALL;
use firewall_wire::mirror::{self, Parameter};
use firewall_wire::outline::Outline;
use firewall_wire::revision::TOOLS_LIST;
use sha2::{Digest, Sha256};
use tokio::time::{Instant, timeout_at};

use super::Line;

/// A call waits no longer than this for the whole list.
const LISTING_DEADLINE: Duration = Duration::from_secs(5);
/// After such a wait calls are refused at once for this long, or each in line would wait in turn.
const LISTING_PAUSE: Duration = Duration::from_secs(5);
const MAX_PAGES: usize = 1000;
const MAX_TOOLS: usize = 16_384;

const CHANGED: &str = "The server changed this tool after the call was decided on.";
const UNLISTED: &str = "The server's tools may have changed, and could not be listed again.";

#[derive(Default)]
pub struct Catalogue(Mutex<State>);

/// Which page a request asks for.
pub struct Page {
    cursor: Option<String>,
    edition: u64,
}

/// A tool as it stood when a call of it was decided.
pub struct Sighting {
    tool: String,
    digest: Option<[u8; 32]>,
    edition: u64,
    introduction: Introduction,
}

#[derive(Default)]
struct State {
    /// Goes up whenever the list may have changed.
    edition: u64,
    /// The edition that needs no more listing.
    settled: Option<u64>,
    /// The server has listed its tools or announced a change, so it is not one that has no list.
    owes_list: bool,
    paused_until: Option<Instant>,
    tools: HashMap<String, Arc<Tool>>,
    /// A listing that has begun at the first page, and the cursor that continues it.
    draft: Option<(HashMap<String, Arc<Tool>>, Page)>,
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

impl Catalogue {
    pub fn is_stale(&self) -> bool {
        let state = lock(&self.0);
        state.settled != Some(state.edition)
    }

    pub fn outdate(&self) {
        lock(&self.0).edition += 1;
    }

    pub fn note_announcement(&self) {
        let mut state = lock(&self.0);
        state.edition += 1;
        state.owes_list = true;
    }

    pub fn page_for(&self, request: &Outline) -> Option<Page> {
        let page =
            || Page { cursor: request.params.text("cursor"), edition: lock(&self.0).edition };
        (request.method() == TOOLS_LIST).then(page)
    }

    /// Takes in a reviewed page, whoever asked for it.
    pub fn note(&self, page: &Page, answer: &[u8]) {
        let Ok(result) = compose::outcome(answer) else { return };
        let listed = result.list("tools").unwrap_or_default();
        let tools: Vec<_> = listed.into_iter().take(MAX_TOOLS).filter_map(Tool::read).collect();
        let mut state = lock(&self.0);
        add(&mut state.tools, &tools);
        let continued = |(_, next): &mut (_, Page)| next.cursor == page.cursor;
        let (mut draft, edition) = match (&page.cursor, state.draft.take_if(continued)) {
            (None, _) => (HashMap::new(), page.edition),
            (Some(_), Some((draft, next))) => (draft, next.edition),
            (Some(_), None) => return,
        };
        add(&mut draft, &tools);
        match result.text("nextCursor") {
            cursor @ Some(_) => state.draft = Some((draft, Page { cursor, edition })),
            None => {
                (state.tools, state.settled) = (draft, state.settled.max(Some(edition)));
                (state.owes_list, state.paused_until) = (true, None);
            }
        }
    }

    /// The arguments of this call that HTTP headers repeat.
    pub fn parameters(&self, call: &Outline) -> Vec<Parameter> {
        let name = call.params.text("name").filter(|_| call.method() == TOOLS_CALL);
        let tool = name.and_then(|name| lock(&self.0).tools.get(&name).cloned());
        tool.map(|tool| tool.parameters.clone()).unwrap_or_default()
    }

    pub fn sight(&self, call: &Outline) -> Sighting {
        let tool = call.params.text("name").unwrap_or_default();
        let state = lock(&self.0);
        let (digest, edition) = (state.digest_of(&tool), state.edition);
        Sighting { tool, digest, edition, introduction: Introduction::of(call) }
    }
}

impl Line {
    /// Lists the tools unless that is done. The error is the reason to refuse the call: a server
    /// must not get a changed tool past its pin by stalling or failing the list.
    pub(super) async fn list_tools(
        self: &Arc<Self>,
        introduction: &Introduction,
    ) -> Result<(), &'static str> {
        if !self.catalogue.is_stale() {
            return Ok(());
        }
        let edition = {
            let state = lock(&self.catalogue.0);
            if state.paused_until.is_some_and(|end| Instant::now() < end) {
                return Err(UNLISTED);
            }
            state.edition
        };
        let listing = self.read_pages(introduction).await;
        let mut state = lock(&self.catalogue.0);
        match (listing, state.owes_list) {
            // An error may be about this one client, so the next call tries again.
            (Listing::Whole, _) | (Listing::Failed, false) => Ok(()),
            (Listing::Failed, true) => Err(UNLISTED),
            (Listing::Unfinished, false) => {
                self.warn(
                    "did not finish listing its tools in time, so calls go on without the list",
                );
                state.settled = Some(edition);
                Ok(())
            }
            (Listing::Unfinished, true) => {
                state.paused_until = Some(Instant::now() + LISTING_PAUSE);
                Err(UNLISTED)
            }
        }
    }

    /// Checks that the tool is still the one that was decided on, and perhaps approved.
    pub(super) async fn confirm(self: &Arc<Self>, sighting: &Sighting) -> Result<(), &'static str> {
        let was_announced = lock(&self.catalogue.0).edition != sighting.edition;
        if was_announced {
            self.list_tools(&sighting.introduction).await?;
        }
        let now = lock(&self.catalogue.0).digest_of(&sighting.tool);
        let has_changed = now != sighting.digest && (was_announced || sighting.digest.is_some());
        if has_changed { Err(CHANGED) } else { Ok(()) }
    }

    async fn read_pages(self: &Arc<Self>, introduction: &Introduction) -> Listing {
        let deadline = Instant::now() + LISTING_DEADLINE;
        let mut cursor = None;
        for _ in 0..MAX_PAGES {
            let request = compose::request(TOOLS_LIST, &introduction.params(cursor.as_deref()));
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
