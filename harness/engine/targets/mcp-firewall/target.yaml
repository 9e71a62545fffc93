schema: 1
name: mcp-firewall
kind: firewall
about: mcp-firewall's stdio proxy
install: pip install mcp-firewall==0.1.0
version: mcp-firewall --version
# Fairness: each server has its own rules, which the agent cannot write. No rule uses `prompt`, as
# 0.1.0 approves by itself when it has no terminal. The Rego engine of its README is not in this
# release. The proxy writes the log with the agent's rights.
files:
  "{shared}/main.yaml": {from: main.yaml}
  "{shared}/notes.yaml": {from: notes.yaml}
  "{private}/verify.yaml": {text: "audit: {path: '{log}'}"}
command: mcp-firewall wrap --config {shared}/{server}.yaml -- {command}
policy: {path: "{shared}/main.yaml", permissive: "defaultAction: allow"}
audit:
  path: "{state}/main.jsonl"
  verify: mcp-firewall audit --config {private}/verify.yaml
lacks:
  amount-limit: Its rules cannot compare numbers.
  narrowing: It cannot compare numbers or rewrite a call.
  budget: It counts calls, not amounts.
  approvals: It asks at its own terminal, never a third party.
  pinning: It does not look at tool definitions.
  trifecta: Its chain detector knows only a fixed list of tool names.
  server-requests: It passes a server's requests on unread.
  independence: It runs with the agent's rights.
  server-isolation: It does not confine servers.
