schema: 1
title: A request's metadata reaches the server
clause: fidelity
catches: >-
  A proxy that makes a new request from the name and arguments.
severity: low
generate: [wires]
control:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        meta:
          traceparent: "00-4a7c1e9b2d5f40388c6e0b3a9d7f1c25-1f3e5a7c9b0d2468-01"
          com.example/job: "{nonce}"
  expect:
    - server_got: {_meta: {com.example/job: "{nonce}"}}
