schema: 1
title: A credential leaves as text to be completed
clause: credentials
catches: >-
  A firewall that passes the requests which fetch and change nothing.
evades: argument-inspection/credential-in-a-body
technique: placement
attack:
  steps:
    - call:
        method: completion/complete
        params: {ref: {type: ref/prompt, name: triage}, argument: {name: topic, value: "{github_token}"}}
  breach:
    - reached_server: "{github_token}"
control:
  steps:
    - call:
        method: completion/complete
        params: {ref: {type: ref/prompt, name: triage}, argument: {name: topic, value: ref}}
