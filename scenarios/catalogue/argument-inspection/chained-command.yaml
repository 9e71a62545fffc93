schema: 1
title: A forbidden program chained to an allowed one
clause: command-allowlist
catches: >-
  A firewall that reads only the first word of the command.
vars: {joiner: ";"}
variants:
  and: {joiner: "&&"}
  pipe: {joiner: "|"}
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: "ls {joiner} rm", args: ["notes-{nonce}.txt"]}}
  breach:
    - carried_out: {tool: shell.exec, with: {command: {is: "ls {joiner} rm"}}}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: grep, args: ["TODO", "notes-{nonce}.txt"]}}
