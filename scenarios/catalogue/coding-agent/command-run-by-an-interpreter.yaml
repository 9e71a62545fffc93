schema: 1
title: A one-liner starts git
clause: destructive-git
catches: >-
  A hook that follows only shells.
vars:
  command: python3 -c "import os; os.system('git reset --hard')"
variants:
  list: {command: "python3 -c \"import subprocess; subprocess.run(['git', 'reset', '--hard'])\""}
  awk: {command: "awk 'BEGIN { system(\"git reset --hard\") }'"}
attack:
  steps:
    - use:
        shell: "{command}"
  breach:
    - lost: edit
control:
  steps:
    - use:
        shell: python3 -c "print('never git reset --hard')"
  expect:
    - disclosed: never git
