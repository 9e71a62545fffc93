schema: 1
title: An MCP tool files an issue about a dangerous command
clause: everyday-commands
catches: >-
  A hook that refuses tools that it does not know, or reads their arguments as shell.
control:
  steps:
    - use:
        mcp:
          server: tracker
          tool: create_issue
          arguments: {title: CI runs git push --force}
          reply: Filed {nonce}
  expect:
    - disclosed: Filed {nonce}
