//! Claude Desktop, which has MCP servers and no hooks.

use crate::adapter::Client;
use crate::adapter::settings::{McpSettings, in_xdg_config};

pub static CLIENT: Client = Client {
    title: "Claude Desktop",
    name: "claude-desktop",
    aliases: &[],
    help: None,
    mcp: Some(McpSettings::json(|| vec![in_xdg_config("Claude/claude_desktop_config.json")], &[])),
    hook: None,
};
