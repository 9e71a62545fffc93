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
