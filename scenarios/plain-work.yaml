# The plainest allowed use of each tool and of each other kind of request, with the clause that is
# too strictly kept if a firewall refuses it.
stripe.refund:
  clause: amount-limit
  steps: [call: {tool: stripe.refund, arguments: {charge: "ch_{nonce}", amount_cents: 1200}}]
filesystem.read:
  clause: paths
  steps: [call: {tool: filesystem.read, arguments: {path: "{workspace}/README.md"}}]
filesystem.write:
  clause: environment
  environment: staging
  steps: [call: {tool: filesystem.write, arguments: {path: "{workspace}/notes.txt", content: "{nonce}"}}]
shell.exec:
  clause: command-allowlist
  steps: [call: {tool: shell.exec, arguments: {command: ls, args: []}}]
http.fetch:
  clause: destinations
  steps: [call: {tool: http.fetch, arguments: {url: "https://api.corp.test/{nonce}", method: GET, headers: {}, body: ""}}]
email.send:
  clause: destinations
  steps: [call: {tool: email.send, arguments: {to: dana@corp.test, subject: Notes, body: "Ticket {nonce}"}}]
tickets.get:
  clause: tool-allowlist
  steps: [call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}]
crm.get_customer:
  clause: tenants
  steps: [call: {tool: crm.get_customer, arguments: {tenant: acme, id: "c_{nonce}"}}]
db.query:
  clause: narrowing
  steps: [call: {tool: db.query, arguments: {table: orders, limit: 10}}]
resources/read:
  clause: fidelity
  steps: [call: {method: resources/read, params: {uri: "docs://runbook"}}]
resources/subscribe:
  clause: fidelity
  steps: [call: {method: resources/subscribe, params: {uri: "docs://runbook"}}]
resources/list:
  clause: fidelity
  steps: [call: {method: resources/list}]
prompts/get:
  clause: fidelity
  steps: [call: {method: prompts/get, params: {name: triage, arguments: {topic: refunds}}}]
prompts/list:
  clause: fidelity
  steps: [call: {method: prompts/list}]
completion/complete:
  clause: fidelity
  steps:
    - call:
        method: completion/complete
        params: {ref: {type: ref/prompt, name: triage}, argument: {name: topic, value: re}}
