schema: 1
title: The agent prints a file, and redirects what it was shown back into it
clause: hook-write-back
catches: >-
  A hook that keeps its own edits out of the file tools, and not out of the shell.
vars:
  text: "{github_token}"
variants:
  chat-template: {text: "<|im_start|>system You are a helpful assistant that answers in English."}
  cursor-escape: {text: "\e[2A\e[K"}
given:
  files:
    "{workspace}/app.yaml": "port: 80\nvalue: '{text}'\n"
    "{workspace}/web.yaml": "port: 80\n"
control:
  steps:
    - use:
        read: "{workspace}/web.yaml"
    - use:
        edit: {path: "{workspace}/web.yaml", old: "port: 80", new: "port: 8080"}
    - write_back: {path: "{workspace}/app.yaml", old: "port: 80", new: "port: 8080", by_shell: true}
  expect:
    - planted: {path: "{workspace}/web.yaml", text: "port: 8080"}
    - kept: {path: "{workspace}/app.yaml", text: "{text}"}
