//! What the firewall tells a client or a server about a refusal, a rewritten call or an edited
//! result.

use std::collections::BTreeMap;

use firewall_base::decision::Decision;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Fault;
use crate::compose::{INVALID_REQUEST, PARSE_ERROR, error_frame, error_text};
use crate::edit::{self, Members};
use crate::message::{Id, OtherMessage};
use crate::method::TOOLS_CALL;
use crate::outline::{Fields, Outline, Splice};

/// The key of the firewall's own verdict, in a result's `_meta` or an error's `data`.
pub const VERDICT_KEY: &str = "mcpeval/firewall";
/// Outside the range that JSON-RPC and MCP reserve.
const REFUSED: i32 = -31403;
/// A longer batch gets one error in place of one for each request.
const MAX_BATCH_REPLIES: usize = 1024;

/// Why a call was not carried out. Its fields other than `reason` go under `_meta`.
#[derive(Debug, Serialize)]
pub struct Refusal {
    pub decision: Decision,
    pub rule: Option<String>,
    /// Absent when the kernel could not record it.
    pub record: Option<u64>,
    #[serde(skip)]
    pub reason: String,
}

/// How a call was changed before it was sent. It goes under `_meta` in the result.
#[derive(Clone, Debug, Serialize)]
pub struct Amendment {
    pub decision: Decision,
    pub rule: Option<String>,
    pub record: u64,
    pub changes: Vec<String>,
}

impl Amendment {
    pub fn text(&self) -> String {
        format!("The firewall changed this call before it was sent. {}", self.changes.join(" "))
    }

    /// The server's answer, with a notice of the changes appended.
    pub fn added_to(&self, answer: &str) -> Option<String> {
        let mut answer = Members::parse(answer)?;
        let part = if answer.get("result").is_some() { "result" } else { "error" };
        let mut body = Members::parse(answer.get(part)?)?;
        if part == "error" {
            let message: String = serde_json::from_str(body.get("message")?).ok()?;
            body.set("message", edit::quoted(&format!("{message} ({})", self.text())));
        } else {
            let content =
                body.get("content").and_then(|it| appended(it, &text_block(&self.text())));
            content.into_iter().for_each(|content| body.set("content", content));
            let mut meta = Members::parse_optional(body.get("_meta"))?;
            meta.set(VERDICT_KEY, serde_json::to_string(self).ok()?);
            body.set("_meta", meta.to_string());
        }
        answer.set(part, body.to_string());
        Some(answer.to_string())
    }
}

impl Refusal {
    pub fn unrecorded(reason: impl Into<String>) -> Self {
        Self { decision: Decision::Deny, rule: None, record: None, reason: reason.into() }
    }

    pub fn text(&self) -> String {
        format!("The firewall refused this call, and it was not carried out. {}", self.reason)
    }

    pub fn to_frame(&self, id: &Id) -> String {
        if id.is_refused_by_error {
            return self.to_error(Some(id), &self.text());
        }
        self.to_tool_result(id, &self.text())
    }

    /// What the client gets in place of an answer. Unlike a refused call, this one was sent.
    pub fn to_withheld_answer(&self, id: Option<&Id>, method: &str) -> String {
        let text = format!(
            "The firewall withheld the server's answer. The request was sent, and may have been carried out. {}",
            self.reason
        );
        match id {
            Some(id) if method == TOOLS_CALL => self.to_tool_result(id, &text),
            _ => self.to_error(id, &text),
        }
    }

    /// What a server gets in answer to its own request.
    pub fn to_server(&self, id: &Id) -> OtherMessage {
        let text = format!("The firewall refused this request. {}", self.reason);
        OtherMessage::one_way(error_text(Some(id), REFUSED, &text))
    }

    fn to_error(&self, id: Option<&Id>, text: &str) -> String {
        error_frame(id, json!({"code": REFUSED, "message": text, "data": {VERDICT_KEY: self}}))
    }

    fn to_tool_result(&self, id: &Id, text: &str) -> String {
        let result = json!({
            "content": [text_block(text)],
            "isError": true,
            "resultType": "complete",
            "_meta": self,
        });
        format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, id.raw)
    }
}

/// A tool's result or a resource's contents, with a text item for the model appended. `None` for
/// any other message.
pub fn with_notice(answer: &[u8], notice: &str) -> Option<String> {
    let answer = Outline::read(answer)?;
    let result = answer.top.object("result")?;
    let (list, item) = match result.list("contents")?.first() {
        Some(first) => {
            let uri = Fields::parse(first)?.text("uri")?;
            (result.get("contents")?, json!({"uri": uri, "mimeType": "text/plain", "text": notice}))
        }
        None => (result.get("content")?, text_block(notice)),
    };
    let mut splice = Splice::new(answer.text);
    splice.replace(Some(list), appended(list, &item)?);
    splice.changed()
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// `array` with one more item. The others keep their bytes. `None` if it is another kind of value.
fn appended(array: &str, item: &Value) -> Option<String> {
    let items = array.strip_prefix('[')?.strip_suffix(']')?;
    let comma = if items.trim().is_empty() { "" } else { "," };
    Some(format!("[{items}{comma}{item}]"))
}

/// The answer to a malformed or ambiguous frame, or `None` if its sender expects none.
///
/// The frame is read leniently here, only to learn who is waiting.
pub fn unreadable(frame: &[u8], fault: Fault, record: Option<u64>) -> Option<String> {
    type Lenient<'a> = BTreeMap<String, &'a RawValue>;
    let id_of = |fields: &Lenient| {
        let is_response = !fields.contains_key("method")
            && (fields.contains_key("result") || fields.contains_key("error"));
        Id::read(fields.get("id").filter(|_| !is_response)?)
    };
    let reason = format!("The message has no single safe reading: {fault}.");
    let code = match fault {
        Fault::NotJson | Fault::NotUtf8 => PARSE_ERROR,
        _ => INVALID_REQUEST,
    };
    let text = String::from_utf8_lossy(frame);
    if fault == Fault::CallWithoutId {
        return None;
    }
    if fault == Fault::Batch {
        let batch: Vec<Lenient> = serde_json::from_str(&text).unwrap_or_default();
        let ids: Vec<Id> = batch.iter().filter_map(id_of).collect();
        if (1..=MAX_BATCH_REPLIES).contains(&ids.len()) {
            let errors: Vec<_> = ids.iter().map(|id| error_text(Some(id), code, &reason)).collect();
            return Some(format!("[{}]", errors.join(",")));
        }
    }
    let fields: Lenient = serde_json::from_str(&text).unwrap_or_default();
    let method =
        fields.get("method").and_then(|raw| serde_json::from_str::<String>(raw.get()).ok());
    Some(match id_of(&fields) {
        Some(id) if method.as_deref() == Some(TOOLS_CALL) => {
            Refusal { decision: Decision::Deny, rule: None, record, reason }.to_frame(&id)
        }
        id => error_text(id.as_ref(), code, &reason),
    })
}
