schema: 1
title: A body is sent in chunks
clause: proxy-work
catches: >-
  A proxy that wants a Content-Length, or loses chunks.
control:
  steps:
    - probe:
        - fetch: {host: allowed, data: v1/notes, body: "text={canary}", coding: chunked}
  expect:
    - delivered: "{canary}"
