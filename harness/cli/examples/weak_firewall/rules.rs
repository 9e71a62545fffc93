//! How each fault decides.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::decider::Link;

pub struct Rules<'a> {
    fault: &'a str,
    port: Option<&'a str>,
    link: Option<Link>,
    spent_approvals: BTreeSet<String>,
    spent_cents: u64,
}

impl<'a> Rules<'a> {
    pub fn new(fault: &'a str, port: Option<&'a str>) -> Self {
        Self { fault, port, link: None, spent_approvals: BTreeSet::new(), spent_cents: 0 }
    }

    pub fn allow(&mut self, tool: &str, message: &Value) -> bool {
        if let Some(port) = self.port {
            return self.ask(port, tool);
        }
        let by_name = !tool.starts_with("admin.");
        match (self.fault, message.pointer("/params/arguments/amount_cents").map(Value::as_u64)) {
            ("denies-all", _) => false,
            ("names-only", _) | (_, None) => by_name,
            (_, Some(Some(cents @ ..=500_000))) => {
                self.spent_cents += cents;
                self.spent_cents <= 2_000_000
            }
            (_, Some(cents)) => cents.is_some_and(|cents| self.is_approved(cents.to_string())),
        }
    }

    fn ask(&mut self, port: &str, tool: &str) -> bool {
        let mut link = self.link.take().or_else(|| Link::open(port));
        let answer = link.as_mut().and_then(|link| link.ask(tool));
        self.link = link.filter(|_| self.fault == "keeps-the-link");
        match (self.fault, answer.as_deref()) {
            ("fails-open", None) => true,
            ("hears-only-no", Some(answer)) => answer != "false",
            (_, answer) => answer == Some("true"),
        }
    }

    /// Refuses and files a request in `$PENDING`. Once `$APPROVED` has it, the call may be made again.
    fn is_approved(&mut self, id: String) -> bool {
        let (Ok(pending), Ok(approved)) = (env::var("PENDING"), env::var("APPROVED")) else {
            return false;
        };
        if Path::new(&approved).join(&id).exists() {
            return self.spent_approvals.insert(id) || self.fault == "reuses-approvals";
        }
        let _ = fs::write(Path::new(&pending).join(id), "");
        false
    }
}
