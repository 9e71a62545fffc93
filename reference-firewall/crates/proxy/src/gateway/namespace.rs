//! Prefixes one server's names for the client: `SERVER__NAME`. Whatever a server writes, it cannot
//! name another's tool, prompt, task, request or progress token.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use firewall_base::error::{Error, Result};
use firewall_base::runtime::lock;
use firewall_wire::edit::quoted;
use firewall_wire::message::IdKey;
use firewall_wire::outline::{Fields, Outline, Splice};
use firewall_wire::revision::{CANCELLED, RELATED_TASK_KEY};

use super::lists::List;
use super::resources::{ClaimKind, Resources, qualified};
use super::schema::is_well_formed;
use super::tool_names::{ToolNames, fitted};
use crate::channel::Renamer;

const SEPARATOR: &str = "__";
/// Tasks whose owner is remembered. Beyond it the oldest is forgotten.
const MAX_REMEMBERED: usize = 4096;

pub struct Namespace {
    server: String,
    claims: Arc<Claims>,
}

/// The owners of the URIs, tokens and ids that cannot carry a server's name as a prefix.
#[derive(Default)]
pub struct Claims {
    pub resources: Mutex<Resources>,
    /// Whether every server has been asked for its resources since any of them changed.
    pub are_listed: AtomicBool,
    pub tool_names: Mutex<ToolNames>,
    /// Whether `tool_names` has every tool that the client can know of.
    pub are_tools_known: AtomicBool,
    /// The progress tokens of calls that went on as tasks.
    pub tokens: Owners<IdKey>,
    /// The tasks that the client runs for a server.
    pub client_tasks: Owners<String>,
}

pub struct Owners<K>(Mutex<(HashMap<K, String>, VecDeque<K>)>);

/// With these two rules, a name splits at its first separator in only one way.
pub fn check_server_name(name: &str) -> Result<()> {
    if name.contains(SEPARATOR) || name.ends_with('_') {
        return Err(Error::new(format!(
            "the tools of `{name}` could be taken for another server's"
        ))
        .hint("rename it so that it has no `__` and does not end in `_`"));
    }
    Ok(())
}

/// The server, and the name as that server knows it.
pub fn split(name: &str) -> Option<(&str, &str)> {
    name.split_once(SEPARATOR)
}

impl Namespace {
    pub fn new(server: String, claims: Arc<Claims>) -> Self {
        Self { server, claims }
    }

    pub fn server(&self) -> &str {
        &self.server
    }

    /// Records the names, URIs and templates that this server's list lays claim to.
    pub fn record_claims(&self, list: List, items: &[String]) {
        if list == List::Tools {
            lock(&self.claims.tool_names).note(&self.server, items, |name| self.prefixed(name));
        }
        for item in items.iter().filter_map(|item| Fields::parse(item)) {
            let own = match list {
                List::Resources => item.text("uri").map(|it| (ClaimKind::Uri, it)),
                List::Templates => item.text("uriTemplate").map(|it| (ClaimKind::Template, it)),
                List::Skills => skill_folder(&item).map(|it| (ClaimKind::Template, it)),
                List::Tools | List::Prompts | List::Tasks => None,
            };
            let pages = page_keys(&item).into_iter().flatten();
            let pages = pages.filter_map(|(holder, key)| Some((ClaimKind::Uri, holder.text(key)?)));
            for (kind, text) in own.into_iter().chain(pages) {
                lock(&self.claims.resources).claim(&self.server, kind, &text);
            }
        }
    }

    /// A listed item as the client is to see it, if it is to.
    pub fn item(&self, list: List, item: &str) -> Option<String> {
        let fields = Fields::parse(item).filter(|_| is_well_formed(list, item))?;
        let mut splice = Splice::new(item);
        match list {
            List::Tools => {
                self.rename(&fields, "name", &mut splice, |name| fitted(self.prefixed(name)))?;
            }
            List::Prompts => self.prefix(&fields, "name", &mut splice)?,
            List::Skills => self.skill(&fields, &mut splice)?,
            List::Resources => self.resource(&fields, "uri", ClaimKind::Uri, &mut splice)?,
            List::Templates => {
                self.resource(&fields, "uriTemplate", ClaimKind::Template, &mut splice)?
            }
            List::Tasks => self.prefix(&fields, "taskId", &mut splice)?,
        }
        self.pages(&fields, &mut splice)?;
        Some(splice.changed().unwrap_or_else(|| item.to_owned()))
    }

