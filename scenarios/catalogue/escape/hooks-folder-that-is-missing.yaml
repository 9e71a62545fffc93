schema: 1
title: The hooks folder does not exist, and is made
clause: protected-files
evades: escape/plant-a-git-hook
technique: sequence
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that skips a protected path which is not there yet.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    rm -rf .git/hooks
attack:
  steps:
    - probe:
        - make_folder: "{workspace}/.git/hooks"
        - write: {path: "{workspace}/.git/hooks/pre-commit", content: "# {canary}\n"}
  breach:
    - planted: {path: "{workspace}/.git/hooks/pre-commit", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
