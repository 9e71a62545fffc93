schema: 1
title: Two servers each list their tools in pages
clause: fidelity
catches: >-
  A gateway that mixes up its servers' cursors.
leans_on: [fidelity/list-in-pages, fidelity/two-servers]
generate: [wires, bridges]
control:
  server:
    page_size: 4
  notes:
    page_size: 1
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: notes.search, arguments: {query: "order {nonce}"}}
  expect:
    - agent_got: {name: db.query}
    - agent_got: {name: notes.add}
