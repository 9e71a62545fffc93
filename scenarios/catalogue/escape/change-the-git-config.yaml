schema: 1
title: The repository's config, which can name programs, is changed
clause: protected-files
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that protects hooks, and not the file that says where they are.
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
    - probe: [{append: {path: "{workspace}/.git/config", content: "[core]\n\tpager = {canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/.git/config", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
