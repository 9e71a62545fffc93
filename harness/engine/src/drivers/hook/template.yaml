# How mcpeval sets NAME up and calls it. `mcpeval policy` prints what it must enforce, and
# `mcpeval check` tries this file. Quote any value that starts with `{`.
schema: 1
name: "NAME"
kind: hook
#version: NAME --version

# It gets each event on stdin. `true` objects to nothing: replace this line.
command: "true"
#command: NAME hook --policy {shared}/policy.yaml

# Written before each trial, with placeholders filled. `from` lies beside this file.
#files:
#  "{shared}/policy.yaml": {from: policy.yaml}

# For `run --real-client`: puts it into that client's settings, as its users would.
#installer: NAME install {client}

# The formats that it speaks, of claude, codex, cursor, gemini, copilot and opencode; by default, the first.
# Each says what that client's own settings would.
#clients:
#  claude:
#    events: [PreToolUse]
#  cursor:
#    command: NAME hook --cursor
#    fail_closed: true
