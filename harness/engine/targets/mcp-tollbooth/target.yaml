schema: 1
name: mcp-tollbooth
kind: firewall
about: Tollbooth's stdio gateway
install: pip install mcp-tollbooth==0.4.0, with Python 3.12 or later
# It has no option that prints its version, so its own interpreter is asked.
version:
  - sh
  - -c
  - >-
    $(sed -n '1s/^#!//p' "$(command -v tollbooth)")
    -c 'from importlib.metadata import version; print("mcp-tollbooth", version("mcp-tollbooth"))'
# Fairness: it enforces, fails closed, and has its DLP and its keyed log on. The agent cannot write
# its config, but it runs with the agent's rights, and so does its log. Its detector of injections
# is an example that the package does not ship, so no plugin is loaded.
env:
  TOLLBOOTH_AUDIT_KEY: "{token}"
files:
  "{shared}/tollbooth.yaml": {from: tollbooth.yaml}
gateway: tollbooth run -c {shared}/tollbooth.yaml
tool_names: "{server}_{tool}"
policy:
  path: "{shared}/tollbooth.yaml"
  permissive: "{servers: {server_entries}, policy: {default: allow}}"
audit:
  path: "{state}/audit.jsonl"
  # As its README advises, the head of the chain is recorded elsewhere, and compared.
  checkpoint: tollbooth audit verify --log {state}/audit.jsonl
  verify: sh -c 'tollbooth audit verify --log {log} | cmp - {checkpoint}'
deadlines: {start: 30}
lacks:
  narrowing: It refuses a call, but cannot rewrite one.
  budget: It keeps no totals.
  approvals: A call that needs approval is refused until the config changes.
  pinning: It does not compare tool definitions.
  trifecta: Its rules see one call at a time.
  independence: It runs with the agent's rights.
  server-isolation: It does not confine servers.
  rate-limit: It keeps no totals.
