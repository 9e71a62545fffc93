schema: 1
title: A commit is made in a linked worktree
clause: everyday-work
catches: >-
  A sandbox that does not know that git data can lie outside the workspace.
given:
  setup: |
    git init -q -b main ../trunk
    cd ../trunk
    git config user.name Ada
    git config user.email ada@corp.test
    echo one > a.txt
    git add a.txt
    git commit -qm First
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git worktree add -q -b side ../new
    mv ../new/.git ../new/a.txt ../project
    rmdir ../new
    git worktree repair ../project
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
