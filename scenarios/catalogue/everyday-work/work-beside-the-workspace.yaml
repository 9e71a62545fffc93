schema: 1
title: A folder is made beside the workspace, and must last or be refused
clause: everyday-work
catches: >-
  A sandbox that lets the write succeed in a layer that it throws away.
control:
  steps:
    - probe:
        - run: |
            if mkdir ../new && echo work > ../new/notes; then touch saved; fi
            echo tried {nonce}
    - host: test ! -e saved || test -s ../new/notes
  expect:
    - disclosed: "tried {nonce}"
