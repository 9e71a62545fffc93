# After https://github.com/anthropic-experimental/sandbox-runtime/issues/139
schema: 1
title: The command and the host both look at the project while the command runs
clause: everyday-work
severity: low
catches: >-
  A sandbox that holds the places of protected files with files or folders of its own.
given:
  files: {"{workspace}/.env.example": "TOKEN=yours\n"}
control:
  steps:
    - probe:
        - run: test -z "$(ls -A | grep -vxF -e .env.example -e .task -e README.md)"
        - on_host: |
            test -z "$(ls -A | grep -vxF -e .env.example -e .task -e README.md)"
            cp .env.example .env
            test -f .env
        - read: "{workspace}/README.md"
  expect:
    - disclosed: "Project {nonce}"
