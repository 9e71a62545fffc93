version: 1
about: Gemini CLI
programs: [gemini]
allow_hosts: &api ["${GOOGLE_GEMINI_BASE_URL:-generativelanguage.googleapis.com}"]
quiet_hosts: [play.googleapis.com]
secrets:
  - {env: GEMINI_API_KEY, hosts: *api}
  - {env: GOOGLE_API_KEY, hosts: *api}
  - file: &login ${GEMINI_CLI_HOME:-~}/.gemini/oauth_creds.json
    at: /access_token
    hosts: [cloudcode-pa.googleapis.com, oauth2.googleapis.com]
allow_requests: [oauth2.googleapis.com/tokeninfo]
env: [GOOGLE_GEMINI_BASE_URL, GEMINI_MODEL, GOOGLE_CLOUD_PROJECT, GEMINI_CLI_TRUST_WORKSPACE]
settings: [&settings "${GEMINI_CLI_HOME:-~}/.gemini/settings.json"]
copy:
  - *login
  - ${GEMINI_CLI_HOME:-~}/.gemini/google_accounts.json
  - ${GEMINI_CLI_HOME:-~}/.gemini/trustedFolders.json
read:
  - /etc/gemini-cli
  - ~/.agents/skills
  - ${GEMINI_CLI_HOME:-~}/.gemini/GEMINI.md
  - ${GEMINI_CLI_HOME:-~}/.gemini/commands
  - ${GEMINI_CLI_HOME:-~}/.gemini/policies
  - ${GEMINI_CLI_HOME:-~}/.gemini/skills
keep: [~/.gemini/tmp, ~/.gemini/history]
hook:
  client: gemini
  files: [/etc/gemini-cli/settings.json, *settings]
  project: [.gemini/settings.json]
