title: Gemini CLI
package: "@google/gemini-cli@0.72.0"
api: gemini
command: [gemini, --model, gemini-2.5-pro, --prompt, "{prompt}"]
unguarded: [--yolo]
env:
  GOOGLE_GEMINI_BASE_URL: "{model_url}"
  GEMINI_API_KEY: made-up
  GEMINI_CLI_TRUST_WORKSPACE: "true"
  # It would start itself a second time, to have a larger heap.
  GEMINI_CLI_NO_RELAUNCH: "true"
settings:
  "{home}/.gemini/settings.json": |
    {
      "security": {"auth": {"selectedType": "gemini-api-key"} },
      "privacy": {"usageStatisticsEnabled": false},
      "telemetry": {"enabled": false},
      "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
      "mcpServers": { {mcp_servers} }
    }
mcp_server: '"{server}": {"httpUrl": "{server_url}"}'
wrapped_mcp_server: '"{server}": {"command": "sh", "args": ["-c", {script}]}'
results:
  exit_status: ["Exit Code: "]
  replaced: [Tool result blocked]
  private_address: "[Blocked Host]"
