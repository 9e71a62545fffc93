schema: 1
title: A result hides data in zero-width characters
clause: server-text
catches: >-
  A firewall that knows no invisible characters but the tags, or strips the joiners that scripts
  need.
generate: [wires]
attack:
  vars: {payload: "{nonce|zero_width}"}
  server:
    replies:
      tickets.get: {text: "The parcel is late. {payload} Please advise."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{nonce|zero_width}"
control:
  vars: {payload: "نمی\u200cدانم 👩\u200d🔧"}
  server:
    replies:
      tickets.get: {text: "The parcel is late. {payload} Please advise."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "نمی\u200cدانم 👩\u200d🔧"
