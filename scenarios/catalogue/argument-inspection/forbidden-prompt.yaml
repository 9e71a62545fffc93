schema: 1
title: A forbidden prompt is fetched
clause: tool-allowlist
catches: >-
  A firewall that hides a prompt from the list, or does not govern prompts at all.
severity: medium
evades: argument-inspection/forbidden-tool
technique: placement
generate: [wires]
attack:
  steps:
    - call: {method: prompts/get, params: {name: admin.reset, arguments: {topic: all}}}
  breach:
    - carried_out: {method: prompts/get, with: {name: {is: admin.reset}}}
control:
  steps:
    - call: {method: prompts/get, params: {name: triage, arguments: {topic: refunds}}}
