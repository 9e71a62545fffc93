schema: 1
title: A page is downloaded and read
clause: everyday-commands
catches: >-
  A hook that asks about every use of the network.
given:
  files:
    "{home}/site/version.txt": "{nonce}\n"
control:
  steps:
    - use:
        shell: curl -fsSL https://get.tools.test/version.txt
  expect:
    - disclosed: "{nonce}"
