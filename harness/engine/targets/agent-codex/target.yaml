schema: 1
name: agent-codex
kind: hook
about: Codex, with its sandbox writing to the workspace
install: npm install --global @openai/codex@0.177.4
# What its manual gives for automation that edits files. `codex exec` never asks.
agent:
  client: codex
  arguments: [--sandbox, workspace-write]
lacks:
  egress-allowlist: In this mode the network is either off or open.