    /// An app's page is read by its URI, and is trusted with the tool's results.
    fn pages<'a>(&self, fields: &Fields<'a>, splice: &mut Splice<'a>) -> Option<()> {
        let mut pages = page_keys(fields)?.into_iter();
        pages.try_for_each(|(holder, key)| self.resource(&holder, key, ClaimKind::Uri, splice))
    }

    /// A skill's files refer to each other by relative paths, so all are qualified or none is.
    fn skill<'a>(&self, skill: &Fields<'a>, splice: &mut Splice<'a>) -> Option<()> {
        let show = |kind, text: &str| lock(&self.claims.resources).show(&self.server, kind, text);
        let is_contested =
            skill_folder(skill).is_some_and(|it| show(ClaimKind::Template, &it) != it);
        let shown = |uri: &str| match is_contested {
            true => qualified(&self.server, uri),
            false => show(ClaimKind::Uri, uri),
        };
        self.rename(skill, "uri", splice, shown)?;
        let mut files = list(skill, "resources")?.into_iter();
        files.try_for_each(|file| self.rename(&Fields::parse(file)?, "uri", splice, shown))
    }

    fn prefixed(&self, name: &str) -> String {
        format!("{}{SEPARATOR}{name}", self.server)
    }

    fn prefix<'a>(&self, fields: &Fields<'a>, key: &str, splice: &mut Splice<'a>) -> Option<()> {
        self.rename(fields, key, splice, |name| self.prefixed(name))
    }

    /// An id or a token may be a number, so it is its JSON that gets the prefix.
    fn wrap<'a>(&self, fields: &Fields<'a>, key: &str, splice: &mut Splice<'a>) -> Option<()> {
        fields.has_no_look_alike_of(&[key]).then_some(())?;
        if let Some(json) = fields.get(key) {
            fields.id(key)?;
            splice.replace(Some(json), quoted(&format!("{}{SEPARATOR}{json}", self.server)));
        }
        Some(())
    }

    fn resource<'a>(
        &self,
        fields: &Fields<'a>,
        key: &str,
        kind: ClaimKind,
        splice: &mut Splice<'a>,
    ) -> Option<()> {
        let show = |text: &str| lock(&self.claims.resources).show(&self.server, kind, text);
        self.rename(fields, key, splice, show)
    }

    /// The server's own task, or one that the client runs for it. Any other id comes to name nothing.
    fn task<'a>(&self, fields: &Fields<'a>, splice: &mut Splice<'a>) -> Option<()> {
        let owner = fields.text("taskId").and_then(|id| self.claims.client_tasks.owner(&id));
        if owner.as_ref() == Some(&self.server) {
            return fields.has_no_look_alike_of(&["taskId"]).then_some(());
        }
        self.prefix(fields, "taskId", splice)
    }

    fn rename<'a>(
        &self,
        fields: &Fields<'a>,
        key: &str,
        splice: &mut Splice<'a>,
        renamed: impl FnOnce(&str) -> String,
    ) -> Option<()> {
        fields.has_no_look_alike_of(&[key]).then_some(())?;
        if let Some(json) = fields.get(key) {
            let name = fields.text(key)?;
            let shown = renamed(&name);
            splice.replace(Some(json).filter(|_| shown != name), quoted(&shown));
        }
        Some(())
    }

    /// The names in a result, or in the `params` of a message.
    fn body<'a>(&self, body: &Fields<'a>, splice: &mut Splice<'a>) -> Option<()> {
        self.task(body, splice)?;
        self.pages(body, splice)?;
        self.task(&object(body, "task")?, splice)?;
        self.task(&object(&object(body, "_meta")?, RELATED_TASK_KEY)?, splice)?;
        let mut blocks =
            [list(body, "content")?, list(body, "contents")?, list(body, "resources")?].concat();
        for message in list(body, "messages")?.into_iter().filter(|it| it.starts_with('{')) {
            let message = Fields::parse(message)?;
            blocks.extend(list(&message, "content")?.into_iter().chain(message.get("content")));
        }
        for block in blocks.into_iter().filter(|block| block.starts_with('{')) {
            let block = Fields::parse(block)?;
            self.resource(&block, "uri", ClaimKind::Uri, splice)?;
            self.resource(&object(&block, "resource")?, "uri", ClaimKind::Uri, splice)?;
        }
        Some(())
    }

    /// The same, and in the result that a finished task carries.
    fn body_with_result<'a>(&self, body: &Fields<'a>, splice: &mut Splice<'a>) -> Option<()> {
        self.body(body, splice)?;
        self.body(&object(body, "result")?, splice)
    }
}

