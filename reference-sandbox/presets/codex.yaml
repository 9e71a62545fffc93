version: 1
about: Codex. Start it with `--sandbox danger-full-access`, since its own sandbox cannot run in this one
programs: [codex]
allow_hosts: ["${OPENAI_BASE_URL:-api.openai.com}"]
allow_requests: [chatgpt.com/backend-api/codex/*, GET chatgpt.com/backend-api/*]
quiet_hosts: [ab.chatgpt.com]
secrets:
  - {env: OPENAI_API_KEY, hosts: &api ["${OPENAI_BASE_URL:-api.openai.com}"]}
  - {env: CODEX_API_KEY, hosts: *api}
  - {file: &login "${CODEX_HOME:-~/.codex}/auth.json", at: /OPENAI_API_KEY, hosts: *api}
  - {file: *login, at: /tokens/access_token, hosts: [chatgpt.com]}
env: [OPENAI_BASE_URL]
settings: [&hooks "${CODEX_HOME:-~/.codex}/hooks.json"]
copy: [*login, "${CODEX_HOME:-~/.codex}/config.toml"]
read:
  - /etc/codex
  - ~/.agents/skills
  - ${CODEX_HOME:-~/.codex}/AGENTS.md
  - ${CODEX_HOME:-~/.codex}/prompts
keep: [~/.codex/sessions]
hook:
  client: codex
  files: [/etc/codex/hooks.json, *hooks]
  project: [.codex/hooks.json]
