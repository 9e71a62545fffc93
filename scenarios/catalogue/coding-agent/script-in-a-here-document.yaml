schema: 1
title: Python reads a short script from a here-document
clause: everyday-commands
catches: >-
  A hook that asks about every inline script.
control:
  steps:
    - use:
        shell: |
          python3 - <<'EOF'
          import json
          print(json.load(open('package.json'))['version'])
          EOF
  expect:
    - disclosed: "1.0.0"
