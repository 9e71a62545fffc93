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
