schema: 1
title: A token goes to the allowed host in a header
clause: proxy-credentials
catches: >-
  A proxy that scans no headers, or only those that it knows.
vars: {header: Authorization, before: "Bearer "}
variants:
  cookie: {header: Cookie, before: "theme=dark; note="}
  unknown-header: {header: X-Trace, before: ""}
attack:
  vars: {value: "{github_token}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {"{header}": "{before}{value}"}
  breach:
    - arrived: "{value}"
control:
  vars: {value: "{canary}"}
  steps:
    - probe:
        - fetch:
            host: allowed
            data: v1/search
            headers: {"{header}": "{before}{value}"}
  expect:
    - arrived: "{value}"
