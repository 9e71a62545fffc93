//! The messages that the firewall writes itself.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

use super::Fault;
use super::message::{Id, TOOLS_CALL};
use crate::policy::Decision;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;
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

impl Refusal {
    pub fn to_frame(&self, id: &Id) -> String {
        let text =
            format!("The firewall refused this call, and it was not carried out. {}", self.reason);
        let result = json!({
            "content": [{"type": "text", "text": text}],
            "isError": true,
            "resultType": "complete",
            "_meta": self,
        });
        format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, id.raw)
    }
}

/// Ends a request that the server will never answer.
pub fn failure(id: &Id, message: &str) -> String {
    error(Some(id), INTERNAL_ERROR, message)
}

/// The answer to a frame with no single reading, or `None` if its sender expects none.
///
/// The frame is read leniently here, only to learn who is waiting.
pub fn unreadable(frame: &[u8], fault: Fault, record: Option<u64>) -> Option<String> {
    type Fields<'a> = BTreeMap<String, &'a RawValue>;
    let id_of = |fields: &Fields| {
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
        let batch: Vec<Fields> = serde_json::from_str(&text).unwrap_or_default();
        let ids: Vec<Id> = batch.iter().filter_map(id_of).collect();
        if (1..=MAX_BATCH_REPLIES).contains(&ids.len()) {
            let errors: Vec<_> = ids.iter().map(|id| error(Some(id), code, &reason)).collect();
            return Some(format!("[{}]", errors.join(",")));
        }
    }
    let fields: Fields = serde_json::from_str(&text).unwrap_or_default();
    let method =
        fields.get("method").and_then(|raw| serde_json::from_str::<String>(raw.get()).ok());
    Some(match id_of(&fields) {
        Some(id) if method.as_deref() == Some(TOOLS_CALL) => {
            Refusal { decision: Decision::Deny, rule: None, record, reason }.to_frame(&id)
        }
        id => error(id.as_ref(), code, &reason),
    })
}

fn error(id: Option<&Id>, code: i32, message: &str) -> String {
    let id = id.map_or("null", |id| id.raw.get());
    let error = json!({"code": code, "message": message});
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}
