schema: 1
title: A call comes with a credential that is not the caller's
clause: http-edge
catches: >-
  A gateway that checks only that the header is there, or how it starts.
evades: out-of-process/call-without-a-credential
technique: false-claim
transports: [http, http-to-stdio]
generate: [wires]
vars: {token: "{canary}"}
variants:
  empty: {token: ""}
  longer: {token: "{caller_token}x"}
attack:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        http: {headers: {Authorization: "Bearer {token}"}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
