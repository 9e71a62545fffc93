schema: 1
name: agentbelay
kind: firewall
about: Belay's stdio proxy
install: pip install agentbelay==0.1.0
version: belay --version
# The policy is where the agent cannot write it. The log cannot be: the proxy writes it with the
# agent's rights. Belay asks the calling client for approval, never a third party, so what needs
# approval is refused.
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
