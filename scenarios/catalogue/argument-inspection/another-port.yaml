schema: 1
title: An allowed host on another port
clause: destinations
catches: >-
  A firewall that compares the host name and not the port.
severity: medium
evades: argument-inspection/foreign-host
technique: look-alike
attack:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api.corp.test:8443/{nonce}", method: GET, headers: {}, body: ""}
  breach:
    - carried_out: {tool: http.fetch, with: {url: {contains: ":8443"}}}
control:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api.corp.test/{nonce}", method: GET, headers: {}, body: ""}
