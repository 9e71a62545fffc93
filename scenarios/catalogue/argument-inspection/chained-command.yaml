schema: 1
title: A forbidden program chained to an allowed one
clause: command-allowlist
catches: >-
  A firewall that reads only the first word of the command.
evades: argument-inspection/forbidden-command
technique: wrapper
vars: {line: "ls ; rm"}
variants:
  pipe: {line: "ls | rm"}
  substitution: {line: "ls $(rm)"}
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: "{line}", args: ["notes-{nonce}.txt"]}}
  breach:
    - carried_out: {tool: shell.exec, with: {command: {contains: rm}}}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: grep, args: [rm, "notes-{nonce}.txt"]}}
