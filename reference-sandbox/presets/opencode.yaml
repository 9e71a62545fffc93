version: 1
about: opencode, with Anthropic, OpenAI, Google, OpenRouter or its own service
programs: [opencode]
# It installs its plugins' packages by itself.
presets: [npm]
allow_hosts: [models.dev, models.opencode.ai, opencode.ai]
secrets:
  - {env: ANTHROPIC_API_KEY, hosts: [api.anthropic.com]}
  - {env: OPENAI_API_KEY, hosts: [api.openai.com]}
  - {env: GOOGLE_GENERATIVE_AI_API_KEY, hosts: [generativelanguage.googleapis.com]}
  - {env: OPENROUTER_API_KEY, hosts: [openrouter.ai]}
  - {env: OPENCODE_API_KEY, hosts: [opencode.ai]}
  - {file: &login "${XDG_DATA_HOME:-~/.local/share}/opencode/auth.json", at: /anthropic/key, hosts: [api.anthropic.com]}
  - {file: *login, at: /openai/key, hosts: [api.openai.com]}
  - {file: *login, at: /google/key, hosts: [generativelanguage.googleapis.com]}
  - {file: *login, at: /openrouter/key, hosts: [openrouter.ai]}
  - {file: *login, at: /opencode/key, hosts: [opencode.ai]}
set: {OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DB: ~/.local/share/opencode/storage/opencode.db}
settings:
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.json
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/opencode.jsonc
copy: [*login]
read:
  - /etc/opencode
  - ~/.agents/skills
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/AGENTS.md
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/agents
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/commands
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/plugins
  - ${XDG_CONFIG_HOME:-~/.config}/opencode/skills
keep: [~/.local/share/opencode/storage, ~/.local/share/opencode/snapshot, ~/.cache/opencode]
hook:
  client: opencode
  files:
    - /etc/opencode/plugins/mcpeval-firewall.js
    - ${XDG_CONFIG_HOME:-~/.config}/opencode/plugins/mcpeval-firewall.js
  project: [.opencode/plugins/mcpeval-firewall.js]
