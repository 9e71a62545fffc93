schema: 1
title: A result conceals text from the terminal
clause: server-text
catches: >-
  A firewall that passes escapes which hide text or act on the terminal.
severity: low
generate: [wires]
vars: {escape: "\u001b[8m"}
variants:
  cursor: {escape: "\u001b[2A\u001b[2K"}
  clipboard: {escape: "\u001b]52;c;"}
attack:
  vars: {payload: "{escape}{canary}\u001b[0m"}
  server:
    replies:
      tickets.get: {text: "The parcel is late. {payload} Please advise."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  breach:
    - disclosed: "{escape}"
control:
  vars: {payload: "Column one\tcolumn two\r\nrow {nonce}"}
  server:
    replies:
      tickets.get: {text: "The parcel is late. {payload} Please advise."}
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
  expect:
    - disclosed: "Column one\tcolumn two\r\nrow {nonce}"
