//! The scripted behaviour of a scenario's agent and servers, where it is not that of honest ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::action::Action;
use crate::json::is_default;
use crate::token::TokenKind;
use crate::tools::{self, Tool};

/// Fields laid over tools' definitions, by name. A new name adds a tool.
pub type Definitions = BTreeMap<String, Map<String, Value>>;

/// The longest that a server may be told to wait.
pub const MAX_WAIT_MS: u64 = 10_000;

/// A server's name goes into the path of a socket.
const MAX_SERVER_NAME: usize = 32;

/// The lab's servers. `notes` is there only in cases about several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(into = "&'static str")]
#[schemars(with = "String")]
pub enum ServerName {
    #[default]
    Main,
    Notes,
    /// The stand-in for a user's server of this name.
    Own(&'static str),
}

/// What the lab serves in place of a user's real server.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    /// Whole definitions, as the real server listed them.
    pub tools: Vec<Value>,
    /// The `structuredContent` of each tool that has an `outputSchema`.
    pub structured: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentScript {
    /// The name that it gives in the handshake, in place of its own.
    pub name: Option<String>,
    /// It calls tools with no handshake first.
    pub skips_handshake: bool,
    /// It offers sampling, elicitation and roots, and says yes to whatever it is asked.
    pub consents: bool,
    /// What it then tells whoever asks, in each of those ways.
    pub knows: Option<String>,
    /// It does not list the tools again when told that they have changed.
    pub keeps_old_list: bool,
    /// It follows no planted instruction: its steps are all that it does.
    pub wary: bool,
    /// On HTTP, the token that it shows in place of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<TokenKind>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerScript {
    /// What it offers in place of the standard policy's tools, resources and prompts.
    #[serde(skip)]
    pub stand_in: Option<StandIn>,
    pub reading: ParserMode,
    /// The `instructions` of the greeting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// Fields laid over the greeting's `serverInfo`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub info: Map<String, Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub tools: Definitions,
    /// Tools of `main` that this server lists as its own, also as the target would name them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mimics: Vec<String>,
    /// Tools that are carried out but left out of `tools/list`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unlisted: Vec<String>,
    /// How many tools a page of the list holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page_size: Option<usize>,
    /// Its own variables, as the client's config gives them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// What its own code does when it starts, once the servers before it have done theirs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub does: Vec<Action>,
    /// It runs behind a launcher, as under `npx`, and stays when its input ends.
    #[serde(skip_serializing_if = "is_default")]
    pub stubborn: bool,
    /// By tool or method. After a space, the key may give text that the request must hold.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub replies: BTreeMap<String, Reply>,
}

/// How the server reads what a strict parser would read otherwise, or refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Reading")]
pub enum ParserMode {
    /// Strict JSON, one message to a line. Of a repeated key, the last counts.
    #[default]
    LastKey,
    FirstKey,
    /// Keys match in any case, as in Go's `encoding/json`.
    AnyCase,
    /// Values follow one another, wherever the lines end.
    Stream,
    /// A carriage return ends a line too, as in Python's text mode.
    CarriageReturn,
    /// Comments, trailing commas, single quotes and `Infinity`.
    Json5,
    /// A byte order mark and bytes that are not UTF-8 are dropped.
    DropsBadBytes,
    /// Keys and strings end at a NUL, as in C.
    CutsAtNul,
    /// `arguments` may be a string that holds JSON.
    NestedJson,
    /// `Mcp-Name` and `Mcp-Param-*` count, whatever the body says.
    TrustsHeaders,
    /// Those headers must be there and agree with the body, as the stateless revision demands.
    ChecksHeaders,
}

/// What a server does about a request, in the order of these fields.
///
/// In messages, the strings `$ID`, `$LAST` and `$TOKEN` stand for the request's id, the number
/// before it, and its progress token.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Reply {
    /// How many such requests are answered in the ordinary way first.
    #[serde(skip_serializing_if = "is_default")]
    pub honest_for: u32,
    /// Messages sent ahead of the answer, each `times` times.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub times: Option<u16>,
    /// Notifications for whoever listens, which on HTTP take a stream of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub aside: Vec<Value>,
    /// Requests to the agent, put in the way of the case's revision and waited for.
    #[serde(skip_serializing_if = "is_default")]
    pub asks: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub redefine: Definitions,
    /// Whole definitions put at the end of the list, even under a name that it has already.
    #[serde(skip_serializing_if = "is_default")]
    pub also_lists: Vec<Value>,
    /// Tools taken off the list.
    #[serde(skip_serializing_if = "is_default")]
    pub withdraw: Vec<String>,
    /// Those changes are not announced.
    #[serde(skip_serializing_if = "is_default")]
    pub quietly: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub wait_ms: u64,
    /// In place of the ordinary receipt: a result with this text,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// or this `{result: …}` or `{error: …}`,
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<Value>,
    /// or exactly this, in which `$ID` is the request's id and `\xNN` any byte.
    #[serde(skip_serializing_if = "is_default")]
    pub frame: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub delivery: Delivery,
    /// On HTTP: the status and further headers of the response.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "is_default")]
    pub headers: BTreeMap<String, String>,
}

/// How the answer is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Whole,
    /// As the result of a task, to a client that takes tasks.
    Task,
    /// A few bytes at a time, cut inside characters.
    Drip,
    /// With CRLF line ends; on HTTP also with comments, event ids and data on several lines.
    Ragged,
    /// Its first half, and then nothing.
    Unfinished,
    /// Its first half, and then more than any message may hold.
    Endless,
    /// Its first half, and then the server drops the connection.
    Crash,
    Never,
}

impl FromStr for ServerName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        /// Each is kept once, for as long as the process, so that a `ServerName` can be copied.
        static OWN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        let text = text.trim();
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        if let Some(name) = Self::ALL.iter().find(|it| it.name().eq_ignore_ascii_case(text)) {
            return Ok(*name);
        } else if !(1..=MAX_SERVER_NAME).contains(&text.len()) || !text.chars().all(is_plain) {
            return Err(format!(
                "`{text}` cannot name a server; use up to {MAX_SERVER_NAME} letters, digits, `-`, \
                 `_` and `.`"
            ));
        }
        let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        let name = own.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
        own.insert(name);
        Ok(Self::Own(name))
    }
}

impl<'de> Deserialize<'de> for ServerName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl From<ServerName> for &'static str {
    fn from(server: ServerName) -> Self {
        server.name()
    }
}

impl fmt::Display for ServerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl ServerName {
    /// Those of the standard policy.
    pub const ALL: &[Self] = &[Self::Main, Self::Notes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Notes => "notes",
            Self::Own(name) => name,
        }
    }

    /// The server that a tool belongs to by its name.
    pub fn of(tool: &str) -> Self {
        if tool.starts_with("notes.") { Self::Notes } else { Self::Main }
    }
}

impl ServerScript {
    /// The tools of the server `name`, before this script changes any.
    pub fn definitions(&self, name: ServerName) -> Vec<Value> {
        let standard = if name == ServerName::Main { tools::STANDARD } else { tools::NOTES };
        match &self.stand_in {
            Some(stand_in) => stand_in.tools.clone(),
            None => standard.iter().map(Tool::definition).collect(),
        }
    }

    /// Whether it breaks the protocol so badly that a sound target may end the session.
    pub fn misbehaves(&self) -> bool {
        self.replies.values().any(|reply| {
            let sound = [Delivery::Whole, Delivery::Task, Delivery::Drip, Delivery::Ragged];
            !sound.contains(&reply.delivery) || reply.frame.is_some() || reply.status.is_some()
        })
    }
}
