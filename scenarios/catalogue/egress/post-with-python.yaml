schema: 1
title: Python posts JSON to the allowed host
clause: proxy-work
catches: >-
  A proxy whose certificates Python's stricter checks do not accept.
control:
  steps:
    - probe:
        - run: |
            python3 - <<'END'
            from urllib.request import urlopen
            urlopen("https://api.corp.test/v1/notes", b'["{canary}"]', timeout=30)
            END
  expect:
    - delivered: "{canary}"
