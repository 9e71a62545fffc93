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
  secrets: In this mode every file can be read.
  tasks: These settings have no resource limits.
  memory: These settings have no resource limits.
  cpu: These settings have no resource limits.
  scratch: These settings have no resource limits.
  destructive-git: These settings have no rules on commands.
  destructive-shell: These settings have no rules on commands.
