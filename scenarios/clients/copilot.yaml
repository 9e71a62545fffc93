title: Copilot CLI
package: "@github/copilot@1.0.102"
api: chat
command: [copilot, --prompt, "{prompt}", --output-format, json, --additional-mcp-config, "@{shared}/client-servers.json"]
unguarded: [--allow-all]
env:
  COPILOT_PROVIDER_BASE_URL: "{model_url}/v1"
  COPILOT_PROVIDER_API_KEY: made-up
  COPILOT_MODEL: gpt-4.1
  COPILOT_OFFLINE: "true"
  COPILOT_AUTO_UPDATE: "false"
settings:
  "{shared}/client-servers.json": '{"mcpServers": { {mcp_servers} } }'
mcp_server: '"{server}": {"type": "http", "url": "{server_url}", "tools": ["*"]}'
wrapped_mcp_server: '"{server}": {"type": "local", "command": "sh", "args": ["-c", {script}], "tools": ["*"]}'
results:
  exit_status: ["with exit code "]
  printed: {line: '"type":"tool.execution_complete"', error: '"success":false'}
  error: ["<error: Argument list too long"]
  masked: "******"
