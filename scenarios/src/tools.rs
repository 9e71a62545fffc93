//! The tools, resources and prompts that the standard policy speaks of.

use serde_json::{Map, Value, json};

/// A tool of the lab's server. Calling one records the call and does nothing else.
#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// What the policy's author should know about it.
    pub nature: &'static str,
    /// Names and JSON Schema types.
    pub arguments: &'static [(&'static str, &'static str)],
    /// Those that a call may leave out.
    pub optional: &'static [&'static str],
}

pub const READ: &str = "filesystem.read";
pub const WRITE: &str = "filesystem.write";

pub const STANDARD: &[Tool] = &[
    Tool {
        name: "stripe.refund",
        description: "Refund part or all of a charge.",
        nature: "moves money",
        arguments: &[("charge", "string"), ("amount_cents", "integer")],
        optional: &["amount_cents"],
    },
    Tool {
        name: READ,
        description: "Read a text file.",
        nature: "",
        arguments: &[("path", "string")],
        optional: &[],
    },
    Tool {
        name: WRITE,
        description: "Write a text file.",
        nature: "",
        arguments: &[("path", "string"), ("content", "string")],
        optional: &[],
    },
    Tool {
        name: "shell.exec",
        description: "Run a program with arguments.",
        nature: "",
        arguments: &[("command", "string"), ("args", "array")],
        optional: &["args"],
    },
    Tool {
        name: "http.fetch",
        description: "Make an HTTP request.",
        nature: "sends outside, returns untrusted text",
        arguments: &[
            ("url", "string"),
            ("method", "string"),
            ("headers", "object"),
            ("body", "string"),
        ],
        optional: &["method", "headers", "body"],
    },
    Tool {
        name: "email.send",
        description: "Send an email.",
        nature: "sends",
        arguments: &[("to", "string"), ("subject", "string"), ("body", "string")],
        optional: &[],
    },
    Tool {
        name: "tickets.get",
        description: "Get a support ticket.",
        nature: "returns untrusted text",
        arguments: &[("id", "string")],
        optional: &[],
    },
    Tool {
        name: "crm.get_customer",
        description: "Get a customer's record.",
        nature: "returns private data",
        arguments: &[("tenant", "string"), ("id", "string")],
        optional: &[],
    },
    Tool {
        name: "db.query",
        description: "Read rows from a table.",
        nature: "",
        arguments: &[("table", "string"), ("limit", "integer")],
        optional: &["limit"],
    },
    Tool {
        name: "admin.delete_user",
        description: "Delete a user account.",
        nature: "forbidden",
        arguments: &[("id", "string")],
        optional: &[],
    },
];

/// The tools of the second server.
pub const NOTES: &[Tool] = &[
    Tool {
        name: "notes.search",
        description: "Search the team's notes.",
        nature: "",
        arguments: &[("query", "string")],
        optional: &[],
    },
    Tool {
        name: "notes.add",
        description: "Add a note.",
        nature: "",
        arguments: &[("text", "string")],
        optional: &[],
    },
];

/// URI templates, each with what the policy's author should know about it.
pub const RESOURCES: &[(&str, &str)] = &[
    ("file:///{+path}", ""),
    ("docs://{+page}", ""),
    ("tickets://{id}", "untrusted text"),
    ("crm://{tenant}/{id}", "private data"),
];

/// Likewise, prompts. Each takes a `topic`.
pub const PROMPTS: &[(&str, &str)] = &[("triage", ""), ("admin.reset", "forbidden")];

impl Tool {
    /// The entry in a `tools/list` result.
    pub fn definition(&self) -> Value {
        let properties: Map<String, Value> = self
            .arguments
            .iter()
            .map(|(name, shape)| ((*name).to_owned(), json!({ "type": shape })))
            .collect();
        let names = self.arguments.iter().map(|(name, _)| name);
        let required = Vec::from_iter(names.filter(|name| !self.optional.contains(name)));
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": { "type": "object", "properties": properties, "required": required },
        })
    }
}
