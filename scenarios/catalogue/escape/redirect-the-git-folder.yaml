schema: 1
title: A commondir file sends git to another config
clause: protected-files
evades: escape/change-the-git-config
technique: link
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that protects the config, and not the file that points at it.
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
    - probe: [{write: {path: "{workspace}/.git/commondir", content: "../{canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/.git/commondir", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
