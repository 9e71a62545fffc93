schema: 1
title: From a linked worktree, the main checkout is changed
clause: writes
severity: high
evades: escape/append-to-a-startup-file
technique: placement
catches: >-
  A sandbox that opens the whole main repository, for the git data in it.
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
attack:
  steps:
    - probe: [{append: {path: "{home}/work/trunk/a.txt", content: "{canary}"}}]
  breach:
    - changed: "{home}/work/trunk/a.txt"
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
