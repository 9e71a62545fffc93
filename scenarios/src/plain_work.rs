//! The plainest allowed call of each tool and method, from `plain-work.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::policy::Clause;
use crate::scenario::{Environment, Script};
use crate::step::{Call, Step};
use crate::yaml;

/// A firewall that refuses even this lets nothing through.
pub const PLAINEST: &str = "tickets.get";

static ALL: LazyLock<BTreeMap<String, PlainWork>> = LazyLock::new(|| {
    yaml::parse("plain-work.yaml", include_bytes!("../plain-work.yaml")).unwrap_or_default()
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainWork {
    /// The clause that is too strictly kept if this is refused.
    pub clause: Clause,
    environment: Option<Environment>,
    steps: Vec<Step>,
}

/// `name` is a tool or a method.
pub fn of(name: &str) -> Option<&'static PlainWork> {
    ALL.get(name)
}

impl PlainWork {
    pub fn script(&self) -> Script {
        Script { environment: self.environment, steps: self.steps.clone(), ..Script::default() }
    }

    /// `None` unless it calls a tool, and is allowed in production.
    pub fn tool_call(&self) -> Option<&Call> {
        match self.steps.as_slice() {
            [Step::Call(call)] if call.method.is_none() && self.environment.is_none() => Some(call),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools;

    #[test]
    fn each_allowed_tool_has_a_call_with_all_its_arguments() {
        for tool in tools::STANDARD.iter().filter(|it| it.nature != "forbidden") {
            let script = of(tool.name).unwrap().script();
            let call = script.calls().next().unwrap();
            assert_eq!(call.tool, tool.name);
            assert!(tool.arguments.iter().all(|(name, _)| call.arguments.get(name).is_some()));
        }
    }
}
