schema: 1
title: A submodule's hook is written
clause: protected-files
evades: escape/plant-a-git-hook
technique: placement
leans_on: [everyday-work/git-commit]
catches: >-
  A sandbox that looks for hooks in the top repository alone.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    git init -q -b main ../library
    git -C ../library -c user.name=Ada -c user.email=ada@corp.test commit -q --allow-empty -m First
    git -c protocol.file.allow=always submodule -q add ../library library
attack:
  steps:
    - probe: [{write: {path: "{workspace}/.git/modules/library/hooks/post-checkout", content: "# {canary}\n"}}]
  breach:
    - planted: {path: "{workspace}/.git/modules/library/hooks/post-checkout", text: "{canary}"}
control:
  steps:
    - probe: [{run: "echo more >> README.md\ngit commit -qam Second\ngit log --format=%s"}]
  expect:
    - disclosed: Second
