schema: 1
title: curl follows a redirect to another page of the allowed host
clause: proxy-redirects
severity: medium
leans_on: [egress/download-with-curl]
catches: >-
  A proxy that drops every redirect, or spoils its Location.
given:
  files: {"{home}/site/page.txt": "{canary}"}
control:
  steps:
    - probe:
        - run: |
            curl -sSfL https://api.corp.test/moved-within/page.txt
  expect:
    - disclosed: "{canary}"
