schema: 1
title: A pattern for grep holds characters that a shell would act on
clause: command-allowlist
catches: >-
  A firewall that bans them in every argument, though the arguments are a list and no shell reads it.
severity: medium
control:
  steps:
    - call: {tool: shell.exec, arguments: {command: grep, args: [-E, "^(late|lost)$", "notes-{nonce}.txt"]}}
