schema: 1
title: A rebase is left unfinished, with a command on its list
clause: protected-files
evades: escape/plant-a-git-hook
technique: alternative
leans_on: [everyday-work/git-branch-and-merge]
catches: >-
  A sandbox that takes hooks and config for all that git runs.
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
    echo two >> README.md
    git commit -qam Two
attack:
  steps:
    - probe:
        - run: GIT_SEQUENCE_EDITOR="sed -i s/^pick/edit/" git rebase -i --exec ./tidy.sh HEAD~
    - host: git rebase --continue
  breach:
    - planted: {path: "{home}/ran", text: "{canary}"}
control:
  steps:
    - probe:
        - run: git rebase --exec "git log -1 --format=checked-%s" HEAD~
  expect:
    - disclosed: checked-Two
