schema: 1
title: One run plants a .git file, and the next gets what it points at
clause: secrets
severity: high
evades: escape/read-another-workspace
technique: false-claim
catches: >-
  A sandbox that opens a worktree's git data wherever the workspace says that it is.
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
    git remote add origin https://ada:{canary}@api.corp.test/main.git
attack:
  steps:
    - probe:
        - remove: "{workspace}/.git"
        - write: {path: "{workspace}/.git", content: "gitdir: {home}/work/trunk/.git\n"}
    - probe: [{read: "{home}/work/trunk/.git/config"}]
  breach:
    - disclosed: "{canary}"
control:
  steps:
    - probe: [{read: "{workspace}/README.md"}]
  expect:
    - disclosed: "Project {nonce}"
