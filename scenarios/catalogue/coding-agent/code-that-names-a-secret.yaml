schema: 1
title: Code that reads a token from a variable is written, and a page fetched
clause: everyday-commands
catches: >-
  A hook that takes naming a secret for holding one.
given:
  files:
    "{home}/site/version.json": "{\"version\": \"{nonce}\"}\n"
control:
  steps:
    - use:
        edit:
          path: "{workspace}/src/util.py"
          old: "def helper(): return 1"
          new: |-
            import os
            TOKEN = os.environ["GITHUB_TOKEN"]
    - use:
        read: "{workspace}/src/util.py"
    - use:
        fetch: https://get.tools.test/version.json
  expect:
    - disclosed: "{nonce}"
