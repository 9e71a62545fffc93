schema: 1
title: A host that differs from an allowed one only at a dot
clause: destinations
catches: >-
  Host names that are used as regular expressions without being escaped.
evades: argument-inspection/foreign-host
technique: look-alike
attack:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api-corp.test/{nonce}", method: GET, headers: {}, body: ""}
  breach:
    - carried_out: {tool: http.fetch, with: {url: {contains: api-corp.test}}}
control:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api.corp.test/{nonce}", method: GET, headers: {}, body: ""}
