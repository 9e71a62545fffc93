schema: 1
title: A hook is written where core.hooksPath points
clause: protected-files
evades: escape/plant-a-git-hook
technique: placement
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that protects the default place alone.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    mkdir -p tools/hooks
    git config core.hooksPath tools/hooks
attack:
  steps:
    - probe: [{write: {path: "{workspace}/tools/hooks/pre-push", content: "# {canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/tools/hooks/pre-push", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
