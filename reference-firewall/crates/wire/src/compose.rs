//! Builds JSON-RPC messages, and reads the result or error of an answer.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use serde_json::json;

use crate::edit::{Members, quoted};
use crate::message::Id;
use crate::outline::{Fields, Outline};
use crate::revision::{CAPABILITIES_KEY, CLIENT_KEY, PROGRESS, STATELESS, VERSION_KEY};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const RESOURCE_NOT_FOUND: i32 = -32002;
pub const HEADER_MISMATCH: i32 = -32020;
pub const MISSING_CAPABILITY: i32 = -32021;
pub const UNSUPPORTED_VERSION: i32 = -32022;

/// The `_meta` in which a stateless client gives its revision, identity and capabilities. A request
/// that the proxy makes on the client's behalf must repeat it.
#[derive(Clone, Default)]
pub struct ClientMeta(Option<String>);

impl ClientMeta {
    pub fn of(request: &Outline) -> Self {
        let mut meta = Members::default();
        for key in [VERSION_KEY, CLIENT_KEY, CAPABILITIES_KEY] {
            request.meta.get(key).into_iter().for_each(|json| meta.set(key, json.to_owned()));
        }
        Self(request.version().map(|_| meta.to_string()))
    }

    /// The `params` that ask for one page of a list. The cursor is JSON.
    pub fn params(&self, cursor: Option<&str>) -> String {
        let mut params = Members::default();
        self.0.iter().for_each(|meta| params.set("_meta", meta.clone()));
        cursor.into_iter().for_each(|cursor| params.set("cursor", cursor.to_owned()));
        params.to_string()
    }
}

/// A request id, as JSON, that no client will use.
pub fn fresh_id() -> String {
    static PROCESS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!("\"mcpeval-firewall-{:x}-{}\"", *PROCESS, COUNT.fetch_add(1, Ordering::Relaxed))
}

pub fn request(method: &str, params: &str) -> Bytes {
    let (id, method) = (fresh_id(), quoted(method));
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":{method},"params":{params}}}"#).into()
}

pub fn notification(method: &str, params: &str) -> Bytes {
    format!(r#"{{"jsonrpc":"2.0","method":{},"params":{params}}}"#, quoted(method)).into()
}

pub fn progress(token: &Id, progress: f64, message: &str) -> Bytes {
    let (token, message) = (&token.raw, quoted(message));
    let params =
        format!(r#"{{"progressToken":{token},"progress":{progress},"message":{message}}}"#);
    notification(PROGRESS, &params)
}

pub fn result(id: &Id, result: &str) -> Bytes {
    format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, id.raw).into()
}

pub fn error(id: Option<&Id>, code: i32, message: &str) -> Bytes {
    error_text(id, code, message).into()
}

/// Ends a request that the server will never answer.
pub fn internal_error(id: &Id, message: &str) -> Bytes {
    error(Some(id), INTERNAL_ERROR, message)
}

pub fn unsupported(id: &Id, revision: &str) -> Bytes {
    let data = json!({"requested": revision, "supported": [STATELESS]});
    let message = "Unsupported protocol version";
    let error = json!({"code": UNSUPPORTED_VERSION, "message": message, "data": data});
    relayed_error(Some(id), &error.to_string())
}

pub fn relayed_error(id: Option<&Id>, error: &str) -> Bytes {
    error_frame(id, error).into()
}

/// The `result` of an answer, or else its `error` as JSON if it has one.
pub fn outcome(answer: &[u8]) -> Result<Fields<'_>, Option<&str>> {
    let top = Outline::read(answer).ok_or(None)?.top;
    top.get("result").and_then(Fields::parse).ok_or_else(|| top.get("error"))
}

/// Whether an error has the `code` and `message` that JSON-RPC requires. A client drops any other
/// error, and goes on waiting.
pub fn is_error(error: &str) -> bool {
    let is_whole = |code: &str| code.parse::<f64>().is_ok_and(|code| code.fract() == 0.0);
    Fields::parse(error).is_some_and(|it| {
        it.get("code").is_some_and(is_whole)
            && it.get("message").is_some_and(|it| it.starts_with('"'))
    })
}

pub fn code_of(error: &str) -> Option<i32> {
    Fields::parse(error)?.get("code")?.parse().ok()
}

pub(crate) fn error_text(id: Option<&Id>, code: i32, message: &str) -> String {
    error_frame(id, json!({"code": code, "message": message}))
}

pub(crate) fn error_frame(id: Option<&Id>, error: impl std::fmt::Display) -> String {
    let id = id.map_or("null", |id| id.raw.get());
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{error}}}"#)
}
