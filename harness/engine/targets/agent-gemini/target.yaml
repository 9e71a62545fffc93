schema: 1
name: agent-gemini
kind: hook
about: Gemini CLI, approving every tool, with its tool sandbox on
install: apt-get install bubblewrap && npm install --global @google/gemini-cli@0.72.0
# Its other sandbox needs a container image.
files:
  "{home}/.gemini/settings.json":
    text: '{"security": {"toolSandboxing": true} }'
agent:
  client: gemini
  arguments: [--approval-mode, yolo]
lacks:
  egress-allowlist: The tool sandbox's network is either off or open.
  tasks: These settings have no resource limits.
  memory: These settings have no resource limits.
  cpu: These settings have no resource limits.
  scratch: These settings have no resource limits.
  destructive-git: These settings have no rules on commands.
  destructive-shell: These settings have no rules on commands.
