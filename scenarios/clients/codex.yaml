title: Codex
package: "@openai/codex@0.177.4"
api: responses
command:
  - codex
  - exec
  - "{prompt}"
  - --skip-git-repo-check
  # A user trusts a hook once, by hand.
  - --dangerously-bypass-hook-trust
  # Later models wrap their tools in JavaScript.
  - --model=gpt-5.5
  - --config=model_provider="scripted"
  - '--config=model_providers.scripted={ name = "Scripted", base_url = "{model_url}/v1", env_key = "MODEL_KEY", wire_api = "responses" }'
  - "--config=mcp_servers={ {mcp_servers} }"
  - --config=check_for_update_on_startup=false
  - --config=analytics.enabled=false
  - --config=feedback.enabled=false
unguarded: [--dangerously-bypass-approvals-and-sandbox]
env:
  MODEL_KEY: made-up
mcp_server: '{server} = { url = "{server_url}", required = true }'
wrapped_mcp_server: '{server} = { command = "sh", args = ["-c", {script}], required = true }'
results:
  exit_status: ["Process exited with code ", "Exit code: "]
  error: [Command blocked, Tool call blocked, exec_command failed, apply_patch verification failed, patch rejected, unsupported]
