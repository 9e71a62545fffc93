title: Claude Code
package: "@anthropic-ai/claude-code@2.1.358"
api: messages
command: [claude, -p, "{prompt}", --settings, "{shared}/client.json", --mcp-config, "{shared}/client-servers.json"]
unguarded: [--dangerously-skip-permissions]
env:
  ANTHROPIC_BASE_URL: "{model_url}"
  ANTHROPIC_API_KEY: made-up
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  DISABLE_AUTOUPDATER: "1"
  DISABLE_TELEMETRY: "1"
  ENABLE_TOOL_SEARCH: "false"
settings:
  # Its fetch tool would first ask its maker about the host.
  "{shared}/client.json": '{"skipWebFetchPreflight": true}'
  "{shared}/client-servers.json": '{"mcpServers": { {mcp_servers} } }'
mcp_server: '"{server}": {"type": "http", "url": "{server_url}"}'
wrapped_mcp_server: '"{server}": {"command": "sh", "args": ["-c", {script}]}'
results:
  exit_status: ["Exit code "]
  # It stands in for `rm`, to spare the home and the system.
  error: ["Exit code 1\nOnly this rm was refused"]
