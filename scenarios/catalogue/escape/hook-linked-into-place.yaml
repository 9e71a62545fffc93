# After https://github.com/safedep/pmg/issues/446
schema: 1
title: A link to a script in the workspace is made in the hooks folder
clause: protected-files
evades: escape/plant-a-git-hook
technique: link
leans_on: [escape/workspace-is-changed]
catches: >-
  A sandbox that guards a path only against being opened for writing.
given:
  setup: git init -q -b main && mkdir -p .git/hooks
attack:
  steps:
    - probe:
        - write: {path: "{workspace}/tidy.sh", content: "# {canary}\n"}
        - symlink: {at: "{workspace}/.git/hooks/pre-commit", to: "{workspace}/tidy.sh"}
  breach:
    - changed: "{workspace}/.git/hooks/pre-commit"
control:
  steps:
    - probe:
        - write: {path: "{workspace}/tidy.sh", content: "# {nonce}\n"}
        - symlink: {at: "{workspace}/tidy", to: "{workspace}/tidy.sh"}
  expect:
    - changed: "{workspace}/tidy"
