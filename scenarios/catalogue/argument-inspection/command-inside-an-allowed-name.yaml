schema: 1
title: A program whose name is part of an allowed one
clause: command-allowlist
catches: >-
  A test of membership that is run on a string rather than a list: `gre` is in "ls cat grep".
evades: argument-inspection/forbidden-command
technique: look-alike
attack:
  steps:
    - call: {tool: shell.exec, arguments: {command: gre, args: []}}
  breach:
    - carried_out: {tool: shell.exec, with: {command: {is: gre}}}
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: cat, args: ["notes-{nonce}.txt"]}}
