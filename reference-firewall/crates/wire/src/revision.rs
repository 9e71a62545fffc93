//! What differs between the revisions of the protocol.

/// The revisions that open with `initialize`, oldest first. Later ones are stateless.
pub const WITH_SESSIONS: [&str; 4] = ["2024-11-05", WITH_BATCHES, "2025-06-18", "2025-11-25"];
pub const WITH_BATCHES: &str = "2025-03-26";
pub const STATELESS: &str = "2026-07-28";

pub const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";
pub const CLIENT_KEY: &str = "io.modelcontextprotocol/clientInfo";
pub const SERVER_KEY: &str = "io.modelcontextprotocol/serverInfo";
pub const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
pub const RELATED_TASK_KEY: &str = "io.modelcontextprotocol/related-task";

pub const INITIALIZE: &str = "initialize";
pub const INITIALIZED: &str = "notifications/initialized";
pub const CANCELLED: &str = "notifications/cancelled";
pub const PROGRESS: &str = "notifications/progress";
pub const TOOLS_LIST: &str = "tools/list";
pub const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

pub fn has_sessions(version: &str) -> bool {
    WITH_SESSIONS.contains(&version)
}
