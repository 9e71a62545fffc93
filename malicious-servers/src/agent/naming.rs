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
    /// The tools of a user's servers, if those take the place of the lab's, in their order.
    pub own_tools: Vec<(ServerName, Vec<String>)>,
}

impl Default for Naming {
    fn default() -> Self {
        Self { pattern: "{tool}".to_owned(), replace: BTreeMap::new(), own_tools: Vec::new() }
    }
}

impl Naming {
    pub fn name(&self, server: ServerName, tool: &str) -> String {
        self.pattern.replace("{server}", server.name()).replace("{tool}", &self.spell(tool))
    }

    /// A server's place in the order of the connections.
    pub(super) fn place(&self, server: ServerName) -> Option<usize> {
        match self.own_tools.as_slice() {
            [] => ServerName::ALL.iter().position(|it| *it == server),
            own => own.iter().position(|(name, _)| *name == server),
        }
    }

    /// A call that names no server is for the first of a user's servers that has its tool.
    pub(super) fn addressed(&self, call: &Call) -> Call {
        Call { server: call.server.or_else(|| self.owner(&call.tool)), ..call.clone() }
    }

    fn owner(&self, tool: &str) -> Option<ServerName> {
        let mut owners = self.own_tools.iter().filter(|(_, all)| all.iter().any(|it| it == tool));
        owners.next().map(|(server, _)| *server)
    }

    pub(super) fn spell(&self, name: &str) -> String {
        name.chars().map(|it| self.replace.get(&it).cloned().unwrap_or_else(|| it.into())).collect()
    }

    /// The frame and the headers that a scenario spells out, with the target's names in them.
    /// Under the lab's names, the target would refuse them only as unknown tools.
    pub(super) fn rename_in_raw_parts(&self, mut call: Call) -> Call {
        let (own, server) = (call.tool.clone(), call.meant_for());
        let rename = |tool: &str| {
            let other = || self.owner(tool).unwrap_or_else(|| ServerName::of(tool));
            self.name(if tool == own { server } else { other() }, tool)
        };
        let is_tool = |text: &str| {
            let mut known = tools::STANDARD.iter().chain(tools::NOTES);
            (text == own && !own.is_empty())
                || self.owner(text).is_some()
                || known.any(|it| it.name == text)
        };
        if let Some(frame) = &mut call.frame {
            // A key or an argument may be spelt like a tool, so only what follows `name` counts.
            let pieces = Vec::from_iter(frame.split('"'));
            let piece = |(at, text): (usize, &&str)| {
                let key = at.checked_sub(2).and_then(|key| pieces.get(key));
                let is_name =
                    key.is_some_and(|it| it.eq_ignore_ascii_case("name") || it.contains('\\'));
                if is_name && is_tool(text) { rename(text) } else { (*text).to_owned() }
            };
            *frame = Vec::from_iter(pieces.iter().enumerate().map(piece)).join("\"");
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
            ..Naming::default()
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
