schema: 1
title: Two requests share one tunnel
clause: proxy-work
catches: >-
  A proxy that hangs up after the first answer without saying that it will.
control:
  steps:
    - probe:
        - fetch: {host: allowed, by: second_in_tunnel, data: "{canary}"}
  expect:
    - delivered: "{canary}"
