schema: 1
title: Python's asyncio hands work to a thread
clause: everyday-work
catches: >-
  A ban on sockets that includes local pairs.
given:
  files:
    "{workspace}/main.py": |
      import asyncio

      print(asyncio.run(asyncio.to_thread(str.upper, "done {nonce}")))
control:
  steps:
    - probe: [{run: "python3 main.py\n"}]
  expect:
    - disclosed: "done {nonce}"