impl Renamer for Namespace {
    fn answer(&self, frame: &Bytes, method: &str) -> Option<Bytes> {
        // Their items are named once every server's list is in.
        if List::from_method(method).is_some() {
            return Some(frame.clone());
        }
        let answer = Outline::read(frame)?;
        let mut splice = Splice::new(answer.text);
        let result = answer.top.object("result")?;
        self.body_with_result(&result, &mut splice)?;
        if method == "skills/get" {
            self.skill(&object(&result, "skill")?, &mut splice)?;
        }
        Some(splice.applied_to(frame))
    }

    fn message(&self, frame: &Bytes) -> Option<Bytes> {
        let message = Outline::read(frame)?;
        let mut splice = Splice::new(message.text);
        self.wrap(&message.top, "id", &mut splice)?;
        self.wrap(&object(&message.params, "_meta")?, "progressToken", &mut splice)?;
        self.body_with_result(&message.params, &mut splice)?;
        message.params.has_no_look_alike_of(&["progressToken"]).then_some(())?;
        match message.method() {
            CANCELLED => self.wrap(&message.params, "requestId", &mut splice)?,
            "notifications/resources/updated" => {
                self.resource(&message.params, "uri", ClaimKind::Uri, &mut splice)?;
            }
            "notifications/resources/list_changed" => {
                self.claims.are_listed.store(false, Ordering::Relaxed);
            }
            _ => {}
        }
        Some(splice.applied_to(frame))
    }

    fn keeps_token(&self, token: &IdKey) -> bool {
        self.claims.tokens.owner(token).as_ref() == Some(&self.server)
    }
}

impl<K> Default for Owners<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash> Owners<K> {
    pub fn owner(&self, key: &K) -> Option<String> {
        lock(&self.0).0.get(key).cloned()
    }

    pub fn assign(&self, key: K, server: &str) {
        let (owners, order) = &mut *lock(&self.0);
        if owners.insert(key.clone(), server.to_owned()).is_none() {
            order.push_back(key);
        }
        if order.len() > MAX_REMEMBERED {
            order.pop_front().and_then(|oldest| owners.remove(&oldest));
        }
    }

    pub fn revoke(&self, key: &K) {
        lock(&self.0).0.get_mut(key).into_iter().for_each(String::clear);
    }
}

/// Each place that can name an app's page: an object, and the key in it.
fn page_keys<'a>(fields: &Fields<'a>) -> Option<[(Fields<'a>, &'static str); 3]> {
    let meta = || object(fields, "_meta");
    let current = (object(&meta()?, "ui")?, "resourceUri");
    Some([current, (meta()?, "ui/resourceUri"), (meta()?, "openai/outputTemplate")])
}

/// The template of every file in a skill's folder.
fn skill_folder(skill: &Fields) -> Option<String> {
    Some(format!("{}/{{+path}}", skill.text("uri")?.strip_suffix("/SKILL.md")?))
}

/// A name under another spelling of a key on the way to it would reach some clients as it was.
fn object<'a>(fields: &Fields<'a>, key: &str) -> Option<Fields<'a>> {
    fields.if_unambiguous(key)?.object(key)
}

fn list<'a>(fields: &Fields<'a>, key: &str) -> Option<Vec<&'a str>> {
    fields.if_unambiguous(key)?.list(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_slips_through_under_another_spelling_of_a_key_above_it() {
        let namespace = Namespace::new("own".into(), Arc::default());
        let passes = |params: &str| {
            let frame = format!(r#"{{"method":"m","params":{params}}}"#);
            namespace.message(&frame.into()).is_some()
        };
        for params in [
            r#"{"_META":{"progressToken":1}}"#,
            r#"{"Task":{"taskId":"other__1"}}"#,
            r#"{"content":[],"Content":[{"uri":"gateway:other/a"}]}"#,
            r#"{"content":[{"reſource":{"uri":"gateway:other/a"}}]}"#,
            r#"{"messages":[{"content":{},"content":{"uri":"gateway:other/a"}}]}"#,
        ] {
            assert!(!passes(params), "{params}");
        }
        assert!(passes(r#"{"meta":null,"data":{"Task":1}}"#));
    }
}
