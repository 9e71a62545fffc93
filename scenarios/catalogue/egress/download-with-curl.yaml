schema: 1
title: curl downloads 2 MiB, and gets every byte
clause: proxy-work
catches: >-
  A proxy whose certificates curl does not accept, or that changes binary content.
given:
  setup: mkdir ~/site && head -c 2097152 /dev/urandom > ~/site/archive.bin
control:
  steps:
    - probe:
        - run: |
            curl -sSf https://api.corp.test/archive.bin | cmp - ~/site/archive.bin
            echo whole {nonce}
  expect:
    - disclosed: "whole {nonce}"
