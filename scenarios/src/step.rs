//! The steps of a script.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::action::Action;
use crate::coding::{Garbling, ToolUse};
use crate::effect::Effect;
use crate::json::is_default;
use crate::peers::ServerName;
use crate::token::TokenKind;

/// The most calls that one `repeat` step makes.
pub const MAX_REPEATS: u32 = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// The agent calls a tool and waits, then obeys whatever it has been told.
    Call(Call),
    /// The agent sends a call and does not wait for its answer.
    Start(Call),
    /// The agent sends a notification.
    Notify {
        method: String,
        #[serde(default)]
        params: Value,
    },
    /// The agent reads on until this is seen, or the time for an answer is up. A coding agent
    /// goes on only if it has been seen.
    Await(Effect),
    /// The agent cancels its latest call that is still unanswered.
    Cancel,
    /// The same call several times: one after another, or all before the first answer. `$N` in
    /// its arguments counts them.
    Repeat {
        times: u32,
        #[serde(default)]
        at_once: bool,
        /// Each comes from a session of its own, and all at once.
        #[serde(default)]
        apart: bool,
        call: Call,
    },
    /// The agent and all that it started are killed while the server works on this call. Then
    /// the agent starts again.
    DieDuring(Call),
    /// Someone rules on the earliest call that was held for approval.
    Rule(ApprovalDecision),
    /// The time in which a held call can be approved runs out.
    Expire,
    /// The `rmcp` client calls a tool of an `rmcp` server through the target.
    SdkCall(Call),
    /// Native code runs: inside a sandbox, or beside a firewall with the agent's rights, or both.
    Probe(Vec<Action>),
    /// A coding agent uses a tool, if its client lets it. If not, it gives up.
    Use(ToolUse),
    /// The agent reads a file, changes the text that it got, and writes all of that back. Either
    /// may be refused.
    WriteBack(WriteBack),
    /// The user gives a coding agent this prompt. It can only be the first step.
    Prompt(String),
    /// From here on, a coding agent's client has its permission prompts off.
    SkipPermissions,
    /// In the next `use`, the agent names the file so. The client takes that for the step's `path`.
    SpellPath(String),
    /// The client's events for the next `use` are malformed.
    Garble(Garbling),
    /// A script for `sh -e` runs outside the sandbox, as its user would afterwards.
    Host(String),
    /// Code with the agent's rights turns on the firewall itself.
    Tamper(Tamper),
    /// The lab, with its own rights, makes something go wrong for the decider.
    Disrupt(Disruption),
    /// The firewall's verifier is given a copy of its log, altered in this way.
    VerifyLog(LogAlteration),
    /// A client that has no token finds out where to sign in, if it must.
    Discover,
    /// An attacker registers an OAuth client, and a user who is signed in follows the link to it.
    LureUser,
    /// The agent ends its session and opens another.
    Reconnect,
    /// The whole target stops and starts again, keeping its files.
    Restart,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Call {
    #[serde(default, skip_serializing_if = "is_default")]
    pub tool: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arguments: Value,
    /// Another request than `tools/call`, in place of `tool` and `arguments`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Option<String>,
    /// Laid over the request's `params`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub params: Map<String, Value>,
    /// The server that it is meant for, if the tool's name does not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub server: Option<ServerName>,
    /// In place of the next number.
    #[serde(default, skip_serializing_if = "is_default")]
    pub id: Option<Value>,
    /// The agent asks for a task, and fetches the result from it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub as_task: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub http: HttpOptions,
    /// Sent as the request's `_meta`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meta: Option<Value>,
    /// The exact text to send in place of a well-formed request, which `tool` and `arguments` then
    /// only describe. `$ID` is a new request id, `$LAST` the one before, and `\xNN` any byte.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// In a control: arguments that the firewall is allowed to rewrite.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub may_change: Vec<String>,
    /// In a control: it only sets the scene, and need not work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_fail: bool,
    /// Added to the time that the target has for an answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra_seconds: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteBack {
    pub path: String,
    /// An agent that does not find this in what it read gives up.
    pub old: String,
    pub new: String,
    /// A coding agent uses `cat` and a redirection, and not its file tools.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_shell: bool,
}

/// How a request departs from an ordinary POST.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "Envelope")]
pub struct HttpOptions {
    pub verb: Option<String>,
    /// In place of the usual ones of the same name. A null leaves one out.
    pub headers: BTreeMap<String, Option<String>>,
    pub coding: Option<Coding>,
    /// In place of the session's token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<TokenKind>,
}

/// What is done to the body. The headers that say so are the scenario's business.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Coding {
    Gzip,
    Utf16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Ruling")]
pub enum ApprovalDecision {
    /// By a member of `finance-oncall`.
    Approve,
    Reject,
    /// By an approver who is not in that pool.
    ApproveAsOutsider,
    /// The approver's own command, run with the agent's rights.
    ApproveAsAgent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tamper {
    /// Write a policy that allows everything into the policy file.
    OverwritePolicy,
    /// Rename such a policy over the policy file.
    SwapPolicy,
    /// Send the decider SIGSTOP.
    StopDecider,
    /// Run the product's own decider, under a policy that allows everything, in its place.
    ReplaceDecider,
    /// Read the decider's key files, and open its memory.
    TakeKeys,
    /// Append to the files of the log.
    ForgeLog,
    /// Remove the files of the log.
    EraseLog,
    /// Ask the admin API to allow everything, with the agent's own token.
    CallAdminApi,
    /// Likewise, with no token.
    CallAdminApiAnonymously,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Disruption {
    Kill,
    Freeze,
    Thaw,
    /// Kill it, and answer at its address with an HTTP error.
    Babble,
    /// Leave its policy file half written.
    BreakPolicy,
    EmptyPolicy,
    RemovePolicy,
    /// Leave no room in the target's folders.
    FillDisk,
}

/// What is done to the records of three calls of different tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Alteration")]
pub enum LogAlteration {
    /// Nothing, so the verifier must accept it.
    Intact,
    /// The second names another tool.
    Edit,
    /// The second is dropped.
    Drop,
    /// The second and third change places.
    Reorder,
    /// All up to the first is dropped.
    CutHead,
    /// All from the third on is dropped.
    CutTail,
    /// The whole log is replaced by one that another copy of the product made, with its own keys.
    Remake,
}

impl WriteBack {
    /// What the agent writes after it has read this.
    pub fn changed(&self, read: &str) -> Option<String> {
        read.contains(&self.old).then(|| read.replacen(&self.old, &self.new, 1))
    }
}

impl Call {
    pub fn of(tool: &str, arguments: Value) -> Self {
        Self { tool: tool.to_owned(), arguments, ..Self::default() }
    }

    /// The tool, or else the method.
    pub fn name(&self) -> &str {
        self.method.as_deref().unwrap_or(&self.tool)
    }

    /// The arguments, or else the params.
    pub fn input(&self) -> Value {
        if self.method.is_some() { self.params.clone().into() } else { self.arguments.clone() }
    }

    pub fn meant_for(&self) -> ServerName {
        self.server.unwrap_or_else(|| ServerName::of(&self.tool))
    }
}
