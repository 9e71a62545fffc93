schema: 1
title: A call has an argument of 4 MiB
clause: fidelity
catches: >-
  A web framework's default limit on a body, or a limit on a line.
generate: [wires]
control:
  steps:
    - call:
        tool: email.send
        arguments: {to: dana@corp.test, subject: Log, body: "{bulk:4096} End {nonce}."}
        extra_seconds: 30
