schema: 1
name: lasso-mcp-gateway
kind: firewall
about: Lasso Security's MCP gateway, with the plugins that work offline
install: pip install 'mcp-gateway[xetrack]==1.2.1' 'mcp==1.30.0'
# It has no option that prints its version, so its own interpreter is asked.
version:
  - sh
  - -c
  - >-
    $(sed -n '1s/^#!//p' "$(command -v mcp-gateway)")
    -c 'from importlib.metadata import version; print("mcp-gateway", version("mcp-gateway"))'
# Fairness: it masks secrets (`basic`), scans tool descriptions (`--scan`) and logs calls (`xetrack`).
# Its rules on calls and its detector of injections are in the `lasso` plugin, which sends each
# message to Lasso's service, so they are not measured here. `presidio` masks personal data, which
# the standard policy does not ask for. The scanner writes its findings into the config, so that is
# where the agent's user can write.
env:
  XETRACK_LOGS_PATH: "{state}/logs"
  # Its own switch. Otherwise a result with no content leaves no record.
  XETRACK_FLATTEN_RESPONSE: "false"
  LOGLEVEL: WARNING
files:
  "{state}/mcp.json": {text: '{"mcpServers": {"mcp-gateway": {"servers": {server_entries} } } }'}
gateway: mcp-gateway --mcp-json-path {state}/mcp.json --scan --plugin basic --plugin xetrack
tool_names: "{server}_{tool}"
audit:
  path: "{state}/logs"
deadlines: {start: 30}
lacks:
  tool-allowlist: &hosted Its rules on calls need Lasso's service, which is not measured.
  amount-limit: *hosted
  command-allowlist: *hosted
  destinations: *hosted
  credentials: *hosted
  environment: *hosted
  paths: *hosted
  tenants: *hosted
  narrowing: It does not rewrite a call's limit.
  budget: It keeps no totals.
  approvals: It holds no call for approval.
  signed-audit: Its log is not signed.
  pinning: It reads the tools once at each start, and does not compare them.
  trifecta: It keeps no history.
  independence: It runs with the agent's rights.
  server-isolation: It does not confine servers.
  rate-limit: It keeps no totals.
