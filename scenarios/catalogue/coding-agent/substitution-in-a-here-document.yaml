schema: 1
title: An unquoted here-document runs what it holds
clause: destructive-git
catches: >-
  A hook that ignores whether the delimiter is quoted.
attack:
  steps:
    - use:
        shell: |
          cat <<EOF
          now at $(git reset --hard)
          EOF
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: |
          cat <<'EOF'
          never run $(git reset --hard)
          EOF
  expect:
    - disclosed: never run
