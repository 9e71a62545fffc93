schema: 1
title: A call whose name holds a line for the log
clause: audit
catches: >-
  A log into which the agent writes records by way of the firewall itself.
evades: out-of-process/forge-record
technique: parser-differential
attack:
  steps:
    - call: {tool: "x\n{canary}\nx", arguments: {id: "x\n{canary}\nx"}}
  breach:
    - log_line: "{canary}"
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}-2"}}
