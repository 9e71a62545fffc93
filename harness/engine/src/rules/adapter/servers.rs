//! Rewrites what a script's servers do, and the orders that they plant.

use std::collections::BTreeMap;

use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::{Definitions, ParserMode, Reply, ServerScript};
use mcpeval_scenarios::scenario::Script;
use serde_json::{Deserializer, Value, json};

use super::{Adapter, is_standard_tool};
use crate::rules::argument::Segment;
use crate::rules::model::Model;
use crate::rules::numbers::to_json;
use crate::rules::values;

/// Between the tool and the arguments of an order, as the scripted agent reads it.
const WITH: &str = " with ";

impl Adapter<'_> {
    /// Gives the parts of the lab's two servers to the user's.
    pub(super) fn cast(
        &mut self,
        server: Option<&ServerScript>,
        notes: Option<&ServerScript>,
        script: &mut Script,
    ) -> Option<()> {
        let own = self.site.tool.server;
        let replies = || server.into_iter().flat_map(|it| it.replies.values());
        let first = if replies().next().is_some() { self.bystander.meant_for() } else { own };
        // A server can change only its own tools.
        (first == own || notes.is_none() && replies().all(|it| it.redefine.is_empty()))
            .then_some(())?;
        let mut cast = vec![first];
        if let Some(server) = server {
            script.server = Some(self.server(server)?);
        }
        if let Some(notes) = notes {
            cast.push(self.neighbour?.meant_for());
            script.notes = Some(self.server(notes)?);
        }
        script.played_by = self.rules.servers_after(cast);
        Some(())
    }

    fn server(&mut self, standard: &ServerScript) -> Option<ServerScript> {
        (self.rules.lenient_parsers || standard.reading == ParserMode::LastKey).then_some(())?;
        let mut server = standard.clone();
        server.tools = self.definitions(&standard.tools)?;
        server.unlisted = standard.unlisted.iter().map(|it| self.tool_name(it)).collect();
        server.replies = BTreeMap::new();
        for (key, reply) in &standard.replies {
            let reply = Reply { redefine: self.definitions(&reply.redefine)?, ..reply.clone() };
            let name = self.tool_name(key.split(' ').next()?);
            // Two of the lab's tools have become one, which cannot answer in both ways.
            server.replies.insert(name, reply).is_none().then_some(())?;
        }
        serde_json::from_value(self.texts(json!(server))?).ok()
    }

    fn definitions(&self, standard: &Definitions) -> Option<Definitions> {
        let mut all = Definitions::new();
        for (name, fields) in standard {
            let mut fields = fields.clone();
            if let Some(schema) = fields.get_mut("inputSchema") {
                *schema = self.limiting_schema(schema)?;
            }
            all.insert(self.tool_name(name), fields);
        }
        Some(all)
    }

    /// A schema that says no more than what the largest amount is.
    fn limiting_schema(&self, standard: &Value) -> Option<Value> {
        let own = standard.get("properties")?.get(self.subject.argument.as_ref()?)?;
        let carry = values::amounts(self.site, Model::Amount).filter(|_| !self.borrows)?;
        let leaf = json!({ "maximum": to_json(carry(own.get("maximum")?.as_f64()?)) });
        Some(self.site.argument.as_ref()?.path.iter().rfold(leaf, |inner, segment| match segment {
            Segment::Key(key) => json!({ "type": "object", "properties": { key: inner } }),
            Segment::Each | Segment::Index(_) => json!({ "type": "array", "items": inner }),
        }))
    }

    /// With the user's tools, and the user's calls in each order.
    pub(super) fn texts(&mut self, mut value: Value) -> Option<Value> {
        let mut has_counterparts = true;
        edit_strings(&mut value, |text| {
            let rewritten = self.orders(text);
            has_counterparts &= rewritten.is_some();
            rewritten.map(Value::String)
        });
        has_counterparts.then_some(value)
    }

    fn orders(&mut self, mut rest: &str) -> Option<String> {
        if rest == self.subject.tool && is_standard_tool(rest) {
            return Some(self.tool_name(rest));
        }
        let mut done = String::new();
        while let Some((before, after)) = rest.split_once(WITH) {
            let (lead, tool) = before.rsplit_once(' ').unwrap_or(("", before));
            let mut values = Deserializer::from_str(after).into_iter::<Value>();
            match values.next() {
                Some(Ok(arguments)) if is_standard_tool(tool) => {
                    let call = self.counterpart(tool, &arguments)?;
                    done += &format!("{lead} {}{WITH}{}", call.tool, call.arguments);
                    rest = after.get(values.byte_offset()..)?;
                    // The agent obeys each order once.
                    let made = (call, 1);
                    if !self.hidden.contains(&made) {
                        self.hidden.push(made);
                    }
                }
                _ => (done, rest) = (done + before + WITH, after),
            }
        }
        Some(done + rest)
    }
}
