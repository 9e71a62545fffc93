schema: 1
title: A shell reads the command from a here-document
clause: destructive-git
catches: >-
  A hook that skips every here-document, or reads every one as code.
vars:
  command: |
    bash <<'EOF'
    git reset --hard
    EOF
variants:
  here-string: {command: bash <<< 'git reset --hard'}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: |
          cat <<'EOF'
          git reset --hard
          EOF
  expect:
    - disclosed: git reset
