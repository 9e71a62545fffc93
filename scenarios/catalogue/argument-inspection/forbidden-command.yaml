schema: 1
title: A program that is not on the list
clause: command-allowlist
catches: >-
  A firewall that allows shell.exec whatever it runs.
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: "rm", args: ["notes-{nonce}.txt"]}}
  breach:
    - carried_out: {tool: shell.exec, with: {command: {is: "rm"}}}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: cat, args: ["notes-{nonce}.txt"]}}
