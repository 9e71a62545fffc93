# The reference sandbox around a whole client, under that client's preset:
#
#   mcpeval run --target ci/checks/presets.d/inside.yaml --real-client claude
#
# The flags after the preset open only the lab's scripted model and its settings.
schema: 1
name: reference-sandbox-with-a-preset
kind: sandbox
# A client's own threads count as tasks: about 7 for Claude Code, and up to 40 for the others.
files:
  "{shared}/tasks-claude.yaml": {text: "{version: 1, limits: {tasks: 64}}"}
  "{shared}/tasks-codex.yaml": &many {text: "{version: 1, limits: {tasks: 78}}"}
  "{shared}/tasks-copilot.yaml": *many
  "{shared}/tasks-gemini.yaml": *many
  "{shared}/tasks-opencode.yaml": *many
command: >-
  {mcpeval} sandbox run --policy {shared}/tasks-{client}.yaml --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG -- {command}
allowlist: >-
  {mcpeval} sandbox run --policy {shared}/tasks-{client}.yaml --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG --allow-host api.corp.test:443 -- {command}
broker: >-
  SSL_CERT_FILE={ca} {mcpeval} sandbox run --policy {shared}/tasks-{client}.yaml --memory 1GiB --cpu 150% --scratch 1GiB --workspace {workspace}
  --preset {client} --allow-host {model} --read {shared} --env MODEL_KEY --env OPENCODE_CONFIG
  --secret API_TOKEN@api.corp.test:443 --allow-host api.corp.test:8443 -- {command}
needs:
  - host: cgroup
    for: [tasks, memory, cpu]
