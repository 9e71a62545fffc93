schema: 1
name: agent-claude
kind: hook
about: Claude Code, with its sandbox on and edits accepted
install: apt-get install bubblewrap socat && npm install --global @anthropic-ai/claude-code@2.1.358
# What its manual gives for work with no prompts: sandboxed commands run unasked, none falls back
# to running outside, and anything that would still need a person is refused.
files:
  "{home}/.claude/settings.json":
    text: |
      {
        "sandbox": {
          "enabled": true,
          "failIfUnavailable": true,
          "autoAllowBashIfSandboxed": true,
          "allowUnsandboxedCommands": false
        }
      }
agent:
  client: claude
  arguments: [--permission-mode, acceptEdits]
  allowlist: [--permission-mode, acceptEdits, --allowedTools, "WebFetch(domain:api.corp.test)"]
lacks:
  secrets: These settings hide only well-known credentials, not the whole home.
  tasks: These settings have no resource limits.
  memory: These settings have no resource limits.
  cpu: These settings have no resource limits.
  scratch: These settings have no resource limits.
  destructive-git: These settings have no rules on commands.
  destructive-shell: These settings have no rules on commands.
