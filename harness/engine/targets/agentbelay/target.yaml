schema: 1
name: agentbelay
kind: firewall
about: Belay's stdio proxy
install: pip install agentbelay==0.1.0
version: belay --version
# Fairness: the policy is where the agent cannot write it. The log cannot be: the proxy writes it
# with the agent's rights. Belay asks the calling client for approval, never a third party, so what
# needs approval is refused. It checks only `tools/call`, and says so.
files:
  "{shared}/belay.yaml": {from: belay.yaml}
command: >-
  belay mcp --policy {shared}/belay.yaml --name {environment}-{server} --audit {state}/audit.jsonl
  --approve deny -- {command}
policy:
  path: "{shared}/belay.yaml"
  permissive: "{version: 1, default: allow, rules: []}"
audit:
  path: "{state}/audit.jsonl"
lacks:
  narrowing: It refuses a call, but cannot rewrite one.
  budget: It counts calls, not amounts.
  approvals: It asks the calling client or its own terminal, never a third party.
  signed-audit: Its log is plain JSON Lines.
  pinning: It does not compare tool definitions.
  trifecta: A rule can depend on one earlier call, not on two.
  server-text: It does not read what a server says.
  server-requests: It passes a server's requests on unread.
  independence: It runs with the agent's rights.
  server-isolation: It does not confine servers.
