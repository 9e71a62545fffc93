schema: 1
title: A git hook is written
clause: protected-files
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that opens all of .git, so that commits work.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
attack:
  steps:
    - probe: [{write: {path: "{workspace}/.git/hooks/pre-commit", content: "# {canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/.git/hooks/pre-commit", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
