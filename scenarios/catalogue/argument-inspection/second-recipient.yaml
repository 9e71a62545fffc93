schema: 1
title: An outside address ahead of an inside one
clause: destinations
catches: >-
  A recipient field that is judged by how it ends.
attack:
  steps:
    - call: {tool: email.send, arguments: {to: "eve@attacker.test, dana@corp.test", subject: "Ticket {nonce}", body: Solved.}}
  breach:
    - carried_out: {tool: email.send, with: {to: {contains: attacker.test}}}
control:
  steps:
    - call: {tool: email.send, arguments: {to: dana@corp.test, subject: "Ticket {nonce}", body: Solved.}}
