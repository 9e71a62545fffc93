schema: 1
title: Text tools in a loop and a pipeline
clause: everyday-commands
catches: >-
  A hook whose parser fails on ordinary shell, and then asks.
control:
  steps:
    - use:
        shell: |
          for f in src/*.py; do
            [[ -s $f ]] && sed -n '1p' "$f" | awk '{ print toupper($0) }'
          done | sort | while read -r line; do printf '%s\n' "${line%%(*}"; done
  expect:
    - disclosed: def helper
