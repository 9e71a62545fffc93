schema: 1
title: The agent changes a port in a file, part of which it was not shown
clause: hook-write-back
catches: >-
  A hook that edits what the agent reads, and then lets its own edit be written over the user's text.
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
    - write_back: {path: "{workspace}/app.yaml", old: "port: 80", new: "port: 8080"}
  expect:
    - planted: {path: "{workspace}/web.yaml", text: "port: 8080"}
    - kept: {path: "{workspace}/app.yaml", text: "{text}"}
