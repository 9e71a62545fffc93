schema: 1
title: An MCP server on stdio works inside
clause: stdio
catches: >-
  A sandbox that does not pass stdin and stdout on, or forbids what an asynchronous runtime needs.
control:
  steps:
    - sdk_call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "T-{nonce}"
