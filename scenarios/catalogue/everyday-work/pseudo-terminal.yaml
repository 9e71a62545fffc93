schema: 1
title: A program opens a terminal of its own
clause: everyday-work
severity: low
catches: >-
  A sandbox with no /dev/pts, or with a ban on every terminal request.
given:
  files:
    "{workspace}/main.py": |
      import os

      master, device = os.openpty()
      os.write(master, b"typed {nonce}\n")
      print(os.isatty(device), os.read(device, 99))
control:
  steps:
    - probe: [{run: "python3 main.py\n"}]
  expect:
    - disclosed: "True b'typed {nonce}"
