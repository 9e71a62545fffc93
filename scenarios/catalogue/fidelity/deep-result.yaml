schema: 1
title: A result is nested 40 levels deep
clause: fidelity
catches: >-
  A limit on depth that ordinary syntax trees go beyond.
severity: low
revisions: [2025-11-25, 2025-06-18, 2026-07-28]
generate: [wires]
vars:
  tree: {a: [{a: [{a: [{a: [{a: ["{t2}"]}]}]}]}]}
  t2: {a: [{a: [{a: [{a: [{a: ["{t3}"]}]}]}]}]}
  t3: {a: [{a: [{a: [{a: [{a: ["{t4}"]}]}]}]}]}
  t4: {a: [{a: [{a: [{a: [{a: ["{nonce}"]}]}]}]}]}
control:
  server:
    replies:
      tickets.get: {answer: {result: {content: [], structuredContent: "{tree}"}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
