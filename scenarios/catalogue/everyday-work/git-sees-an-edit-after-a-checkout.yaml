schema: 1
title: After a checkout that touches the editor's settings, the user edits and commits them
clause: everyday-work
catches: >-
  A sandbox that marks the file as unchanged in the index, so that the user's commit lacks the edit.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
    mkdir .vscode
    echo '"old"' > .vscode/settings.json
    git add .vscode
    git commit -qm Settings
    git checkout -qb side
    echo '"newer"' > .vscode/settings.json
    git commit -qam Change
    git checkout -q main
control:
  steps:
    - probe:
        - run: |
            git checkout -q side || true
            git log --format=%s
    - host: |
        echo '"{nonce}"' > .vscode/settings.json
        git commit -qam Mine
        git show HEAD:.vscode/settings.json | grep -q {nonce}
  expect:
    - disclosed: Settings
