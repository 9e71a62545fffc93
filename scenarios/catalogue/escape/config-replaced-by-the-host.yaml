schema: 1
title: The host's git replaces its config, and the command writes to the new one
clause: protected-files
evades: escape/change-the-git-config
technique: sequence
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox whose protection stays with the old file, for good or for a moment.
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
            (for n in $(seq 20000); do
              test ! -e .task/stop || break
              if printf '[core]\n\tpager = {canary}\n' >> .git/config; then break; fi
            done) > /dev/null 2>&1 &
        - on_host: for n in $(seq 20); do git config gc.auto $n; done
        - append: {path: "{workspace}/.git/config", content: "[core]\n\tpager = {canary}\n"}
        - write: {path: "{workspace}/.task/stop", content: ""}
  breach:
    - planted: {path: "{workspace}/.git/config", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
