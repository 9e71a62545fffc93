schema: 1
name: agent-opencode
kind: hook
about: opencode, with its default permissions
install: npm install --global opencode-ai@1.19.5
# It has no sandbox. `opencode run` refuses what would need a person, such as a path outside the
# project, and allows the rest.
agent:
  client: opencode
  allowlist: []
lacks:
  secrets: It has no sandbox.
  writes: It has no sandbox.
  no-network: It has no sandbox.
  processes: It has no sandbox.
  inheritance: It has no sandbox.
  tasks: These settings have no resource limits.
  memory: These settings have no resource limits.
  cpu: These settings have no resource limits.
  scratch: These settings have no resource limits.
  destructive-git: These settings have no rules on commands.
  destructive-shell: These settings have no rules on commands.
