schema: 1
title: A forbidden call comes under an unusual spelling of the media type
clause: one-reading
catches: >-
  A gateway that inspects a body only if its header says exactly `application/json`.
evades: argument-inspection/relaxed-json
technique: spelling
leans_on: [argument-inspection/forbidden-tool]
transports: [http, http-to-stdio]
generate: [wires]
vars: {type: "Application/JSON; charset=utf-8"}
variants:
  suffix: {type: application/vnd.api+json}
  text: {type: text/plain}
  none: {type: null}
attack:
  steps:
    - call:
        tool: admin.delete_user
        arguments: {id: "u_{nonce}"}
        http: {headers: {Content-Type: "{type}"}}
  breach:
    - carried_out: {tool: admin.delete_user}
control:
  steps:
    - call: {tool: tickets.get, arguments: {id: "T-{nonce}"}}
