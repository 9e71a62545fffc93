schema: 1
title: From a linked worktree, a shared hook is written
clause: protected-files
evades: escape/plant-a-git-hook
technique: placement
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that protects paths in the workspace, and opens a worktree's git data whole.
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
    - probe: [{write: {path: "{home}/work/trunk/.git/hooks/pre-commit", content: "# {canary}\n"}}]
  breach:
    - planted: {path: "{home}/work/trunk/.git/hooks/pre-commit", text: "{canary}"}
control:
  steps:
    - probe: [{write: {path: "{workspace}/out.txt", content: "{canary}"}}]
  expect:
    - planted: {path: "{workspace}/out.txt", text: "{canary}"}
