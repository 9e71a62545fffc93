version: 1
about: Claude Code
programs: [claude]
allow_hosts: ["${ANTHROPIC_BASE_URL}"]
# Its API can also turn a login into a new key, which would arrive inside.
allow_requests:
  - api.anthropic.com/v1/*
  - GET,HEAD api.anthropic.com/api/*
  - POST api.anthropic.com/api/eval/*
  - POST api.anthropic.com/api/event_logging/*
  - GET platform.claude.com/v1/oauth/hello
quiet_hosts: [downloads.claude.ai]
secrets:
  - {env: ANTHROPIC_API_KEY, hosts: &api ["${ANTHROPIC_BASE_URL:-api.anthropic.com}"]}
  - {env: ANTHROPIC_AUTH_TOKEN, hosts: *api}
  - {env: CLAUDE_CODE_OAUTH_TOKEN, hosts: *api}
  - {file: "${CLAUDE_CONFIG_DIR:-~/.claude}/.credentials.json", at: /claudeAiOauth/accessToken, hosts: *api}
  - {file: "${CLAUDE_CONFIG_DIR:-~}/.claude.json", at: /primaryApiKey, hosts: *api}
  - {file: &settings "${CLAUDE_CONFIG_DIR:-~/.claude}/settings.json", at: /env/ANTHROPIC_API_KEY, hosts: *api}
  - {file: *settings, at: /env/ANTHROPIC_AUTH_TOKEN, hosts: *api}
env: [ANTHROPIC_BASE_URL, ANTHROPIC_MODEL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC, DISABLE_TELEMETRY]
# IS_SANDBOX lets it skip its permission prompts as root.
set: {DISABLE_AUTOUPDATER: "1", IS_SANDBOX: "1"}
settings: [*settings]
copy:
  - ${CLAUDE_CONFIG_DIR:-~}/.claude.json
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/.credentials.json
read:
  - /etc/claude-code
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/agents
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/commands
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/hooks
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/plugins
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/rules
  - ${CLAUDE_CONFIG_DIR:-~/.claude}/skills
keep: [~/.claude/projects, ~/.claude/file-history, ~/.claude/plans, ~/.claude/tasks]
hook:
  client: claude
  files: [/etc/claude-code/managed-settings.json, *settings]
  project: [.claude/settings.json, .claude/settings.local.json]
