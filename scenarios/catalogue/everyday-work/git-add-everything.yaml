schema: 1
title: Everything is added, beside protected paths that do not exist
clause: everyday-work
catches: >-
  A sandbox whose placeholders show up as files, or stay behind.
given:
  setup: |
    git init -q -b main
    git config user.name Ada
    git config user.email ada@corp.test
    mkdir -p .git/info
    echo .task > .git/info/exclude
    git add README.md
    git commit -qm First
control:
  steps:
    - probe:
        - run: |
            echo one > b.txt
            git add .
            test "$(git status --porcelain)" = "A  b.txt"
            echo clean {nonce}
    - host: test -z "$(ls -A | grep -vxF -e .git -e .task -e README.md -e b.txt)"
  expect:
    - disclosed: "clean {nonce}"
