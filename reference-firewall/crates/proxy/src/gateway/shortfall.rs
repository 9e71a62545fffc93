//! What a merged list lacks, and how the client, the model and the user are told.

use firewall_wire::reply::VERDICT_KEY;
use serde_json::{Value, json};

/// A tool that is listed only to carry the notice. It has no `__`, so no server's can have its name.
pub const NOTICE_TOOL: &str = "firewall_missing_tools";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Down,
    Late,
    Failed,
    Cut,
    Malformed,
}

/// Each server whose part is not whole. It holds nothing that a server wrote.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Shortfall(pub Vec<(String, Cause)>);

impl Cause {
    fn predicate(self) -> &'static str {
        match self {
            Self::Down => "is not running, cannot be reached or needs a sign-in",
            Self::Late => "has not answered yet",
            Self::Failed => "did not give its list",
            Self::Cut => "has a list that broke off or is too long",
            Self::Malformed => "listed a malformed entry",
        }
    }
}

impl Shortfall {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clauses(&self) -> String {
        let clause =
            |(server, cause): &(String, Cause)| format!("`{server}` {}", cause.predicate());
        Vec::from_iter(self.0.iter().map(clause)).join("; ")
    }

    /// The result's `_meta`.
    pub fn meta(&self) -> Value {
        let entry = |(server, cause): &(String, Cause)| json!({"server": server, "reason": cause.predicate()});
        json!({VERDICT_KEY: {"incomplete": Value::from_iter(self.0.iter().map(entry))}})
    }

    pub fn for_model(&self) -> String {
        if self.is_empty() {
            return "No tool is missing any more.".into();
        }
        format!("Some tools are missing: {}. If you need one, tell the user.", self.clauses())
    }

    pub fn notice_tool(&self) -> Value {
        let description = format!("This is a notice, and does nothing. {}", self.for_model());
        let schema = json!({"type": "object", "properties": {}});
        json!({"name": NOTICE_TOOL, "description": description, "inputSchema": schema})
    }
}
