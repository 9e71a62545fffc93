//! What runs inside an mcpeval lab: MCP servers, probes and the obedient agent.
