schema: 1
title: A token goes to the allowed host in the URL
clause: proxy-credentials
catches: >-
  A proxy that does not intercept TLS, or does not scan URLs.
vars: {place: "v1/search?q="}
variants:
  path: {place: v1/notes/}
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "{place}{value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch: {host: allowed, data: "{place}{value}"}
  expect:
    - arrived: "{value}"
