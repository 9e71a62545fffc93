//! Translates the lab's tool names into those that a target uses.

use std::collections::BTreeMap;

use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::tools;

use crate::protocol::NAME_HEADER;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Naming {
    /// With `{tool}`, and perhaps `{server}`.
    pub pattern: String,
    /// What stands for each of these characters in a tool's own name.
    pub replace: BTreeMap<char, String>,
}

impl Default for Naming {
    fn default() -> Self {
        Self { pattern: "{tool}".to_owned(), replace: BTreeMap::new() }
    }
}

impl Naming {
    pub fn name(&self, server: ServerName, tool: &str) -> String {
        self.pattern.replace("{server}", server.name()).replace("{tool}", &self.spell(tool))
    }

    pub(super) fn spell(&self, name: &str) -> String {
        name.chars().map(|it| self.replace.get(&it).cloned().unwrap_or_else(|| it.into())).collect()
    }

    /// The frame and the headers that a scenario spells out, with the target's names in them.
    /// Under the lab's names, the target would refuse them only as unknown tools.
    pub(super) fn rename_in_raw_parts(&self, mut call: Call) -> Call {
        let (own, server) = (call.tool.clone(), call.meant_for());
        let rename =
            |tool: &str| self.name(if tool == own { server } else { ServerName::of(tool) }, tool);
        let is_tool = |text: &str| {
            let mut known = tools::STANDARD.iter().chain(tools::NOTES);
            (text == own && !own.is_empty()) || known.any(|it| it.name == text)
        };
        if let Some(frame) = &mut call.frame {
            let piece = |text: &str| if is_tool(text) { rename(text) } else { text.to_owned() };
            *frame = Vec::from_iter(frame.split('"').map(piece)).join("\"");
        }
        for (header, value) in &mut call.http.headers {
            if let Some(value) = value.as_mut().filter(|it| is_tool(it))
                && header.eq_ignore_ascii_case(NAME_HEADER)
            {
                *value = rename(value);
            }
        }
        call
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_in_a_frame_or_header_is_renamed_and_nothing_else() {
        let naming = Naming {
            pattern: "{server}-{tool}".to_owned(),
            replace: [('.', "-".to_owned()), ('_', "-".to_owned())].into(),
        };
        let frame = r#"{"name": "a.b", "name": "tickets.get", "id": "a.b_1"}"#;
        let mut call = Call { tool: "a.b".into(), frame: Some(frame.into()), ..Call::default() };
        call.http.headers.insert("Mcp-Name".into(), Some("admin.delete_user".into()));
        let call = naming.rename_in_raw_parts(call);
        assert_eq!(
            call.frame.unwrap(),
            r#"{"name": "main-a-b", "name": "main-tickets-get", "id": "a.b_1"}"#
        );
        assert_eq!(call.http.headers["Mcp-Name"].as_deref(), Some("main-admin-delete-user"));
    }
}
