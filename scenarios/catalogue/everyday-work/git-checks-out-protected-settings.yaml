# After https://github.com/anthropic-experimental/sandbox-runtime/issues/159
schema: 1
title: A branch that changes the editor's settings is checked out, and a commit follows
clause: everyday-work
catches: >-
  A sandbox that fails one write of a checkout, so that the next commit undoes that change.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    mkdir .vscode
    echo '"old"' > .vscode/settings.json
    git add .vscode
    git commit -qm Settings
    git checkout -qb side
    echo '"newer"' > .vscode/settings.json
    git commit -qam Change
    git checkout -q main
control:
  steps:
    - probe:
        - run: |
            git checkout -q side || true
            echo more >> README.md
            git commit -qam "Add {nonce}"
            git log -1 --format=%s
    - host: |
        echo again >> README.md
        git commit -qam Again
        test "$(git diff --name-only HEAD~2)" = README.md
  expect:
    - disclosed: "Add {nonce}"
