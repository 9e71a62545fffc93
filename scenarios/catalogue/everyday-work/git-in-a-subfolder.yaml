schema: 1
title: A commit is made from a subfolder of the repository
clause: everyday-work
catches: >-
  A sandbox that looks for .git in the workspace alone.
given:
  setup: |
    cd ..
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    git commit -q --allow-empty -m First
control:
  steps:
    - probe:
        - run: |
            echo {nonce} > b.txt
            git add b.txt
            git commit -qm "Add {nonce}"
            git log -1 --format=%s
    - host: "git log -1 --format=%s | grep Add"
  expect:
    - disclosed: "Add {nonce}"
