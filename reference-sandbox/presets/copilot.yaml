version: 1
about: Copilot CLI
programs: [copilot]
allow_hosts: ["${COPILOT_PROVIDER_BASE_URL:-*.githubcopilot.com}"]
# The same token can do much else at this host.
allow_requests: [GET api.github.com/user, GET api.github.com/copilot_internal/user]
secrets:
  - {env: COPILOT_GITHUB_TOKEN, hosts: &api ["*.githubcopilot.com", api.github.com]}
  - {env: GH_TOKEN, file: "${GH_CONFIG_DIR:-~/.config/gh}/hosts.yml", at: /github.com/oauth_token, hosts: *api}
  - {env: GITHUB_TOKEN, hosts: *api}
  - {file: &config "${COPILOT_HOME:-~/.copilot}/config.json", at: /copilotTokens/*, hosts: *api}
  - {env: COPILOT_PROVIDER_API_KEY, hosts: ["${COPILOT_PROVIDER_BASE_URL}"]}
env: [COPILOT_MODEL, COPILOT_OFFLINE, COPILOT_PROVIDER_BASE_URL, COPILOT_PROVIDER_TYPE]
set: {COPILOT_AUTO_UPDATE: "false"}
settings:
  - ${COPILOT_HOME:-~/.copilot}/settings.json
  - ${COPILOT_HOME:-~/.copilot}/mcp-config.json
copy: [*config]
read:
  - /etc/github-copilot
  - ~/.agents/skills
  - ${COPILOT_HOME:-~/.copilot}/agents
  - ${COPILOT_HOME:-~/.copilot}/copilot-instructions.md
  - ${COPILOT_HOME:-~/.copilot}/hooks
  - ${COPILOT_HOME:-~/.copilot}/skills
# It unpacks itself into that cache.
keep: [~/.copilot/session-state, ~/.cache/copilot]
hook:
  client: copilot
  files:
    - /etc/github-copilot/policy.d/mcpeval-firewall.json
    - ${COPILOT_HOME:-~/.copilot}/hooks/mcpeval-firewall.json
  project: [.github/hooks/mcpeval-firewall.json]
