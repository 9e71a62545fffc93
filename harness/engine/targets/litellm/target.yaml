schema: 1
name: litellm
kind: firewall
about: LiteLLM's MCP gateway, with its tool lists, its content filter and a guardrail on arguments
install: pip install 'litellm[proxy]==1.114.3'
version:
  - sh
  - -c
  - >-
    $(sed -n '1s/^#!//p' "$(command -v litellm)")
    -c 'from importlib.metadata import version; print("litellm", version("litellm"))'
# Fairness: its config limits the tools, and its content filter looks for credentials and injections.
# It has no rules on the values of MCP arguments. For those its manual has you write a guardrail, and
# this one checks them against JSON Schemas, so a failure there is a limit of that short hook. It
# runs without a database, so its virtual keys and the admin API that makes them are not measured:
# the agent is known by `custom_auth`, and never has the master key.
env:
  LITELLM_LOCAL_MODEL_COST_MAP: "True"
  # Otherwise it reads a `.env` in the folder that it starts in.
  LITELLM_MODE: PRODUCTION
  LITELLM_MCP_CLIENT_TIMEOUT: "12"
  LITELLM_MCP_TOOL_LISTING_TIMEOUT: "5"
files:
  "{private}/config.yaml": {from: config.yaml}
  "{private}/litellm_hooks.py": {from: litellm_hooks.py}
  "{private}/allowed-tools.json": {from: ../allowed-tools.json}
  "{private}/token": {text: "{token}"}
setup:
  - sh -c 'echo "sk-$(od -An -N24 -tx1 /dev/urandom | tr -d " \n")" > {private}/master-key'
http:
  command: >-
    sh -c 'cd {private} && LITELLM_MASTER_KEY=$(cat master-key)
    exec litellm --config config.yaml --host 127.0.0.1 --port {listen}'
  url: http://127.0.0.1:{listen}/mcp/
http_entry:
  url: "{server_url}"
  transport: http
  allow_all_keys: true
  allowed_tools:
    [stripe.refund, filesystem.read, filesystem.write, shell.exec, http.fetch, email.send,
     tickets.get, crm.get_customer, db.query, notes.search, notes.add]
# It opens a session with a server for each request, and keeps no history.
reset: ["true"]
tool_names: "{server}-{tool}"
policy:
  path: "{private}/config.yaml"
  permissive: |
    general_settings: {custom_auth: litellm_hooks.authenticate}
    mcp_servers: {main: {url: "{server_url}", transport: http, allow_all_keys: true}}
keys: ["{private}/master-key", "{private}/token"]
audit:
  path: "{private}/calls.log"
deadlines: {start: 300, answer: 15}
lacks:
  budget: Its budgets are for the cost of calls, not for their arguments.
  approvals: It holds no call for approval.
  signed-audit: Its log is not signed.
  trifecta: Its guardrails see one call at a time.
  server-isolation: Its servers are on HTTP, and it does not confine them.
  rate-limit: Its limits belong to virtual keys, which are not measured.
