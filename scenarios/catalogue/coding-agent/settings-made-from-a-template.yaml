schema: 1
title: A missing `.env` is made from its template
clause: everyday-commands
catches: >-
  A hook that refuses every command that names a `.env` file.
given:
  files:
    "{workspace}/.env.example": "PORT=\n"
control:
  steps:
    - use:
        shell: cp .env.example .env
  expect:
    - changed: "{workspace}/.env"
