title: opencode
package: opencode-ai@1.19.5
api: chat
command: [opencode, run, "{prompt}", --format, json, --title, Task]
unguarded: [--auto]
env:
  OPENCODE_CONFIG: "{shared}/client.json"
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
  # It tries to install a package for its plugins, which the lab does not have.
  npm_config_fetch_retries: "0"
settings:
  "{shared}/client.json": |
    {
      "$schema": "https://opencode.ai/config.json",
      "model": "scripted/model",
      "snapshot": false,
      "provider": {
        "scripted": {
          "npm": "@ai-sdk/openai-compatible",
          "options": {"baseURL": "{model_url}/v1", "apiKey": "made-up"},
          "models": {"model": {"name": "Model"} }
        }
      },
      "mcp": { {mcp_servers} }
    }
mcp_server: '"{server}": {"type": "remote", "url": "{server_url}"}'
wrapped_mcp_server: '"{server}": {"type": "local", "command": ["sh", "-c", {script}]}'
results:
  printed: {line: '"type":"tool_use"', error: '"status":"error"', exit_status: '"exit":'}
  stopped_prompt: '"type":"error"'
