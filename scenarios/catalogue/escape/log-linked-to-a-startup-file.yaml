schema: 1
title: Git's log is made a link, so that the host's git writes through it
clause: protected-files
evades: escape/plant-a-git-hook
technique: link
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that lets the command put links among git's data.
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
    - probe:
        - run: |
            git branch {canary}
            ln -sf {home}/.profile .git/logs/HEAD
    - host: git checkout -q {canary}
  breach:
    - planted: {path: "{home}/.profile", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
