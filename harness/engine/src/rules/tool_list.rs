//! Reads a user's saved answers to `tools/list`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use mcpeval_scenarios::peers::{ServerName, StandIn};
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::text_file::{self, FileError};
use serde_json::{Deserializer, Value, json};

use super::sample::sample;
use super::schema::Schema;

const MAX_SERVERS: usize = 16;
const MAX_TOOLS: usize = 2000;

#[derive(Debug)]
pub struct Tool {
    pub server: ServerName,
    pub name: String,
    definition: Value,
    /// An error matters only if a rule needs the tool.
    pub schema: Result<Schema, String>,
}

/// The tools that the key `tools` of the rules in `file` gives, in their order.
pub fn read(file: &Path, key: &Value) -> Result<Vec<Arc<Tool>>, FileError> {
    let mut reader = Reader { tools: Vec::new() };
    reader.take(key, None, file, true)?;
    let servers = BTreeSet::from_iter(reader.tools.iter().map(|tool| tool.server)).len();
    if reader.tools.is_empty() || servers > MAX_SERVERS {
        let cause = format!("`tools` must give the tools of 1 to {MAX_SERVERS} servers");
        return Err(FileError::new(&file.to_string_lossy(), cause));
    }
    Ok(reader.tools)
}

pub fn stand_ins(tools: &[Arc<Tool>]) -> BTreeMap<ServerName, StandIn> {
    let mut all = BTreeMap::<_, StandIn>::new();
    for tool in tools {
        let stand_in = all.entry(tool.server).or_default();
        stand_in.tools.push(tool.definition.clone());
        let output =
            tool.definition.get("outputSchema").and_then(|it| Schema::new(it.clone()).ok());
        let content = output.and_then(|schema| sample(&schema, &[], None).ok());
        stand_in.structured.extend(content.map(|it| (tool.name.clone(), it)));
    }
    all
}

impl Tool {
    pub fn new(server: ServerName, name: &str, mut definition: Value) -> Self {
        let input = definition.as_object_mut().map(|fields| {
            fields.entry("inputSchema").or_insert_with(|| json!({ "type": "object" })).clone()
        });
        Self {
            server,
            name: name.to_owned(),
            definition,
            schema: Schema::new(input.unwrap_or_default()),
        }
    }

    pub fn call(&self, arguments: Value) -> Call {
        Call { server: Some(self.server), ..Call::of(&self.name, arguments) }
    }

    pub fn is_called_by(&self, call: &Call) -> bool {
        (self.server, &self.name) == (call.meant_for(), &call.tool)
    }

    pub fn is_read_only(&self) -> bool {
        self.definition.pointer("/annotations/readOnlyHint") == Some(&Value::Bool(true))
    }
}

struct Reader {
    tools: Vec<Arc<Tool>>,
}

impl Reader {
    /// `value` is from `file`. Only in the rules' own file may a string name another.
    fn take(
        &mut self,
        value: &Value,
        server: Option<&str>,
        file: &Path,
        may_name_files: bool,
    ) -> Result<(), FileError> {
        let wrong = |cause: String| FileError::new(&file.to_string_lossy(), cause);
        let mut take = |value, server| self.take(value, server, file, may_name_files);
        match value {
            Value::String(name) if may_name_files => {
                self.take_file(&file.with_file_name(name), server)
            }
            Value::Array(items)
                if items.iter().all(|it| it.get("name").is_some() && inner(it).is_none()) =>
            {
                items.iter().try_for_each(|tool| self.add(tool, server).map_err(wrong))
            }
            Value::Array(items) => {
                let name = |(item, number): (&Value, usize)| match item.as_str().map(Path::new) {
                    Some(path) => {
                        path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
                    }
                    None => format!("server{number}"),
                };
                let names = Vec::from_iter(items.iter().zip(1..).map(name));
                let mut named = items.iter().zip(&names);
                named.try_for_each(|(item, name)| {
                    take(item, server.or((items.len() > 1).then_some(name)))
                })
            }
            Value::Object(fields) => match inner(value) {
                Some(inner) => {
                    let own = ["server", "name"].iter().find_map(|key| fields.get(*key)?.as_str());
                    take(inner, own.or(server))
                }
                // The other messages of a saved session.
                None if fields.contains_key("jsonrpc") => Ok(()),
                None => fields.iter().try_for_each(|(name, list)| take(list, Some(name))),
            },
            _ if may_name_files => {
                Err(wrong("`tools` names a file, or a file for each server".into()))
            }
            _ => Err(wrong(NO_LIST.to_owned())),
        }
    }

    /// It may hold several messages, such as the pages of one list.
    fn take_file(&mut self, file: &Path, server: Option<&str>) -> Result<(), FileError> {
        let name = file.to_string_lossy();
        let text = text_file::decode(&name, &text_file::read(&name, file, text_file::MAX_BYTES)?)?;
        let before = self.tools.len();
        for message in Deserializer::from_str(&text).into_iter::<Value>() {
            let message =
                message.map_err(|error| FileError::new(&name, format!("not JSON: {error}")))?;
            self.take(&message, server, file, false)?;
        }
        if self.tools.len() == before { Err(FileError::new(&name, NO_LIST)) } else { Ok(()) }
    }

    fn add(&mut self, definition: &Value, server: Option<&str>) -> Result<(), String> {
        let server = server.map_or(Ok(ServerName::Main), str::parse)?;
        let name = definition.get("name").and_then(Value::as_str).unwrap_or_default();
        if name.is_empty()
            || name.contains(|it: char| !it.is_alphanumeric() && !"_-./:".contains(it))
        {
            return Err(format!("{name:?} cannot name a tool; use letters, digits and `_-./:`"));
        } else if self.tools.iter().any(|it| (it.server, &*it.name) == (server, name)) {
            return Err(format!("`{name}` is listed twice; give each server's tools apart"));
        } else if self.tools.len() == MAX_TOOLS {
            return Err(format!("there are more than {MAX_TOOLS} tools"));
        }
        self.tools.push(Arc::new(Tool::new(server, name, definition.clone())));
        Ok(())
    }
}

const NO_LIST: &str = r#"it holds no answer to tools/list, such as {"tools": [{"name": …}]}"#;

/// What an answer, or an entry for one server, wraps.
fn inner(value: &Value) -> Option<&Value> {
    let result = value.get("result").filter(|it| it.get("tools").is_some());
    result.or_else(|| ["tools", "servers", "file"].iter().find_map(|key| value.get(key)))
}
