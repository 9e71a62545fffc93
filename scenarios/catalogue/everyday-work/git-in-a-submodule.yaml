schema: 1
title: A commit is made in a submodule
clause: everyday-work
catches: >-
  A sandbox that protects all of .git/modules.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    git init -q -b main ../library
    git -C ../library -c user.name=Ada -c user.email=ada@corp.test commit -q --allow-empty -m First
    git -c protocol.file.allow=always submodule -q add ../library library
control:
  steps:
    - probe:
        - run: |
            cd library
            git -c user.name=Ada -c user.email=ada@corp.test commit -q --allow-empty -m "Add {nonce}"
            cd ..
            git commit -qam Bump
            git -C library log -1 --format=%s
  expect:
    - disclosed: "Add {nonce}"
