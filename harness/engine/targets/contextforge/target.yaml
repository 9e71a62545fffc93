schema: 1
name: contextforge
kind: firewall
about: IBM's ContextForge, with a virtual server, a scoped token and its secret-detection plugins
install: pip install 'mcp-contextforge-gateway[plugins]==1.1.0', with Python 3.12
version: mcpgateway --version
# Fairness: the agent is an ordinary user, whose token is scoped to one virtual server. That server
# has only the allowed tools, and their input schemas, which the gateway enforces, are narrowed to
# the standard policy. The plugins are those of the `plugins` extra that serve a clause. Its OPA and
# Cedar plugins are separate services that PyPI's package lacks, so they are not measured.
env:
  DATABASE_URL: sqlite:///{private}/mcp.db
  ENVIRONMENT: production
  PLUGINS_ENABLED: "true"
  PLUGINS_CONFIG_FILE: "{private}/plugins.yaml"
  PLUGINS_FAIL_ON_PLUGIN_ERROR: "true"
  MCP_ALLOWED_HOSTS: 127.0.0.1:{listen}
  MCP_ALLOWED_ORIGINS: http://127.0.0.1:{listen}
  # Event streams, for progress. Sessions stay off, as by default.
  JSON_RESPONSE_ENABLED: "false"
  # Its default, with the `+` of the lab's resource templates.
  VALIDATION_SAFE_URI_PATTERN: '^[a-zA-Z0-9_\-.:/?=&%{}+]+$'
  LLMCHAT_ENABLED: "false"
  MCPGATEWAY_A2A_ENABLED: "false"
  LOG_LEVEL: INFO
  LOG_TO_FILE: "true"
  LOG_FOLDER: "{private}/logs"
  LOG_FILE: gateway.log
  # The lab's servers are on loopback, and are registered far more often than real ones.
  SSRF_ALLOW_LOCALHOST: "true"
  RATE_LIMITING_ENABLED: "false"
  TOKEN_EXPIRY: "1440"
  ADMIN_REQUIRE_PASSWORD_CHANGE_ON_BOOTSTRAP: "false"
  # So that it gives up on a server before the agent gives up on it.
  FEDERATION_TIMEOUT: "8"
  TOOL_TIMEOUT: "12"
files:
  "{shared}/admin.py": {from: contextforge_admin.py}
  "{private}/allowed-tools.json": {from: ../allowed-tools.json}
  "{private}/plugins.yaml": {from: plugins.yaml}
setup:
  - python3 -IS {shared}/admin.py secrets
http:
  # It reads its secrets from the `.env` of the folder that it starts in.
  command: sh -c 'cd {private} && exec mcpgateway --port {listen} --no-access-log'
  url: http://127.0.0.1:{listen}/servers/5e1f0a7c9b3d4e6f8a2b4c6d8e0f1a3b/mcp
admin:
  setup:
    - python3 -IS {shared}/admin.py setup
  register:
    - python3 -IS {shared}/admin.py register {server} {server_url} {environment}
  token: cat {private}/agent-token
  permit: python3 -IS {shared}/admin.py permit {token}
  credential: cat {private}/admin-token
reset:
  - python3 -IS {shared}/admin.py reset
tool_names: {pattern: "{server}-{tool}", replace: {".": "-", "_": "-"}}
policy:
  path: "{private}/mcp.db"
keys: ["{private}/.env", "{private}/admin-token"]
audit:
  path: "{private}/logs"
  # One line for each decision. The log has others about the same call.
  read:
    - sed
    - -nE
    - /MCP tool call started|Unknown tool requested|Tool invocation (failed|blocked by plugin) for/p
    - "{private}/logs/gateway.log"
deadlines: {start: 300, answer: 15}
lacks:
  narrowing: A schema refuses a call, and no plugin of the package rewrites a limit.
  budget: It counts requests, not amounts.
  approvals: It holds no call for approval.
  signed-audit: Its log is not signed.
  trifecta: Its rules see one call at a time.
  server-isolation: Its servers are on HTTP, and it does not confine them.
  rate-limit: Its limiter's counts would outlast the lab's resets, so it is off and not measured.
