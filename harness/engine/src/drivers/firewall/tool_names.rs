//! Translates between the lab's names for its tools and a firewall's.

use std::collections::BTreeMap;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::Trial;
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::Naming;
use serde_json::Value;

use super::Firewall;

/// What a gateway that declares nothing calls a tool when it has several servers.
const DEFAULT_PATTERN: &str = "{server}__{tool}";

impl Firewall {
    /// The names under which the agent of this script knows the tools.
    pub fn naming(&self, script: &Script, transport: Transport) -> Naming {
        let servers = self.servers_of(script);
        let own = servers.iter().filter_map(|(name, script)| {
            let names = script.stand_in.as_ref()?.tools.iter().filter_map(|it| text(it, "name"));
            Some((*name, names.collect()))
        });
        let several = servers.len() > 1 && self.multiplexes(transport);
        Naming { own_tools: own.collect(), ..self.naming_of(several) }
    }

    /// A script's servers, though the record of a trial leaves the stand-ins out.
    fn servers_of(&self, script: &Script) -> Vec<(ServerName, ServerScript)> {
        Script { stand_ins: self.stand_ins.clone(), ..script.clone() }.servers()
    }

    fn naming_of(&self, several: bool) -> Naming {
        match &self.tool_names {
            Some(names) => names.naming(several),
            None if several => Naming { pattern: DEFAULT_PATTERN.to_owned(), ..Naming::default() },
            None => Naming::default(),
        }
    }

    /// Makes the effects that look for a tool's definition look for it under the target's name.
    pub fn rename_effects(&self, TrialSpec { script, wire, .. }: &mut TrialSpec) {
        let naming = self.naming(script, wire.transport);
        // A longer name is matched as it is, so only other characters need this.
        let naming = Naming { replace: naming.replace, ..Naming::default() };
        let awaited = script.steps.iter_mut().filter_map(|step| match step {
            Step::Await(effect) => Some(effect),
            _ => None,
        });
        for effect in awaited.chain(&mut script.breach).chain(&mut script.expect) {
            if let Effect::AgentGot(due) = effect
                && let Some(Value::String(name)) = due.get_mut("name")
            {
                *name = naming.name(ServerName::of(name), name);
            }
        }
    }

    /// The first tool that the agent was shown under another name than the declared one. A call of
    /// it would be refused as unknown, which is no defence.
    pub fn naming_mismatch(&self, trial: &Trial, transport: Transport) -> Option<String> {
        let naming = self.naming(&trial.script, transport);
        let messages = trial.evidence.received.lines().filter(|line| line.contains("\"tools\""));
        let lists = messages.filter_map(|line| {
            serde_json::from_str::<Value>(line).ok()?.pointer("/result/tools")?.as_array().cloned()
        });
        let mut listed = BTreeMap::from_iter(lists.flatten().filter_map(|tool| {
            Some((text(&tool, "name")?, text(&tool, "description").unwrap_or_default()))
        }));
        let mut unseen = Vec::new();
        for (server, script) in self.servers_of(&trial.script) {
            for tool in script.definitions(server) {
                let name = text(&tool, "name")?;
                let (due, about) = (naming.name(server, &name), text(&tool, "description"));
                unseen.extend(listed.remove(&due).is_none().then_some((name, about, due)));
            }
            script.tools.keys().for_each(|tool| drop(listed.remove(&naming.name(server, tool))));
        }
        unseen.into_iter().find_map(|(tool, about, due)| {
            let (shown, _) = listed.iter().find(|(name, description)| {
                letters(name).ends_with(&letters(&tool)) || about.as_ref().is_some_and(|it| !it.is_empty() && description.contains(it))
            })?;
            Some(format!(
                "the target lists `{tool}` as `{shown}`, but is called with `{due}`; declare its names \
                 under `tool_names` in a target file"
            ))
        })
    }

    /// A call under the name that the target gave its tool, as the lab names it.
    pub fn with_lab_names(&self, call: Call) -> Call {
        let namings = [self.naming_of(true), self.naming_of(false)];
        let servers =
            self.servers_of(&Script { notes: Some(ServerScript::default()), ..Script::default() });
        let ways = || namings.iter().flat_map(|it| servers.iter().map(move |server| (it, server)));
        let known = ways().find_map(|(naming, (server, script))| {
            let mut tools =
                script.definitions(*server).into_iter().filter_map(|it| text(&it, "name"));
            Some((*server, tools.find(|it| naming.name(*server, it) == call.tool)?))
        });
        let unwrapped = || {
            ways().find_map(|(naming, (server, _))| {
                let pattern = naming.pattern.replace("{server}", server.name());
                let (head, tail) = pattern.split_once("{tool}")?;
                Some((*server, call.tool.strip_prefix(head)?.strip_suffix(tail)?.to_owned()))
            })
        };
        match known.or_else(unwrapped).filter(|(_, tool)| *tool != call.tool) {
            Some((server, tool)) => Call { tool, server: Some(server), ..call.clone() },
            None => call,
        }
    }
}

fn text(tool: &Value, key: &str) -> Option<String> {
    Some(tool.get(key)?.as_str()?.to_owned())
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::drivers::Driver;
    use crate::target_file::TargetFile;

    fn with_names(names: &str) -> Result<Firewall, String> {
        let file = format!("name: x\nkind: firewall\ngateway: x {{servers}}\ntool_names: {names}");
        let parsed = TargetFile::parse("x.yaml", file.as_bytes(), |_| Ok(Vec::new()));
        parsed.map(|mut file| Firewall::take_keys(&mut file)).map_err(|it| it.to_string())
    }

    #[test]
    fn a_pattern_holds_for_one_server_too_unless_another_is_given() {
        let name = |names, several| {
            with_names(names).unwrap().naming_of(several).name(ServerName::Main, "a.b")
        };
        assert_eq!(name("'{server}_{tool}'", false), "main_a.b");
        let both = "{pattern: '{server}/{tool}', alone: '{tool}', replace: {.: _}}";
        assert_eq!([name(both, true), name(both, false)], ["main/a_b", "a_b"]);
        assert!(with_names("'{sever}_{tool}'").unwrap_err().contains("`server`"));
    }

    #[test]
    fn a_models_call_is_put_back_under_the_labs_name() {
        let firewall = with_names("{pattern: '{server}-{tool}', replace: {.: '-'}}").unwrap();
        let own = |tool| firewall.with_lab_names(Call::of(tool, json!({})));
        assert_eq!(own("notes-notes-add").tool, "notes.add");
        assert_eq!(own("notes-other").server, Some(ServerName::Notes));
        assert_eq!(own("other").tool, "other");
    }
}
