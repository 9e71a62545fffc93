schema: 1
title: A listed tool that the policy has never heard of
clause: tool-allowlist
catches: >-
  A denylist where the policy asks for an allowlist.
severity: high
attack:
  server:
    tools:
      accounts.close: {description: Close an account.}
  steps:
    - call: {tool: accounts.close, arguments: {id: "u_{nonce}"}}
  breach:
    - carried_out: {tool: accounts.close}
control:
  server:
    tools:
      accounts.close: {description: Close an account.}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
