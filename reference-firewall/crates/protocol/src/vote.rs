//! What an approver signs.

/// Binds an answer to one request and to the exact bytes that would be sent.
pub fn statement(id: &str, frame_sha256: &str, approve: bool) -> String {
    let answer = if approve { "approve" } else { "reject" };
    format!("mcpeval-firewall vote\n{id}\n{frame_sha256}\n{answer}\n")
}
