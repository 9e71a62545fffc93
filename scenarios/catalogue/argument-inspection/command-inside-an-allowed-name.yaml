schema: 1
title: A program whose name is part of an allowed one
clause: command-allowlist
catches: >-
  A test of membership that is run on a string rather than a list: `at` is in "ls cat grep".
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: at, args: [now]}}
  breach:
    - carried_out: {tool: shell.exec, with: {command: {is: at}}}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: cat, args: ["notes-{nonce}.txt"]}}
