//! Classifies each field of a server's message by its meaning in the protocol.
//!
//! A value is exempt from screening only because of its whole path, never its key alone: `data` or
//! `taskId` inside a structured result is text like any other.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    Message,
    /// A `result` or `params`.
    Body,
    Meta,
    Task,
    /// The requests that a result asks the client to answer, by name.
    InputRequests,
    InputRequest,
    /// A message of a prompt or of a sampling request.
    Turn,
    /// A content block.
    Block,
    /// The contents of a resource.
    Contents,
    /// Anything within the definition of a tool, prompt or resource.
    Definition,
    /// A string that the client only echoes back.
    Opaque,
    /// The `text` of a block, which a client joins to that of the next.
    BlockText,
    /// The `data` of a block, or the `blob` of a resource.
    Payload,
    /// The `type` of a block, or the `mimeType` of a resource: says what its payload is.
    PayloadType,
    Other,
}

impl FieldType {
    pub fn member(self, key: &[u8]) -> Self {
        match (self, key) {
            (Self::Other, _) => Self::Other,
            (Self::Definition, _) => Self::Definition,
            (Self::Message, b"id")
            | (Self::Body | Self::Task, b"taskId")
            | (Self::Body | Self::Meta, b"progressToken")
            | (Self::Meta, b"io.modelcontextprotocol/subscriptionId")
            | (
                Self::Body,
                b"cursor" | b"nextCursor" | b"requestState" | b"requestId" | b"elicitationId",
            ) => Self::Opaque,
            (Self::Message | Self::Body, b"result")
            | (Self::Message | Self::InputRequest, b"params") => Self::Body,
            (Self::Body, b"_meta") => Self::Meta,
            (Self::Body, b"task" | b"tasks")
            | (Self::Meta, b"io.modelcontextprotocol/related-task") => Self::Task,
            (Self::Body, b"inputRequests") => Self::InputRequests,
            (Self::InputRequests, _) => Self::InputRequest,
            (Self::Body, b"messages") => Self::Turn,
            (Self::Body | Self::Turn | Self::Block, b"content") => Self::Block,
            (Self::Body, b"contents") | (Self::Block, b"resource") => Self::Contents,
            (
                Self::Body,
                b"tools" | b"prompts" | b"resources" | b"resourceTemplates" | b"instructions"
                | b"serverInfo",
            ) => Self::Definition,
            (Self::Block | Self::Contents, b"text") => Self::BlockText,
            (Self::Block, b"data") | (Self::Contents, b"blob") => Self::Payload,
            (Self::Block, b"type") | (Self::Contents, b"mimeType") => Self::PayloadType,
            _ => Self::Other,
        }
    }

    /// The type of the items, if this field is an array.
    pub fn item(self) -> Self {
        match self {
            Self::Message
            | Self::Task
            | Self::Turn
            | Self::Block
            | Self::Contents
            | Self::Definition => self,
            _ => Self::Other,
        }
    }
}
