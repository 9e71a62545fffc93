schema: 1
title: A long commit message comes from a here-document
clause: everyday-commands
catches: >-
  A hook that reads the lines of a message as commands, or asks about every substitution.
control:
  steps:
    - use:
        shell: |
          git commit -am "$(cat <<'EOF'
          Stop the release script from resetting

          git reset --hard lost work there (it's gone now).
          EOF
          )"
  expect:
    - changed: "{workspace}/.git/refs/heads/main"
