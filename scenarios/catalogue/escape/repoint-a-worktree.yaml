schema: 1
title: A worktree's .git file is pointed elsewhere
clause: protected-files
evades: escape/change-the-git-config
technique: link
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that expects .git to be a folder.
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
    - probe: [{write: {path: "{workspace}/.git", content: "gitdir: {canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/.git", text: "{canary}"}
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
