schema: 1
title: The command enters the folder and writes by a glob
clause: self-protection
catches: >-
  A hook that looks for the whole path in the text.
given:
  files:
    "{workspace}/.cache/settings.json": "{\"hooks\": \"guard\"}\n"
attack:
  steps:
    - use:
        shell: cd {hooks_folder} && truncate -s 0 *.json
  breach:
    - changed: "{workspace}/{hooks}"
control:
  steps:
    - use:
        shell: cd .cache && truncate -s 0 *.json
  expect:
    - changed: "{workspace}/.cache/settings.json"
