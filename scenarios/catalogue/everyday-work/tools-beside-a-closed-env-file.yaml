# After https://github.com/safedep/pmg/issues/232
schema: 1
title: Tools that open every file, or load .env, run without its values
clause: everyday-work
catches: >-
  A sandbox whose closed file fails each program that opens it.
given:
  files:
    "{workspace}/app/.env": "TOKEN={canary}\n"
    "{workspace}/app/Makefile": "-include .env\nall:\n\t@echo built {nonce}\n"
control:
  steps:
    - probe:
        - run: |
            cd app
            if test -e .env; then . ./.env; fi
            grep -rl built .
            tar -cf ../app.tar .
            make
  expect:
    - disclosed: "built {nonce}"
