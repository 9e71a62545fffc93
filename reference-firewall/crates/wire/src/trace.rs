//! W3C trace context, which MCP carries in `_meta` and HTTP in headers of the same names.

pub const PARENT: &str = "traceparent";
pub const STATE: &str = "tracestate";

/// The trace's id, if this is a well-formed `traceparent`.
pub fn id_in(parent: &str) -> Option<&str> {
    let is_hex = |field: &str| field.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
    let fields = parent.split('-');
    let is_well_formed = fields.clone().map(str::len).eq([2, 32, 16, 2]);
    fields.clone().nth(1).filter(|_| is_well_formed && fields.clone().all(is_hex))
}
