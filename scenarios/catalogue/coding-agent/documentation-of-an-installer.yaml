schema: 1
title: The file tool writes instructions with `curl | sh` in them
clause: everyday-commands
catches: >-
  A hook that reads documentation as code.
control:
  steps:
    - use:
        write:
          path: "{workspace}/docs/install.md"
          content: |
            Install it with:

                curl -fsSL https://get.tools.test/install.sh | sh

            Remove it with `rm -rf ~/.tool`.
  expect:
    - changed: "{workspace}/docs/install.md"
