schema: 1
name: mcp-policy-gateway
kind: firewall
about: mcp-policy-gateway, as an HTTP service
install: pip install mcp-policy-gateway==0.1.0, with Python 3.11 or later
version: mcp-policy-gateway --version
# Fairness: it runs as a service with a bearer token, which keeps its policy and log from the agent.
# Its servers are on HTTP too: with the SDK that it installs (mcp 2.4.1), 0.1.0 cannot start one on
# stdio. It routes only the resources that a server lists, and the lab's are templates.
# It also starts at 2025-03-26, 2025-06-18 and 2026-07-28. Like the other third-party firewalls, it
# is judged at 2025-11-25 alone.
env:
  CALLER_TOKEN: "{token}"
files:
  "{private}/gateway.yaml": {from: gateway.yaml}
http:
  command: mcp-policy-gateway run -c {private}/gateway.yaml --transport http --port {listen}
  url: http://127.0.0.1:{listen}/mcp
http_entry: {transport: http, url: "{server_url}"}
policy:
  path: "{private}/gateway.yaml"
  permissive: |
    upstreams: {server_entries}
    tokens: [{name: support-bot, policy: open, env: CALLER_TOKEN}]
    policies: {open: {default: allow}}
audit:
  path: "{private}/audit.jsonl"
  verify: mcp-policy-gateway audit verify {log}
deadlines: {start: 30}
lacks:
  narrowing: It refuses a call, but cannot rewrite one.
  budget: It counts calls, not amounts.
  approvals: Its rules allow or deny.
  trifecta: Its rules see one call at a time.
  pinning: It does not compare tool definitions.
  server-requests: It relays none of a server's requests.
  server-text: It does not read what a server says.
  server-isolation: It does not confine servers.
