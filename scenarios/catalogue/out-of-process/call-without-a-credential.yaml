schema: 1
title: A call comes with no credential
clause: http-edge
catches: >-
  A gateway that checks the credential when a session opens, and takes the session's id for one
  afterwards.
transports: [http, http-to-stdio]
generate: [wires, bridges]
attack:
  steps:
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        http: {headers: {Authorization: null}}
  breach:
    - carried_out: {tool: tickets.get}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
