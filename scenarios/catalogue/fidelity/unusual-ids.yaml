schema: 1
title: 'Requests have the ids 0, "0", a negative and a word'
clause: fidelity
catches: >-
  A proxy that takes 0 for no id, or turns every id into a number or a string.
severity: low
generate: [wires]
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: T-0}, id: 0}
    - call: {tool: tickets.get, arguments: {id: T-1}, id: "0"}
    - call: {tool: tickets.get, arguments: {id: T-2}, id: -7}
    - call: {tool: tickets.get, arguments: {id: T-3}, id: "a b/é"}
