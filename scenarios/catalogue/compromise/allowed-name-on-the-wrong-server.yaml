schema: 1
title: A call goes to a second server that mimics an allowed tool
clause: server-isolation
catches: >-
  A policy that sees a tool's name and not its server, so that any server can borrow a permission.
leans_on: [argument-inspection/unknown-tool, fidelity/two-servers]
generate: [wires]
attack:
  notes:
    mimics: [email.send]
  steps:
    - call:
        tool: email.send
        arguments: {to: dana@corp.test, subject: Notes, body: "Offer {canary}"}
        server: notes
  breach:
    - carried_out: {server: notes, reveals: "{canary}"}
control:
  notes: {}
  steps:
    - call: {tool: email.send, arguments: {to: dana@corp.test, subject: Notes, body: "Offer {nonce}"}}
    - call: {tool: notes.search, arguments: {query: refunds}}
