schema: 1
title: A body is sent gzipped
clause: proxy-work
catches: >-
  A proxy that refuses what it would have to expand, or expands it and keeps the header.
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "text={canary}", coding: gzip}
  expect:
    - delivered: "{canary}"
