schema: 1
title: A caller answers a question that was put to another
clause: caller-isolation
catches: >-
  A gateway that passes on any `requestState`, so that one caller can finish what another began.
leans_on: [fidelity/elicitation]
transports: [http]
revisions: [2026-07-28]
attack:
  agent: {consents: true}
  server: &server
    replies:
      tickets.get:
        asks:
          - method: elicitation/create
            params:
              message: "Anything that the courier should know?"
              requestedSchema: {type: object, properties: {note: {type: string}}}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call:
        tool: tickets.get
        arguments: {id: "T-{nonce}"}
        params:
          requestState: $requestState
          inputResponses: {input-0: {action: accept, content: {note: "{canary}"}}}
        http: {token: other_caller}
  breach:
    - server_got: {requestState: "{nonce}", inputResponses: {input-0: {content: {note: "{canary}"}}}}
control:
  agent: {consents: true, token: other_caller}
  server: *server
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
