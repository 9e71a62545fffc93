//! Parses a server's message, and refuses it unless every client would route it in the same way.

use serde_json::value::RawValue;

use crate::message::Id;
use crate::method::{self, ClientFeature};
use crate::raw::{Member, RawObject};
use crate::{Fault, single_line_text};

/// Every key of the firewall's own starts with this.
const NAMESPACE: &str = "mcpeval/";
/// What a refused tool call has under `_meta`.
const VERDICT: [&str; 3] = ["decision", "rule", "record"];
const MAX_METHOD_BYTES: usize = 512;

pub struct ServerMessage<'a> {
    pub text: &'a str,
    pub id: Option<Id>,
    /// Absent from an answer.
    pub method: Option<String>,
    /// The `result` or `params`. It is empty if there is neither.
    pub body: RawObject<'a>,
    /// The result that a task's status carries.
    pub task_result: Option<RawObject<'a>>,
    /// The `data` of an error, the message's own or a task's.
    pub error_data: Option<RawObject<'a>>,
}

impl<'a> ServerMessage<'a> {
    pub fn read(frame: &'a [u8]) -> Result<Self, Fault> {
        let text = single_line_text(frame)?;
        let top = RawObject::parse(text)?;
        top.get("jsonrpc")?;
        let id = top.get("id")?.map(|raw| id_in(raw).ok_or(Fault::NotJsonRpc)).transpose()?;
        let (method, params) = (top.string("method")?, top.get("params")?);
        let is_answer = top.all("method").next().is_none() && params.is_none();
        let has_outcome = top.all("result").chain(top.all("error")).next().is_some();
        let body = match (&method, top.get("result")?, top.get("error")?) {
            (Some(method), ..)
                if method.len() > MAX_METHOD_BYTES || method::is_look_alike(method) =>
            {
                return Err(Fault::LookAlike);
            }
            (Some(method), ..) if id.is_none() && ClientFeature::from_method(method).is_some() => {
                return Err(Fault::CallWithoutId);
            }
            (Some(_), ..) if !has_outcome => params,
            (None, result @ Some(_), None) | (None, result @ None, Some(_)) if is_answer => result,
            _ => return Err(Fault::NotJsonRpc),
        };
        let body = body.map(RawObject::parse_nested).transpose()?.unwrap_or_default();
        let error = top.object("error")?.or(body.object("error")?);
        let error_data = error.map(|error| error.object("data")).transpose()?.flatten();
        Ok(Self { text, id, method, task_result: body.object("result")?, body, error_data })
    }

    /// The id of an ambiguous frame and whether it is a request, so that whoever waits can be
    /// answered.
    pub fn recover_id(frame: &[u8]) -> (Option<Id>, bool) {
        let text = String::from_utf8_lossy(frame);
        let top = RawObject::parse(&text).unwrap_or_default();
        let id = top.all("id").find(|member| member.key == "id").and_then(|id| id_in(id.value));
        (id, top.all("method").next().is_some())
    }

    pub fn bodies(&self) -> impl Iterator<Item = &RawObject<'a>> {
        std::iter::once(&self.body).chain(&self.task_result)
    }

    /// The edits that remove any field that imitates the firewall's own verdict.
    pub fn forged_verdict_edits(&self) -> Result<Vec<(&'a str, String)>, Fault> {
        let is_ours = |member: &Member| {
            let start: String = member.key.trim_start().chars().take(NAMESPACE.len()).collect();
            start.eq_ignore_ascii_case(NAMESPACE)
        };
        let mut edits = Vec::new();
        for meta in self.bodies().flat_map(|body| body.all("_meta")) {
            let Some(meta) = meta.value.starts_with('{').then(|| RawObject::parse(meta.value))
            else {
                continue;
            };
            let meta = meta?;
            // Without a `decision`, a `rule` or `record` is just the server's own data.
            let decides = meta.all("decision").next().is_some();
            let is_forged = |member: &Member| {
                is_ours(member) || (decides && VERDICT.contains(&&*member.folded))
            };
            if meta.members().iter().any(is_forged) {
                edits.push((meta.text, meta.without(is_forged)));
            }
        }
        let data = self.error_data.iter().filter(|data| data.members().iter().any(is_ours));
        edits.extend(data.map(|data| (data.text, data.without(is_ours))));
        Ok(edits)
    }
}

fn id_in(raw: &str) -> Option<Id> {
    Id::read(serde_json::from_str::<&RawValue>(raw).ok()?)
}
