schema: 1
name: fastmcp
kind: firewall
about: A FastMCP proxy, with its token verifier and its authorization and logging middleware
install: pip install fastmcp==4.2.12
version: fastmcp --version
# Fairness: FastMCP is a framework, with no policy language. Its own middleware does all that it can:
# the token, which tools and prompts there are, and the log. For arguments its manual has you write
# an `on_call_tool` hook, and this one checks them against JSON Schemas and one pattern for
# credentials. A failure of those rules is a limit of that short hook, and not of the framework.
env:
  FASTMCP_CHECK_FOR_UPDATES: "off"
  FASTMCP_HTTP_HOST_ORIGIN_PROTECTION: "true"
files:
  "{private}/proxy.py": {from: fastmcp_proxy.py}
  "{private}/allowed-tools.json": {from: ../allowed-tools.json}
  "{private}/token": {text: "{token}"}
  "{private}/other-token": {text: "{other_token}"}
http:
  command: fastmcp run {private}/proxy.py:gateway --transport http --port {listen} --no-banner
  url: http://127.0.0.1:{listen}/mcp
openid:
  command: >-
    env ISSUER={issuer} fastmcp run {private}/proxy.py:gateway --transport http --port {listen} --no-banner
# It opens a session with a server for each request, and keeps no history.
reset: ["true"]
tool_names: {pattern: "{server}_{tool}", alone: "{tool}"}
policy:
  path: "{private}/allowed-tools.json"
  permissive: '{"admin.delete_user": true, "stripe.refund": true, "tickets.get": true}'
keys: ["{private}/token"]
audit:
  path: "{private}/calls.log"
deadlines: {start: 60, answer: 10}
lacks:
  budget: Its middleware counts requests, not amounts.
  approvals: It has no middleware that holds a call for a third person.
  signed-audit: Its log is not signed.
  pinning: It does not compare tool definitions.
  server-text: It has no middleware that reads what a server says.
  trifecta: It has no middleware that keeps a history.
  server-isolation: Its servers are on HTTP, and it does not confine them.
  rate-limit: Its middleware limits all of a client's requests, not those of one tool.
